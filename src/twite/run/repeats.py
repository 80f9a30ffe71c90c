"""Linking each distinct text once, within a fixed amount of memory."""

from collections import OrderedDict
from hashlib import blake2b

import msgspec

from twite.linker import Linker
from twite.records import LinkedPost, Mention, Post

_REMEMBERED_BYTES = 40_000_000
_BYTES_AN_ENTRY = 200
_ENCODER, _RESULT = msgspec.msgpack.Encoder(), msgspec.msgpack.Decoder(tuple[str | None, list[Mention]])


class RememberingLinker:
    def __init__(self, linker: Linker) -> None:
        self._linker = linker
        self._recent: OrderedDict[bytes, bytes] = OrderedDict()
        self._size = 0

    def link_batch(self, posts: list[Post]) -> list[LinkedPost]:
        if not self._linker.links_posts_apart:
            return self._linker.link_batch(posts)
        keys = [
            blake2b(_ENCODER.encode(self._linker.evidence_of(post)), digest_size=16).digest()
            for post in posts
        ]
        new = {key: post for key, post in zip(keys, posts, strict=True) if key not in self._recent}
        found = dict(zip(new, self._linker.link_batch(list(new.values())), strict=True))
        linked = []
        for key, post in zip(keys, posts, strict=True):
            if key in self._recent:
                self._recent.move_to_end(key)
                language, mentions = _RESULT.decode(self._recent[key])
            else:
                language, mentions = found[key].lang, found[key].mentions
                self._recent[key] = _ENCODER.encode((language, mentions))
                self._size += _BYTES_AN_ENTRY + len(self._recent[key])
            linked.append(post.with_mentions(mentions))
            linked[-1].lang = language
        while self._size > _REMEMBERED_BYTES:
            self._size -= _BYTES_AN_ENTRY + len(self._recent.popitem(last=False)[1])
        return linked
