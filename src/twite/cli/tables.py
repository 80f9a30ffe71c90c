"""Results on standard output: tables for people, JSON Lines for programs."""

import sys
from collections.abc import Iterable, Sequence

import msgspec
import regex

# Control characters in a post could otherwise drive the terminal.
_UNPRINTABLE = regex.compile(r"[\p{Cc}\p{Cs}\p{Bidi_Control}]")


def wants_table(as_json: bool) -> bool:
    return sys.stdout.isatty() and not as_json


def print_json(records: Iterable[object]) -> None:
    sys.stdout.buffer.write(msgspec.json.Encoder().encode_lines(records))
    sys.stdout.buffer.flush()


def printable(value: object) -> str:
    return "" if value is None else _UNPRINTABLE.sub(" ", str(value))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], *, indent: str = "") -> None:
    """Columns are never cut short, so that addresses stay whole."""
    from wcwidth import wcswidth

    cells = [list(map(printable, row)) for row in ([header] if header else []) + list(rows)]
    widths = [max(map(wcswidth, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (cell + " " * (width - wcswidth(cell)) for cell, width in zip(row, widths, strict=True))
        print((indent + "  ".join(padded)).rstrip())
