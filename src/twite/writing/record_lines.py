"""JSON Lines in the record format."""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO

import msgspec

from twite.records import LinkedPost

_ENCODER = msgspec.json.Encoder()
_FIELDS = frozenset(LinkedPost.__struct_fields__) - {"kept"}


def record_line(post: LinkedPost) -> bytes:
    return _ENCODER.encode(post.to_dict() if post.kept else post) + b"\n"


def write_record_lines(file: IO[bytes], posts: Iterable[LinkedPost], kept: Sequence[str]) -> None:
    file.writelines(map(record_line, posts))


def read_record_lines(lines: Iterable[bytes], kept: Sequence[str]) -> Iterator[LinkedPost]:
    """What `write_record_lines` wrote."""
    posts = msgspec.json.Decoder(LinkedPost)
    for line in lines:
        post = posts.decode(line)
        if kept:
            values = (value for name, value in msgspec.json.decode(line).items() if name not in _FIELDS)
            post.kept = dict(zip(kept, values, strict=True))
        yield post
