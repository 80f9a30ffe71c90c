"""The rows of Excel workbooks and the records of Parquet files."""

import warnings
from collections.abc import Callable, Iterator
from datetime import date, time
from itertools import islice
from typing import IO, TYPE_CHECKING, Any

from twite.errors import TwiteError
from twite.reading.columns import roles_named
from twite.reading.headers import named_header
from twite.reading.rows import Cells, Record, Row
from twite.reading.tools import tool_with

if TYPE_CHECKING:
    import pyarrow as pa

_SAMPLED_ROWS = 30
_PARQUET_BATCH = 1024
_EXACT_IN_A_FLOAT = 10**15


def sheet_rows(
    file: IO[bytes], wanted: str | None, text_column: str | None, tell: Callable[[str], None]
) -> Iterator[Cells]:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        samples = {
            title: [row.cells for row in islice(_rows(sheets[title]), _SAMPLED_ROWS)] for title in sheets
        }
        filled = [title for title, rows in samples.items() if rows]
        headers = {title: named_header(samples[title], text_column) for title in filled}
        named = {title: samples[title][at] for title, at in headers.items() if at is not None}
        choices = (
            [title for title, names in named.items() if _names_a_tools_text(names)] or list(named) or filled
        )
        if wanted is not None:
            choices = [title for place, title in enumerate(sheets, 1) if wanted in (title, str(place))][:1]
        if len(choices) != 1 and (filled or wanted):
            raise TwiteError(f"name the sheet of posts with --sheet; the sheets are {', '.join(sheets)}")
        for title in choices:
            if len(filled) > 1:
                tell(f"the sheet {title}")
            yield from _rows(sheets[title])
    except TwiteError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise TwiteError(f"this is not a whole xlsx workbook ({error})") from error


def _names_a_tools_text(names: list[str]) -> bool:
    """NodeXL has several sheets of edges, and only one with posts."""
    return tool_with(names) is not None and "text" in roles_named(names)


def _rows(sheet: Any) -> Iterator[Cells]:
    from openpyxl.utils.escape import unescape

    # Some programs write a wrong size, which would hide rows.
    sheet.reset_dimensions()
    width = 0
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = [unescape(value) if isinstance(value, str) else _as_written(value) for value in values]
        if any(cell.strip() for cell in cells):
            width = max(width, len(cells))
            yield Cells(number, cells + [""] * (width - len(cells)))


def _as_written(value: object) -> str:
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer() and abs(value) < _EXACT_IN_A_FLOAT:
        return str(int(value))
    return "" if value is None else str(value)


def parquet_rows(file: IO[bytes]) -> Iterator[Row]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        table = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        records = (
            record
            for batch in table.iter_batches(_PARQUET_BATCH, use_threads=False)
            for record in records_of(batch)
        )
        yield from (Row(number, record) for number, record in enumerate(records, 1))
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise TwiteError(f"this is not a whole Parquet file ({error})") from error


def records_of(batch: "pa.RecordBatch") -> list[Record]:
    import pyarrow as pa

    # Python's times stop at microseconds.
    schema = pa.schema(
        field.with_type(pa.timestamp("us", field.type.tz)) if pa.types.is_timestamp(field.type) else field
        for field in batch.schema
    )
    return list(batch.cast(schema, safe=False).to_pylist())
