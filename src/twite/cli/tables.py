"""Tables of results: aligned for people, JSON Lines for programs, CSV for spreadsheets."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import click
import msgspec
import regex

from twite.base.files import written_whole
from twite.errors import UsageError
from twite.writing.spreadsheet import write_spreadsheet

_UNPRINTABLE = regex.compile(r"[\p{Cc}\p{Cs}\p{Bidi_Control}]")
# These would make a terminal's lines wrap.
_ONLY_IN_FILES = ("url", "qid", "lat", "lon", "timezone")


def wants_table(as_json: bool) -> bool:
    return sys.stdout.isatty() and not as_json


def print_json(records: Iterable[object]) -> None:
    sys.stdout.buffer.write(msgspec.json.Encoder().encode_lines(records))
    sys.stdout.buffer.flush()


def printable(value: object) -> str:
    return "" if value is None else _UNPRINTABLE.sub(" ", str(value))


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], *, indent: str = "") -> None:
    """Columns are never cut short, so that addresses stay whole."""
    from wcwidth import wcswidth

    cells = [list(map(printable, row)) for row in ([header] if header else []) + list(rows)]
    widths = [max(map(wcswidth, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (cell + " " * (width - wcswidth(cell)) for cell, width in zip(row, widths, strict=True))
        print((indent + "  ".join(padded)).rstrip())


def write_rows(
    out: Path | None,
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    inputs: Iterable[str | Path] = (),
    overwrite: bool,
    as_json: bool,
) -> None:
    """To a file by its ending, or else to standard output."""
    lines = (msgspec.json.encode(dict(zip(header, row, strict=True))) + b"\n" for row in rows)
    if out is None or str(out) == "-":
        if wants_table(as_json):
            shown = [place for place, name in enumerate(header) if name not in _ONLY_IN_FILES]
            print_table([header[place] for place in shown], ([row[place] for place in shown] for row in rows))
        else:
            sys.stdout.buffer.writelines(lines)
        return
    ending = out.suffix.lower()
    if ending not in (".csv", ".tsv", ".jsonl"):
        raise UsageError(f"cannot tell the format of {out}; see --help for the endings that -o takes")
    with written_whole(out, inputs=inputs, overwrite=overwrite) as file:
        if ending == ".jsonl":
            file.writelines(lines)
        else:
            write_spreadsheet(file, header, rows, "," if ending == ".csv" else "\t")
    click.echo(f"Wrote {printable(out)}.", err=True)
