"""--context collection: a sample of the whole input, and what the workers learn from it.

Posts and collections stay packed in this process, which only passes them on.
"""

from collections import deque
from collections.abc import Iterable
from functools import partial

import msgspec

from twite.linking.batch import batches_of
from twite.linking.collection import SAMPLE_POSTS, Collection, mark_of, sample_of
from twite.records import Post
from twite.run.engine import Engine
from twite.run.recipe import Recipe, linker_from

_ABOVE_ALL_MARKS = 1 << 64
_POSTS = msgspec.msgpack.Decoder(list[Post])
# So many posts, packed.
Packed = tuple[int, bytes]


class Sample:
    """No post whose mark is above `highest_mark` can get in any more, so workers do not send it."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._held: list[Packed] = []
        self._count = 0
        self.highest_mark = _ABOVE_ALL_MARKS

    def fill(self, posts: Iterable[Post]) -> None:
        self._held = [packed_sample(posts, _ABOVE_ALL_MARKS)]

    def add(self, part: Packed) -> None:
        self._held += [part] if part[0] else []
        self._count += part[0]
        if self._count > 2 * SAMPLE_POSTS:
            self._merge()

    def learned(self, recipe: Recipe) -> bytes:
        """The packed `Collection`, the same as `Linker.adapted_to` has for these posts."""
        self._merge()
        observed = self._engine.map(partial(_observed, recipe), self._held, lambda batch: len(batch[1]))
        return self._engine.call(_summed, [observation for _, observation in observed])

    def _merge(self) -> None:
        self._held, self.highest_mark = self._engine.call(_merged, self._held)
        self._count = sum(count for count, _ in self._held)


def packed_sample(posts: Iterable[Post], highest_mark: int | None) -> Packed:
    """Reads all the posts, even if there is no mark, and so no sample is wanted."""
    if highest_mark is None:
        deque(posts, 0)
        return _packed([])
    return _packed(sample_of(post for post in posts if mark_of(post) <= highest_mark))


def _packed(posts: list[Post]) -> Packed:
    return len(posts), msgspec.msgpack.encode(posts)


def _merged(parts: list[Packed]) -> tuple[list[Packed], int]:
    posts = sample_of(post for _, part in parts for post in _POSTS.decode(part))
    highest_mark = mark_of(posts[-1]) if len(posts) == SAMPLE_POSTS else _ABOVE_ALL_MARKS
    return list(map(_packed, batches_of(posts))), highest_mark


def _observed(recipe: Recipe, batch: Packed) -> bytes:
    return msgspec.msgpack.encode(linker_from(recipe).observe(_POSTS.decode(batch[1])))


def _summed(observations: list[bytes]) -> bytes:
    return msgspec.msgpack.encode(Collection.of(map(unpacked_collection, observations)))


def unpacked_collection(packed: bytes) -> Collection:
    return msgspec.msgpack.decode(packed, type=Collection)
