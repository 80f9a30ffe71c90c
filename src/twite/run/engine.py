"""Jobs on a pool of workers or a Ray cluster, with their results in order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from typing import TypeVar

from twite.base.processes import process_pool
from twite.errors import TwiteError

Job = TypeVar("Job")
Done = TypeVar("Done")
# A worker takes about as long to start as this many characters take to link.
_SIZE_BEFORE_WORKERS = 150_000
_WAITING_PER_WORKER = 4


class Engine:
    """Without a `pool`, or until their sizes add up to `size_done_here`, jobs are done in this process."""

    def __init__(self, pool: Executor | None = None, workers: int = 1, size_done_here: int = 0) -> None:
        self._pool, self._workers, self._size_left = pool, workers, size_done_here

    def map(
        self, function: Callable[[Job], Done], jobs: Iterable[Job | None], size_of: Callable[[Job], int]
    ) -> Generator[Done, None, None]:
        """Only a few jobs are taken ahead. A `None` marks a pause, at which all before it are due."""
        waiting: deque[Future[Done]] = deque()
        remaining = iter(jobs)
        while True:
            try:
                job = next(remaining)
            except (StopIteration, TwiteError) as end:
                # The posts before a fault in the input still get their results.
                yield from _due(waiting, 0)
                if isinstance(end, TwiteError):
                    raise
                return
            if job is None:
                yield from _due(waiting, 0)
                continue
            self._size_left -= size_of(job)
            if self._pool and self._size_left <= 0:
                waiting.append(self._pool.submit(function, job))
                yield from _due(waiting, _WAITING_PER_WORKER * self._workers)
            else:
                yield function(job)


def _due(waiting: deque[Future[Done]], most_waiting: int) -> Iterator[Done]:
    while waiting and (len(waiting) > most_waiting or waiting[0].done()):
        yield waiting.popleft().result()


@contextmanager
def local_engine(workers: int) -> Iterator[Engine]:
    with process_pool(workers) as pool:
        yield Engine(pool if workers > 1 else None, workers, _SIZE_BEFORE_WORKERS)
