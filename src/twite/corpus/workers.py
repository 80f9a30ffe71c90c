"""Linking batches in several processes, which share the mapped KB, with results in input order."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack
from functools import cache
from typing import Any

import msgspec

from twite.errors import TwiteError
from twite.linker import Linker
from twite.processes import process_pool
from twite.records import LinkedPost, Post

# A worker takes about as long to start as this many posts take to link.
_POSTS_BEFORE_WORKERS = 500
_QUEUED_PER_WORKER = 3
_MOST_WAITING_PER_WORKER = 12
_Pending = Future[bytes] | list[LinkedPost]
_Options = tuple[tuple[str, Any], ...]


def link_batches(
    linker: Linker, options: dict[str, Any], batches: Iterable[list[Post]], workers: int
) -> Generator[list[LinkedPost], None, None]:
    """This process is one of the `workers`. The others make their own `Linker(**options)`."""
    waiting: deque[_Pending] = deque()
    pool, frozen_options = None, tuple(options.items())
    seen = 0
    with ExitStack() as stack:
        try:
            for batch in batches:
                seen += len(batch)
                if pool is None and workers > 1 and seen >= _POSTS_BEFORE_WORKERS:
                    pool = stack.enter_context(process_pool(workers - 1))
                if pool and batch and sum(map(_is_running, waiting)) < _QUEUED_PER_WORKER * (workers - 1):
                    waiting.append(
                        pool.submit(_link_in_worker, frozen_options, msgspec.msgpack.encode(batch))
                    )
                elif batch:
                    waiting.append(linker.link_batch(batch))
                # An empty batch is a pause in the input, so everything before it is due.
                yield from _due(waiting, _MOST_WAITING_PER_WORKER * workers if batch else 0)
        except TwiteError:
            yield from _due(waiting, 0)
            raise
        yield from _due(waiting, 0)


def _is_running(pending: _Pending) -> bool:
    return isinstance(pending, Future) and not pending.done()


def _due(waiting: deque[_Pending], most_waiting: int) -> Iterator[list[LinkedPost]]:
    while waiting and (len(waiting) > most_waiting or not _is_running(waiting[0])):
        first = waiting.popleft()
        yield (
            msgspec.msgpack.decode(first.result(), type=list[LinkedPost])
            if isinstance(first, Future)
            else first
        )


@cache
def _worker_linker(options: _Options) -> Linker:
    return Linker(**dict(options))


def _link_in_worker(options: _Options, posts: bytes) -> bytes:
    linked = _worker_linker(options).link_batch(msgspec.msgpack.decode(posts, type=list[Post]))
    return msgspec.msgpack.encode(linked)
