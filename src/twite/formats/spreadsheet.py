"""CSV that a spreadsheet opens as text, never as formulas."""

import codecs
import csv
import re
from collections.abc import Iterable, Sequence
from typing import IO

import msgspec

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?\d+(?:\.\d+)?")


def safe_cell(value: object) -> object:
    """Text that would be run as a formula gets an apostrophe before it."""
    if isinstance(value, dict | list | bool):
        return msgspec.json.encode(value).decode()
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value


def write_spreadsheet(
    file: IO[bytes], header: Sequence[str], rows: Iterable[Iterable[object]], delimiter: str = ","
) -> None:
    # Without the byte-order mark, Excel reads UTF-8 as the local code page.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file), delimiter=delimiter)
    writer.writerow(map(safe_cell, header))
    writer.writerows(map(safe_cell, row) for row in rows)
