"""The formats that the scorers ELEVANT and neleval read."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import IO

import msgspec

from twite.records import LinkedPost, Mention

_SPACE = re.compile(r"\s")


def write_elevant(file: IO[bytes], posts: Iterable[LinkedPost], kept: Sequence[str]) -> None:
    for post in posts:
        predictions = [
            {"entity_reference": _reference(each), "start_char": each.start, "end_char": each.end}
            for each in post.mentions
            if each.linked
        ]
        file.write(msgspec.json.encode({"predictions": predictions}) + b"\n")


def _reference(mention: Mention) -> str | None:
    """ELEVANT takes what follows an address's last slash for the title, so that of AC/DC is escaped."""
    site, wiki, page = (mention.url or "").partition(".wikipedia.org/wiki/")
    return mention.qid or site + wiki + page.replace("/", "%2F") or mention.title


def write_neleval(file: IO[bytes], posts: Iterable[LinkedPost], kept: Sequence[str]) -> None:
    """The end is inclusive. Each unlinked name gets its own NIL id, since Twite does not cluster them."""
    unlinked, uses = 0, Counter[str]()
    for post in posts:
        uses[post.id] += 1
        document = post.id if uses[post.id] == 1 else f"{post.id}#{uses[post.id]}"
        for each in post.mentions:
            unlinked += not each.linked
            entity = each.qid or each.title or f"NIL{unlinked}"
            cells = (document, each.start, each.end - 1, entity, each.confidence, each.type or "MISC")
            file.write(("\t".join(_SPACE.sub("_", str(cell)) for cell in cells) + "\n").encode())
