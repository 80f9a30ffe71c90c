"""One file's rows, whatever its format, and the plan by which they become posts."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, islice
from typing import IO

from msgspec.structs import replace

from twite.base.files import ending_of
from twite.errors import TwiteError, cannot_read
from twite.reading import platforms, x_archive
from twite.reading.columns import Columns
from twite.reading.delimited import delimited_rows
from twite.reading.formats import format_of
from twite.reading.json_values import is_one_value, json_values
from twite.reading.options import ReadOptions
from twite.reading.plans import SAMPLED_ROWS, Plan, plan_for_records
from twite.reading.platforms import telegram
from twite.reading.rows import LONGEST_RECORD, Row, Rows, Unreadable
from twite.reading.sheets import parquet_rows, sheet_rows
from twite.reading.sources import FORMAT_BY_ENDING, Source
from twite.reading.tables import open_table
from twite.reading.text import Text

_FORMAT_BY_MAGIC = {b"PAR1": "parquet", b"PK\3\4": "xlsx"}
Tell = Callable[[str], None]


@contextmanager
def open_rows(
    source: Source, file: IO[bytes], options: ReadOptions, tell: Tell
) -> Iterator[tuple[Plan, Rows]]:
    """Its errors, now and as the rows are read, name the file."""

    def guarded(rows: Rows) -> Rows:
        with _naming(source):
            yield from rows

    with ExitStack() as stack:
        with _naming(source):
            plan, rows = _of_file(source, file, options, tell, stack)
        yield plan, guarded(rows)


@contextmanager
def _naming(source: Source) -> Iterator[None]:
    try:
        yield
    except TwiteError as error:
        is_named = str(error).startswith(f"{source.name} is")
        raise TwiteError(str(error) if is_named else f"{source.name}: {error}") from error
    except (OSError, EOFError, RecursionError) as error:
        raise cannot_read(source.name, error) from error


def _of_file(
    source: Source, file: IO[bytes], options: ReadOptions, tell: Tell, stack: ExitStack
) -> tuple[Plan, Rows]:
    stream = source.unpacked(file)
    format = options.format or _FORMAT_BY_MAGIC.get(stream.peek(4)[:4])
    format = format or FORMAT_BY_ENDING.get(ending_of(source.own_path))
    if format not in _FORMAT_BY_MAGIC.values():
        return _of_text(Text(stream, source, options.encoding, tell), format, source, options, tell)
    # These formats are read from their end.
    if stream is not file or source.is_stream or source.member:
        file = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        shutil.copyfileobj(stream, file)
        file.seek(0)
    if format == "parquet":
        return _of_records(parquet_rows(file), Plan(options, "parquet", can_be_cut=True), lambda: False)
    cells = sheet_rows(file, options.sheet, options.columns.get("text"), tell)
    return open_table(cells, Plan(options, "xlsx"), tell)


def _of_text(
    text: Text, format: str | None, source: Source, options: ReadOptions, tell: Tell
) -> tuple[Plan, Rows]:
    opening = text.opening()
    format = format or format_of(
        opening, is_said_to_be_a_table=bool(options.columns) or options.header is not None
    )
    if format == "text":
        return Plan(options, format, Columns((("text",),))), _of_lines(text)
    if format in ("csv", "tsv"):
        cells = delimited_rows(
            text.lines(), options.columns.get("text"), "," if format == "csv" else "\t", tell
        )
        return open_table(cells, Plan(options, format), tell)
    if telegram.is_export("".join(opening)):
        return Plan(options, "json"), telegram.rows(text)
    records = platforms.unpacked(json_values(text), options.columns.get("text", "text"))
    if opening and opening[0].lstrip().startswith("window.YTD."):
        records = x_archive.completed(records, source)
    is_named_so = ending_of(source.own_path) in (".jsonl", ".ndjson") and "".join(opening[:1])[:1] == "{"
    # A page of results is a line that may be longer than the opening.
    is_lines = bool(opening) and (is_one_value(opening[0]) if opening[0].endswith("\n") else is_named_so)
    is_wide = text.encoding is not None and "a".encode(text.encoding) != b"a"
    plan = Plan(options, "jsonl" if is_lines else "json", can_be_cut=is_lines and not is_wide)
    # A live stream's first post must not wait for the next.
    return _of_records(records, plan, lambda: source.is_stream or text.size > LONGEST_RECORD)


def _of_lines(text: Text) -> Rows:
    for line in text.lines():
        if line.fault:
            yield Unreadable(line.number, line.text, line.fault)
        elif line.text.strip():
            yield Row(line.number, {"text": line.text.rstrip("\r\n")})


def _of_records(rows: Rows, plan: Plan, is_enough: Callable[[], bool]) -> tuple[Plan, Rows]:
    sample: list[Row | Unreadable] = []
    for row in islice(rows, SAMPLED_ROWS):
        sample.append(row)
        if is_enough() or (len(sample) == 1 and _is_a_platforms(row)):
            break
    plan = plan_for_records([row.record for row in sample if isinstance(row, Row)], plan)
    return replace(plan, can_be_cut=False) if plan.repeats_posts else plan, chain(sample, rows)


def _is_a_platforms(row: Row | Unreadable) -> bool:
    """Such a file has no columns to choose."""
    with suppress(ValueError):
        return isinstance(row, Row) and platforms.recognise(row.record) is not None
    return False
