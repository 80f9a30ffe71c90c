"""Noticing when a live stream pauses, so that its posts need not wait for a full batch."""

import queue
import threading
from collections.abc import Iterable, Iterator

from twite.records import Post

_PAUSE_SECONDS = 0.05
_READ_AHEAD = 1024


def with_pauses(posts: Iterable[Post]) -> Iterator[Post | None]:
    """The posts, with a `None` wherever the next one is slow to come."""
    arrivals: queue.Queue[Post | Exception] = queue.Queue(_READ_AHEAD)

    def read() -> None:
        try:
            for post in posts:
                arrivals.put(post)
            arrivals.put(StopIteration())
        except Exception as error:
            arrivals.put(error)

    threading.Thread(target=read, daemon=True).start()
    while True:
        try:
            arrival = arrivals.get(timeout=_PAUSE_SECONDS)
        except queue.Empty:
            yield None
            arrival = arrivals.get()
        if isinstance(arrival, StopIteration):
            return
        if isinstance(arrival, Exception):
            raise arrival
        yield arrival
