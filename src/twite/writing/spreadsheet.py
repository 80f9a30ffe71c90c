"""CSV that a spreadsheet opens as text, never as formulas."""

import codecs
import csv
import re
from collections.abc import Iterable, Sequence
from types import SimpleNamespace
from typing import IO

import msgspec

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?\d+(?:\.\d+)?")


def safe_cell(value: object) -> object:
    """Text that would be run as a formula gets an apostrophe before it."""
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value
    return msgspec.json.encode(value).decode() if isinstance(value, (dict, list, bool)) else value


def write_spreadsheet(
    file: IO[bytes], header: Sequence[str], rows: Iterable[Iterable[object]], delimiter: str = ","
) -> None:
    write_safe_rows(file, header, (map(safe_cell, row) for row in rows), delimiter)


def write_safe_rows(
    file: IO[bytes], header: Sequence[str], rows: Iterable[Iterable[object]], delimiter: str
) -> None:
    """For rows whose cells have been through `safe_cell`, or need not be."""
    # Without the byte-order mark, Excel reads UTF-8 as the local code page.
    file.write(codecs.BOM_UTF8)
    writer = csv.writer(SimpleNamespace(write=lambda line: file.write(line.encode())), delimiter=delimiter)
    writer.writerow(map(safe_cell, header))
    writer.writerows(rows)
