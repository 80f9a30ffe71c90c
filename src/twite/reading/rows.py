"""What a file holds, on the way to posts: lines, then cells or JSON values, then rows."""

from collections.abc import Iterator
from typing import Any, NamedTuple

LONGEST_RECORD = 16_000_000
TOO_LONG = f"the record is longer than the limit of {LONGEST_RECORD:,} characters"
BAD_BYTE = "this has a byte that is not UTF-8, as the text around it is"
Record = dict[str, Any]


class Line(NamedTuple):
    number: int
    text: str
    fault: str | None = None


class Cells(NamedTuple):
    line: int
    cells: list[str]


class Row(NamedTuple):
    """A table's row or a JSON object, by the names of its fields."""

    line: int
    record: Record


class Unreadable(NamedTuple):
    line: int
    written: object
    reason: str


Rows = Iterator[Row | Unreadable]
