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
        keys = [_key(self._linker.evidence_of(post)) for post in posts]
        new = {key: post for key, post in zip(keys, posts, strict=True) if key not in self._recent}
        found = dict(zip(new, self._linker.link_batch(list(new.values())), strict=True))
        linked = []
        for key, post in zip(keys, posts, strict=True):
            if key in self._recent:
                self._recent.move_to_end(key)
                lang, mentions = _RESULT.decode(self._recent[key])
            else:
                lang, mentions = found[key].lang, found[key].mentions
                self._recent[key] = _ENCODER.encode((lang, mentions))
                self._size += _BYTES_AN_ENTRY + len(self._recent[key])
            linked.append(post.with_mentions(mentions))
            linked[-1].lang = lang
        while self._size > _REMEMBERED_BYTES:
            self._size -= _BYTES_AN_ENTRY + len(self._recent.popitem(last=False)[1])
        return linked


def _key(evidence: Post) -> bytes:
    return blake2b(_ENCODER.encode(evidence), digest_size=16).digest()
