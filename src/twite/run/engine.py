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
        self,
        function: Callable[[Job], Done],
        jobs: Iterable[Job | None],
        size_of: Callable[[Job], int] = lambda _: 0,
    ) -> Generator[tuple[Job, Done], None, None]:
        """Each job with its result. Only a few are taken ahead, and none past a `None`, which marks a pause.

        A worker is sent the function only once, so it may hold much.
        """
        waiting: deque[tuple[Job, Future[Done]]] = deque()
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
                waiting.append((job, self._pool.submit(function, job)))
                yield from _due(waiting, _WAITING_PER_WORKER * self._workers)
            else:
                yield job, function(job)

    def call(self, function: Callable[[Job], Done], job: Job) -> Done:
        return next(self.map(function, [job]))[1]


def _due(waiting: deque[tuple[Job, Future[Done]]], most_waiting: int) -> Iterator[tuple[Job, Done]]:
    while waiting and (len(waiting) > most_waiting or waiting[0][1].done()):
        job, future = waiting.popleft()
        yield job, future.result()


@contextmanager
def local_engine(workers: int, known_size: int = 0) -> Iterator[Engine]:
    """The workers start at once for an input that is known to be large, and else when it proves so."""
    with process_pool(workers) as pool:
        size_done_here = 0 if known_size > 2 * _SIZE_BEFORE_WORKERS else _SIZE_BEFORE_WORKERS
        yield Engine(pool if workers > 1 else None, workers, size_done_here)
