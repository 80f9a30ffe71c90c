"""The formats that the scorers ELEVANT and neleval read."""

import re
from collections.abc import Iterable, Sequence
from typing import IO

import msgspec

from twite.records import LinkedPost

_SPACE = re.compile(r"\s")


def write_elevant(file: IO[bytes], posts: Iterable[LinkedPost], kept: Sequence[str]) -> None:
    for post in posts:
        predictions = [
            {
                "entity_reference": each.qid or each.url or each.title,
                "start_char": each.start,
                "end_char": each.end,
            }
            for each in post.mentions
            if each.linked
        ]
        file.write(msgspec.json.encode({"predictions": predictions}) + b"\n")


def write_neleval(file: IO[bytes], posts: Iterable[LinkedPost], kept: Sequence[str]) -> None:
    """The end is inclusive. Each unlinked name gets its own NIL id, since Twite does not cluster them."""
    unlinked = 0
    for post in posts:
        for each in post.mentions:
            unlinked += not each.linked
            entity = each.qid or each.title or f"NIL{unlinked}"
            cells = (post.id, each.start, each.end - 1, entity, each.confidence, each.type or "MISC")
            file.write(("\t".join(_SPACE.sub("_", str(cell)) for cell in cells) + "\n").encode())
