"""Linking each distinct text once, within a fixed amount of memory."""

from collections import OrderedDict
from hashlib import blake2b

import msgspec

from twite.linker import Linker
from twite.records import LinkedPost, Mention, Post

_REMEMBERED_BYTES = 40_000_000
_BYTES_AN_ENTRY = 200
_ENCODER, _MENTIONS = msgspec.msgpack.Encoder(), msgspec.msgpack.Decoder(list[Mention])


class RememberingLinker:
    def __init__(self, linker: Linker) -> None:
        self._linker = linker
        self._recent: OrderedDict[bytes, bytes] = OrderedDict()
        self._size = 0

    def link_batch(self, posts: list[Post]) -> list[LinkedPost]:
        if not self._linker.links_posts_apart:
            return self._linker.link_batch(posts)
        keys = list(map(_key, posts))
        new = {key: post for key, post in zip(keys, posts, strict=True) if key not in self._recent}
        found = dict(zip(new, self._linker.link_batch(list(new.values())), strict=True))
        linked = []
        for key, post in zip(keys, posts, strict=True):
            if key in self._recent:
                self._recent.move_to_end(key)
                linked.append(post.with_mentions(_MENTIONS.decode(self._recent[key])))
            else:
                self._recent[key] = _ENCODER.encode(found[key].mentions)
                self._size += _BYTES_AN_ENTRY + len(self._recent[key])
                linked.append(post.with_mentions(found[key].mentions))
        while self._size > _REMEMBERED_BYTES:
            self._size -= _BYTES_AN_ENTRY + len(self._recent.popitem(last=False)[1])
        return linked


def _key(post: Post) -> bytes:
    evidence = (post.text, post.mentions, post.display_names, post.platform)
    return blake2b(_ENCODER.encode(evidence), digest_size=16).digest()
