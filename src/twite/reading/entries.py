"""What the reader of each kind of file yields, before it is a post."""

import re
from typing import Any, NamedTuple

LONGEST_RECORD = 16_000_000
TOO_LONG = f"the record is longer than the limit of {LONGEST_RECORD:,} characters"
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


class Entry(NamedTuple):
    """A line's text, a row's cells or a JSON value. One with a `fault` holds what could not be read."""

    line: int
    value: Any
    fault: str | None = None


def is_utf8(text: str) -> bool:
    return text.isascii() or not _UNDECODED_BYTE.search(text)
