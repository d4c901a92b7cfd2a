"""Notice that a launch ended although the Trainer never said so: by an error, an interrupt or a kill."""

import atexit
import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from runcard.model.run import Status
from runcard.recording.launch import RecordedLaunch
from runcard.recording.record import LIBRARIES

# No code runs in a process that is killed. This one outlives it, and sees its pipe close without a word.
# A scheduler that cancels a job sends SIGTERM to all of its processes.
_WATCHER = """
import os, signal, sys
file, line, if_cancelled = sys.argv[1:]
def cancelled(*_):
    global line
    line = if_cancelled
signal.signal(signal.SIGTERM, cancelled)
signal.signal(signal.SIGINT, signal.SIG_IGN)
if not os.read(0, 1):
    os.write(os.open(file, os.O_WRONLY | os.O_APPEND), f"\\n{line}\\n".encode())
"""
_by_thread: dict[int, "Watch"] = {}


class Watch:
    """Ends the launch in the record, once. `afterwards` is called if it ended abruptly."""

    def __init__(self, launch: RecordedLaunch, file: Path, afterwards: Callable[[], None]) -> None:
        self._launch, self._afterwards = launch, afterwards
        self._thread = threading.get_ident()
        self._is_open = True
        self._earlier_error = getattr(sys, "last_value", None)
        endings = [launch.ending(Status.CRASHED, "Killed"), launch.ending(Status.STOPPED)]
        self._watcher = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _WATCHER, str(file), *map(json.dumps, endings)],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        _by_thread[self._thread] = self
        atexit.register(self._after_error)
        # In a notebook, an error ends the cell and not the process.
        self._shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
        if self._shell and threading.current_thread() is threading.main_thread():
            self._shell.events.register("post_run_cell", self._after_error)

    def end(self, status: Status, error: str = "") -> None:
        if not self._is_open:
            return
        self._is_open = False
        _by_thread.pop(self._thread, None)
        atexit.unregister(self._after_error)
        if self._shell:
            with suppress(ValueError):
                self._shell.events.unregister("post_run_cell", self._after_error)
        try:
            self._launch.end(status, error)
        finally:
            self._watcher.communicate(b".")

    def let_go(self) -> None:
        """In a forked worker, whose end is not the launch's, and which must not keep the pipe open."""
        self._is_open = False
        if self._watcher.stdin:
            self._watcher.stdin.close()

    def _after_error(self, *_: Any) -> None:
        if not self._is_open:
            return
        error = getattr(sys, "last_value", None)
        with suppress(OSError):
            if error is self._earlier_error or error is None:
                self.end(Status.CRASHED)
            elif isinstance(error, KeyboardInterrupt):
                self.end(Status.STOPPED)
            else:
                self.end(Status.CRASHED, _public_name(type(error)))
        self._afterwards()


def end_abandoned_launch() -> None:
    """A script that catches an error may go on to its next training."""
    if watch := _by_thread.get(threading.get_ident()):
        watch.end(Status.CRASHED)


def _public_name(error: type) -> str:
    """Its message is never kept, nor a name that the author chose."""
    public = ("builtins", *LIBRARIES)
    return next(kind.__name__ for kind in error.__mro__ if kind.__module__.partition(".")[0] in public)


def _after_fork() -> None:
    while _by_thread:
        _by_thread.popitem()[1].let_go()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_after_fork)
