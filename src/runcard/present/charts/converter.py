"""vl-convert, in a child process.

It reserves over 64 GB of address space. Under a lower limit it aborts its process, which may be a training
job. The child starts at the first call, and serves all that follow.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from runcard.common.errors import RuncardError, cause

_PROGRAM = Path(__file__).with_name("converter_child.py")
# Above such a limit, vl-convert has stopped for another reason.
_AMPLE_ADDRESS_SPACE = 100 * 1024**3


class _Child:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.RLock()

    def call(self, function: str, *arguments: object, **options: object) -> Any:
        with self._lock:
            try:
                error, result = self._ask((function, arguments, options))
            except BaseException:
                # After Ctrl-C, its answer would be taken for that to the next question.
                self.stop()
                raise
        if error:
            raise RuncardError(f"vl-convert, which draws the charts, failed: {error.rstrip('.')}.")
        return result

    def _ask(self, question: object) -> Any:
        if self._process is None or self._process.poll() is not None:
            self.stop()
            self._process = _started()
        process = self._process
        assert process.stdin and process.stdout
        try:
            pickle.dump(question, process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            process.kill()
            raise RuncardError(f"vl-convert, which draws the charts, {_fate(process.wait())}.") from None

    def stop(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process:
            # Leaving the block closes the pipes, which may be broken, and waits.
            with suppress(OSError), process:
                process.kill()


def _started() -> "subprocess.Popen[bytes]":
    """A new interpreter, which neither copies the caller nor runs its main script again."""
    try:
        return subprocess.Popen(
            [sys.executable, "-P", _PROGRAM, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
    except OSError as error:
        raise RuncardError(f"vl-convert, which draws the charts, cannot start: {cause(error)}.") from error


def _fate(status: int) -> str:
    if sys.platform != "win32":
        import resource

        limit, _ = resource.getrlimit(resource.RLIMIT_AS)
        if 0 <= limit < _AMPLE_ADDRESS_SPACE:
            return f"cannot run under this limit on virtual memory (ulimit -v {limit // 1024})"
    return f"was stopped by signal {-status}" if status < 0 else f"stopped with exit status {status}"


_child = _Child()
atexit.register(_child.stop)
if sys.platform != "win32":
    # A forked worker must not talk to its parent's child.
    os.register_at_fork(after_in_child=lambda: _Child.__init__(_child))


def javascript_bundle(vl_version: str) -> str:
    try:
        return str(_child.call("javascript_bundle", vl_version=vl_version))
    finally:
        # The result is cached, and a training job should not carry an idle child.
        _child.stop()


def vegalite_to_svg(spec: dict[str, Any], vl_version: str) -> str:
    return str(_child.call("vegalite_to_svg", spec, vl_version=vl_version, allowed_base_urls=[]))


def svg_to_png(svg: str, ppi: float) -> bytes:
    return bytes(_child.call("svg_to_png", svg, ppi=ppi))


def svg_to_pdf(svg: str) -> bytes:
    return bytes(_child.call("svg_to_pdf", svg))
