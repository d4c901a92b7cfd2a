"""Work on all cores, if there is enough of it to pay for starting them."""

import signal
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from typing import Any, TypeVar

from runcard.common.process import collect_garbage_seldom

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

# Starting workers costs about as much as reading this many bytes of logs.
BYTES_FOR_WORKERS = 60 * 1024**2
_MOST_WORKERS, _QUEUED_PER_WORKER = 32, 3
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Workers:
    """One pool for a whole build. loky neither forks a training job nor runs its main script again."""

    def __init__(self) -> None:
        self._pool: Any = None
        self._others = 0

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def _stop(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(wait=False, kill_workers=True)

    def map(self, work: Callable[[Task], Outcome], tasks: Sequence[Task], cost: int) -> Iterator[Outcome]:
        """In order. `cost` is that of all the tasks, as bytes of logs."""
        done = 0
        # Where processes are forbidden, or a worker is killed, the rest is done here.
        with suppress(OSError, BrokenExecutor, AssertionError, NotImplementedError):
            if len(tasks) > 1 and self._start(len(tasks), cost):
                for outcome in self._shared_out(work, tasks):
                    done += 1
                    yield outcome
        yield from map(work, tasks[done:])

    def _shared_out(self, work: Callable[[Task], Outcome], tasks: Sequence[Task]) -> Iterator[Outcome]:
        """While the others have enough to do, this process takes the next task itself."""
        waiting: deque[Future[Outcome]] = deque()
        for at, task in enumerate(tasks):
            # Queues shorten towards the end, or this process would stand idle while they drain.
            longest_queue = min(_QUEUED_PER_WORKER, len(tasks) - at)
            if sum(not future.done() for future in waiting) < longest_queue * self._others:
                waiting.append(self._pool.submit(work, task))
            else:
                waiting.append(Future())
                waiting[-1].set_result(work(task))
            while waiting and waiting[0].done():
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)

    def _start(self, tasks: int, cost: int) -> bool:
        """An earlier stage's pool is replaced if it is less than half of what this one can use."""
        if cost >= BYTES_FOR_WORKERS:
            import loky

            count = min(loky.cpu_count(), tasks, _MOST_WORKERS, 2 * cost // BYTES_FOR_WORKERS)
            if count - 1 > 2 * self._others:
                self._stop()
                self._others = count - 1
                self._pool = loky.ProcessPoolExecutor(
                    self._others, env=_ONE_THREAD, initializer=_start_worker
                )
        return self._pool is not None


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_garbage_seldom()
