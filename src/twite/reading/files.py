"""One file's records, whatever its format."""

import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import IO, Any

from twite.base.files import ending_of
from twite.errors import TwiteError
from twite.reading import platforms
from twite.reading.columns import choose_columns, find_column, listed, roles_named
from twite.reading.delimited import DELIMITERS, delimited_rows
from twite.reading.entries import Entry
from twite.reading.fields import completed, from_columns, with_asked_fields
from twite.reading.json_values import json_values
from twite.reading.lines import NOT_UTF8
from twite.reading.platforms import x_archive
from twite.reading.platforms.found import Found, at
from twite.reading.sheets import parquet_records, sheet_rows
from twite.reading.sources import FORMAT_BY_ENDING, Source
from twite.reading.tables import find_header, open_table
from twite.reading.text import Text
from twite.reading.times import DateOrder, date_order_of

_FORMAT_BY_MAGIC = {b"PAR1": "parquet", b"PK\3\4": "xlsx"}
_OPENS_JSON = re.compile(r'\s*(?:(?:\[\s*)?\{\s*(?:"|$)|\[\s*\]?\s*$|\["[^"]*"\s*[,\]]|window\.YTD\.)')


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    header: bool | None = None
    sheet: str | None = None
    date_order: DateOrder | None = None
    keep: tuple[str, ...] = ()
    keep_if_present: tuple[str, ...] = ()
    lang: tuple[str, ...] = ()


class OpenFile:
    """Yields an `Entry` for each record, whose value is a `Found` unless it has a fault."""

    def __init__(
        self, source: Source, file: IO[bytes], options: ReadOptions, tell: Callable[[str], None]
    ) -> None:
        self.date_order = options.date_order
        self._source, self._file, self._options, self._tell = source, file, options, tell
        self._find_header = partial(find_header, text_column=options.columns.get("text"))

    def __iter__(self) -> Iterator[Entry]:
        from xopen import xopen

        with ExitStack() as stack:
            stream: Any = xopen(self._file, "rb", threads=0)
            format = self._options.format or _FORMAT_BY_MAGIC.get(_magic(stream))
            format = format or FORMAT_BY_ENDING.get(ending_of(self._source.member or self._source.path))
            if format not in _FORMAT_BY_MAGIC.values():
                yield from self._of_text(Text(stream), format)
                return
            # These formats are read from their end.
            if stream is not self._file or self._source.is_stream or self._source.member:
                stream, packed = stack.enter_context(tempfile.TemporaryFile()), stream
                shutil.copyfileobj(packed, stream)
                stream.seek(0)
            if format == "parquet":
                yield from self._of_values(parquet_records(stream), is_table=True)
            else:
                yield from self._of_rows(
                    sheet_rows(stream, self._options.sheet, self._find_header, self._tell)
                )

    def _of_text(self, text: Text, format: str | None) -> Iterator[Entry]:
        opening = text.opening()
        # UTF-16, with or without its mark.
        if 4 * opening.count("\0") > len(opening) or opening.startswith(("\udcff\udcfe", "\udcfe\udcff")):
            raise TwiteError(f"line 1: {NOT_UTF8}")
        format = format or self._format_of(opening)
        if format == "text":
            entries = self._of_lines(text)
        elif format in ("csv", "tsv"):
            entries = self._of_rows(
                delimited_rows(text.lines(), self._find_header, "," if format == "csv" else "\t", self._tell)
            )
        elif opening.lstrip().startswith("window.YTD."):
            entries = self._of_values(x_archive.completed(json_values(text), self._source), is_table=False)
        else:
            entries = self._of_values(json_values(text), is_table=False)
        line = 0
        for entry in entries:
            line = entry.line
            yield entry
        if text.damage:
            yield Entry(line + 1, "", text.damage)

    def _format_of(self, opening: str) -> str:
        if _OPENS_JSON.match(opening):
            return "json"
        delimiter = max(DELIMITERS, key=opening.count)
        roles = roles_named(opening.split(delimiter))
        # "Nice, post" is a post.
        is_header = (
            "text" in roles and delimiter in opening and (len(roles) > 1 or f"{delimiter} " not in opening)
        )
        if is_header or self._options.columns or self._options.header is not None:
            return "tsv" if delimiter == "\t" else "csv"
        return "text"

    def _of_lines(self, text: Text) -> Iterator[Entry]:
        for line in text.lines():
            if line.fault:
                yield line
            elif line.value.strip():
                yield Entry(line.line, Found("", {}, line.value.rstrip("\r\n")))

    def _of_rows(self, rows: Iterator[Entry]) -> Iterator[Entry]:
        table = open_table(rows, self._options.columns, self._options.header, self._tell)
        if table is None:
            return
        for name in self._options.keep:
            if find_column(name, table.names) is None:
                raise TwiteError(f"there is no column {name} to keep. There are: {listed(table.names)}")
        times = (record.get(name, "") for record in table.sample for name in table.columns.time)
        self.date_order = self.date_order or date_order_of(times)
        for entry in table.records:
            yield (
                entry
                if entry.fault
                else Entry(entry.line, from_columns(entry.value, table.columns, is_table=True))
            )

    def _of_values(self, entries: Iterator[Entry], *, is_table: bool) -> Iterator[Entry]:
        for entry in entries:
            if entry.fault:
                yield entry
                continue
            for record in (
                [entry.value] if is_table or self._has_text(entry.value) else platforms.unpack(entry.value)
            ):
                try:
                    yield Entry(entry.line, self._found_in(record, is_table))
                except (TwiteError, ValueError) as error:
                    yield Entry(entry.line, record, str(error))

    def _has_text(self, value: Any) -> bool:
        """Such a record is a post, whatever lists it holds."""
        if not isinstance(value, dict):
            return False
        if isinstance(at(value, self._options.columns.get("text", "text")), str):
            return True
        return "text" in roles_named([name for name, each in value.items() if isinstance(each, str)])

    def _found_in(self, record: Any, is_table: bool) -> Found:
        if not isinstance(record, dict):
            raise TwiteError('a record must be an object, such as {"text": "go Astros"}')
        if found := platforms.recognise(record):
            if found is platforms.NO_POST:
                return found
            # A table of tweets may have some of Twitter's names, and some of its own.
            if None in (found.id, found.author, found.time):
                with suppress(TwiteError):
                    found = completed(
                        found,
                        from_columns(
                            record, choose_columns(list(record), {}, is_table=False), is_table=False
                        ),
                    )
            return with_asked_fields(found, self._options.columns)
        return from_columns(
            record, choose_columns(list(record), self._options.columns, is_table=False), is_table=is_table
        )


def _magic(stream: Any) -> bytes:
    try:
        return bytes(stream.peek(4)[:4])
    except Exception as error:  # each decompressor has errors of its own
        raise TwiteError(f"the file is damaged, or not compressed as its name says ({error})") from error
