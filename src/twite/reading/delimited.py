"""The rows of a CSV or TSV file.

`csv` splits each row, but is fed one at a time: on its own, it lets a stray quotation mark swallow
all that follow.
"""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator
from itertools import chain, dropwhile, islice

from twite.reading.headers import named_header
from twite.reading.rows import LONGEST_RECORD, TOO_LONG, Cells, Line, Unreadable

DELIMITERS = ",\t;|"
_SAMPLED_LINES = 200
_LINES_IN_DOUBT = 30
_MOST_TITLES = 3
_ALIKE = 0.8
_NAMES_ITS_DELIMITER = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_SPACE_AFTER_QUOTE = re.compile(r'" +(?=[,;|\t]|[\r\n]*\Z)')


def delimited_rows(
    lines: Iterator[Line], text_column: str | None, likely: str, tell: Callable[[str], None]
) -> Iterator[Cells | Unreadable]:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_RECORD))
    sample = list(islice(lines, _SAMPLED_LINES))
    delimiters = likely + DELIMITERS.replace(likely, "")
    if sample and (named := _NAMES_ITS_DELIMITER.fullmatch(sample[0].text)) and named[1] != '"':
        sample, delimiters = sample[1:], named[1]
    # People who type a table put a space after each comma.
    spaced = [f"{each} " for each in delimiters if _is_typed(sample, each)]
    shapes = {each: _shape(sample, each, text_column) for each in (*spaced, *delimiters)}
    delimiter = max(shapes, key=lambda each: shapes[each][0])
    return _rows(chain(sample, lines), delimiter, shapes[delimiter][1], tell)


def _is_typed(sample: list[Line], delimiter: str) -> bool:
    first = next((line.text for line in sample if delimiter in line.text), "")
    return first.count(f"{delimiter} ") == first.count(delimiter) > 0


def _shape(sample: list[Line], delimiter: str, text_column: str | None) -> tuple[tuple[bool, float], int]:
    """How well the delimiter suits, and the number of columns that it gives."""
    rows = [row.cells for row in _rows(iter(sample), delimiter, None) if isinstance(row, Cells)]
    if (header := named_header(rows, text_column)) is not None:
        return (True, len(rows[header])), len(rows[header])
    width, count = Counter(map(len, rows)).most_common(1)[0] if rows else (1, 0)
    # Titles above the table are narrower than it.
    rows = (
        list(dropwhile(lambda row: len(row) < width, rows[:_MOST_TITLES])) + rows[_MOST_TITLES:]
        if count > 1
        else rows
    )
    is_table = width > 1 and count >= _ALIKE * len(rows)
    return (False, is_table * count / max(len(rows), 1)), width if is_table else 1


def _rows(
    lines: Iterator[Line], delimiter: str, width: int | None, tell: Callable[[str], None] = lambda _: None
) -> Iterator[Cells | Unreadable]:
    again: deque[Line] = deque()
    taken: list[Line] = []
    has_line_feeds, searched_to = False, 0

    def next_line() -> Line | None:
        return again.popleft() if again else next(lines, None)

    def lines_of_the_row() -> Iterator[str]:
        yield taken[0].text
        size = 0
        # Lines that one unclosed mark has already run through are not all searched again for the next.
        most = _LINES_IN_DOUBT if taken[0].number < searched_to else LONGEST_RECORD
        while size <= LONGEST_RECORD and len(taken) < most and (line := next_line()):
            taken.append(line)
            size += len(line.text)
            yield line.text

    def split(line: Line) -> list[str]:
        text = line.text.rstrip("\r\n")
        if width == 1:
            return [text]
        return (
            [cell.lstrip(" ") for cell in text.split(delimiter[0])]
            if delimiter[1:]
            else text.split(delimiter)
        )

    while first := next_line():
        # Some writers leave a text's carriage return unquoted.
        while has_line_feeds and first.text.endswith("\r") and len(split(first)) < (width or 0):
            if first.text.isspace() or first.fault or not (rest := next_line()):
                break
            first = Line(first.number, first.text + rest.text, rest.fault)
        has_line_feeds |= first.text.endswith("\n")
        taken[:] = [first]
        if '"' not in first.text or first.fault == TOO_LONG:
            cells: list[str] | None = split(first)
        else:
            cells = _parse(lines_of_the_row(), delimiter) or _parse(
                iter([_SPACE_AFTER_QUOTE.sub('"', "".join(line.text for line in taken))]), delimiter
            )
            searched_to = max(searched_to, taken[-1].number) if cells is None else searched_to
            # Many TSV files, and lists of one column, quote nothing: their marks are part of the text.
            may_be_unquoted = width == 1 or (delimiter == "\t" and len(split(first)) == width)
            spans_rows = len(taken) > 1 and width != 1 and all(len(split(line)) == width for line in taken)
            if may_be_unquoted and (cells is None or len(cells) != width or spans_rows):
                cells = split(first)
                again.extendleft(reversed(taken[1:]))
                del taken[1:]
            elif cells is None or (len(taken) > 1 and width and any(cells[width:])):
                again.extendleft(reversed(taken[1:]))
                yield Unreadable(
                    first.number, first.text, first.fault or "a quotation mark is not closed, or not doubled"
                )
                continue
            elif spans_rows and len(taken) > 2:
                tell(f"lines {first.number} to {taken[-1].number} look like rows, but are quoted as one")
        if fault := next((line.fault for line in taken if line.fault), None):
            yield Unreadable(first.number, "".join(line.text for line in taken), fault)
        elif cells and any(cell.strip() for cell in cells):
            yield Cells(first.number, cells)


def _parse(lines: Iterator[str], delimiter: str) -> list[str] | None:
    try:
        return next(
            csv.reader(lines, delimiter=delimiter[0], skipinitialspace=len(delimiter) > 1, strict=True)
        )
    except csv.Error:
        return None
