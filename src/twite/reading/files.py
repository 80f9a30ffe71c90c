"""One file's rows, whatever its format, and the plan by which they become posts."""

import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from typing import IO

from twite.base.files import ending_of
from twite.reading import platforms, x_archive
from twite.reading.columns import Columns, roles_named
from twite.reading.delimited import DELIMITERS, delimited_rows
from twite.reading.json_values import json_values
from twite.reading.options import ReadOptions
from twite.reading.parsing import Plan
from twite.reading.rows import Cells, Row, Unreadable
from twite.reading.sheets import parquet_rows, sheet_rows
from twite.reading.sources import FORMAT_BY_ENDING, Source
from twite.reading.tables import find_header, named_rows
from twite.reading.text import Text
from twite.reading.times import date_orders_of
from twite.records import kept_columns

__all__ = ["ReadOptions", "open_rows"]
Rows = Iterator[Row | Unreadable]
_SAMPLED_ROWS = 1000
_FORMAT_BY_MAGIC = {b"PAR1": "parquet", b"PK\3\4": "xlsx"}
_OPENS_JSON = re.compile(r'\s*(?:(?:\[\s*)?\{\s*(?:"|$)|\[\s*\]?\s*$|\["[^"]*"\s*[,\]]|window\.YTD\.)')


@contextmanager
def open_rows(
    source: Source, file: IO[bytes], options: ReadOptions, tell: Callable[[str], None]
) -> Iterator[tuple[Plan, Rows]]:
    stream = source.unpacked(file)
    format = options.format or _FORMAT_BY_MAGIC.get(stream.peek(4)[:4])
    format = format or FORMAT_BY_ENDING.get(ending_of(source.own_path))
    if format not in _FORMAT_BY_MAGIC.values():
        yield _of_text(Text(stream), format, source, options, tell)
    elif stream is file and not source.is_stream and not source.member:
        yield _of_binary(file, format, options, tell)
    else:
        # These formats are read from their end.
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
            yield _of_binary(copy, format, options, tell)


def _of_binary(
    file: IO[bytes], format: str | None, options: ReadOptions, tell: Callable[[str], None]
) -> tuple[Plan, Rows]:
    if format == "parquet":
        return _of_records(parquet_rows(file), options, is_table=True)
    header = partial(find_header, text_column=options.columns.get("text"))
    return _of_cells(sheet_rows(file, options.sheet, header, tell), options, tell)


def _of_text(
    text: Text, format: str | None, source: Source, options: ReadOptions, tell: Callable[[str], None]
) -> tuple[Plan, Rows]:
    opening = text.opening()
    format = format or _format_of(opening, options)
    if format == "text":
        rows = (
            Unreadable(line.number, line.text, line.fault)
            if line.fault
            else Row(line.number, {"text": line.text.rstrip("\r\n")})
            for line in text.lines()
            if line.fault or line.text.strip()
        )
        return Plan(options, Columns(("text",), (), (), (), ()), is_plain_text=True), rows
    if format in ("csv", "tsv"):
        header = partial(find_header, text_column=options.columns.get("text"))
        cells = delimited_rows(text.lines(), header, "," if format == "csv" else "\t", tell)
        return _of_cells(cells, options, tell)
    records = platforms.unpacked(json_values(text), options.columns.get("text", "text"))
    is_archive = opening.lstrip().startswith("window.YTD.")
    return _of_records(x_archive.completed(records, source) if is_archive else records, options)


def _of_cells(
    cells: Iterator[Cells | Unreadable], options: ReadOptions, tell: Callable[[str], None]
) -> tuple[Plan, Rows]:
    columns, rows = named_rows(cells, options, tell)
    sample = list(islice(rows, _SAMPLED_ROWS))
    names = columns.time if columns else ()
    times = (row.record.get(name, "") for row in sample if isinstance(row, Row) for name in names)
    return Plan(options, columns, date_orders_of(times), is_table=True), chain(sample, rows)


def _of_records(rows: Rows, options: ReadOptions, *, is_table: bool = False) -> tuple[Plan, Rows]:
    first = list(islice(rows, 1))
    kept = kept_columns(first[0].record) if first and isinstance(first[0], Row) else ()
    return Plan(options, kept_before=kept, is_table=is_table), chain(first, rows)


def _format_of(opening: str, options: ReadOptions) -> str:
    if _OPENS_JSON.match(opening):
        return "json"
    delimiter = max(DELIMITERS, key=opening.count)
    roles = roles_named(opening.split(delimiter))
    # "Nice, post" is a post.
    is_header = (
        "text" in roles and delimiter in opening and (len(roles) > 1 or f"{delimiter} " not in opening)
    )
    if is_header or options.columns or options.header is not None:
        return "tsv" if delimiter == "\t" else "csv"
    return "text"
