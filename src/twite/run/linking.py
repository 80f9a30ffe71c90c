"""Posts through an engine, with each distinct text linked once."""

from collections import OrderedDict, deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from hashlib import blake2b

import msgspec

from twite.linker import Linker
from twite.records import LinkedPost, Mention, Post

# Gives one result for every batch, in order: the packed mentions of each of its posts.
Engine = Callable[[Iterable[list[Post]]], Generator[list[bytes], None, None]]
_REMEMBERED_BYTES = 40_000_000
_BYTES_AN_ENTRY = 300
_MENTIONS = msgspec.msgpack.Decoder(list[Mention])


class _Result:
    """Shared by the posts that have one text. The first of them fills it."""

    __slots__ = ("packed",)

    def __init__(self) -> None:
        self.packed = b""


class _Recent:
    """The results of the texts seen last, within a fixed amount of memory."""

    def __init__(self) -> None:
        self._results: OrderedDict[bytes, _Result] = OrderedDict()
        self._size = 0

    def find_or_add(self, post: Post) -> tuple[_Result, bool]:
        evidence = msgspec.msgpack.encode((post.text, post.mentions, post.display_names))
        key = blake2b(evidence, digest_size=16).digest()
        if result := self._results.get(key):
            self._results.move_to_end(key)
            return result, False
        self._results[key] = result = _Result()
        return result, True

    def fill(self, result: _Result, packed: bytes) -> None:
        result.packed = packed
        self._size += _BYTES_AN_ENTRY + len(packed)
        while self._size > _REMEMBERED_BYTES and (oldest := next(iter(self._results.values())).packed):
            self._results.popitem(last=False)
            self._size -= _BYTES_AN_ENTRY + len(oldest)


def link_all(
    linker: Linker, engine: Engine, posts: Iterable[Post | None]
) -> Generator[list[LinkedPost], None, None]:
    """The linked posts, a batch at a time. A `None` marks a pause in the input."""
    recent = _Recent()
    waiting: deque[list[tuple[Post, _Result, bool]]] = deque()

    def new_posts() -> Iterator[list[Post]]:
        for batch in linker.batches(posts):
            if linker.links_posts_apart:
                waiting.append([(post, *recent.find_or_add(post)) for post in batch])
            else:
                waiting.append([(post, _Result(), True) for post in batch])
            yield [_evidence(post) for post, _, is_new in waiting[-1] if is_new]

    with closing(engine(new_posts())) as results:
        for packed in results:
            batch = waiting.popleft()
            new = (result for _, result, is_new in batch if is_new)
            for result, mentions in zip(new, packed, strict=True):
                if linker.links_posts_apart:
                    recent.fill(result, mentions)
                result.packed = mentions
            yield [post.with_mentions(_MENTIONS.decode(result.packed)) for post, result, _ in batch]


def _evidence(post: Post) -> Post:
    """Only what a method reads goes to a worker."""
    return Post(post.text, post.id, post.author, mentions=post.mentions, display_names=post.display_names)
