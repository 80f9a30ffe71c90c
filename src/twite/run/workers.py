"""The local engine: several processes, which share the mapped KB, with results in input order."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack

import msgspec

from twite.base.processes import process_pool
from twite.errors import TwiteError
from twite.linker import Linker
from twite.records import Post
from twite.run.recipe import Recipe, link_packed, packed_mentions

# A worker takes about as long to start as this many posts take to link.
_POSTS_BEFORE_WORKERS = 500
_QUEUED_PER_WORKER = 3
_MOST_WAITING_PER_WORKER = 12
_Pending = Future[list[bytes]] | list[bytes]


def link_locally(
    linker: Linker, recipe: Recipe, workers: int, batches: Iterable[list[Post]]
) -> Generator[list[bytes], None, None]:
    """This process is one of the `workers`."""
    waiting: deque[_Pending] = deque()
    pool, seen = None, 0
    with ExitStack() as stack:
        try:
            for batch in batches:
                seen += len(batch)
                if pool is None and workers > 1 and seen >= _POSTS_BEFORE_WORKERS and recipe.can_travel:
                    pool = stack.enter_context(process_pool(workers - 1))
                if pool and batch and sum(map(_is_running, waiting)) < _QUEUED_PER_WORKER * (workers - 1):
                    waiting.append(pool.submit(link_packed, recipe, msgspec.msgpack.encode(batch)))
                else:
                    waiting.append(packed_mentions(linker, batch))
                # An empty batch is a pause in the input, so everything before it is due.
                yield from _due(waiting, _MOST_WAITING_PER_WORKER * workers if batch else 0)
        except TwiteError:
            yield from _due(waiting, 0)
            raise
        yield from _due(waiting, 0)


def _is_running(pending: _Pending) -> bool:
    return isinstance(pending, Future) and not pending.done()


def _due(waiting: deque[_Pending], most_waiting: int) -> Iterator[list[bytes]]:
    while waiting and (len(waiting) > most_waiting or not _is_running(waiting[0])):
        first = waiting.popleft()
        try:
            yield first.result() if isinstance(first, Future) else first
        except TwiteError:
            waiting.clear()  # nothing may follow a gap
            raise
