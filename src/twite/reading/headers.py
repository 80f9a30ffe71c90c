"""Which row of a table is its header, if any is."""

from collections.abc import Sequence

from twite.reading import looks
from twite.reading.columns import find_column, roles_named
from twite.reading.tools import tool_with

_MOST_TITLE_ROWS = 20
_LONGEST_HEADING = 80
Grid = Sequence[Sequence[str]]


def named_header(rows: Grid, text_column: str | None) -> int | None:
    """The row that names a text column or a tool's columns, if only narrower titles stand above it."""
    for index in _wider_than_those_above(rows):
        row = rows[index]
        is_asked = bool(text_column and not text_column.isdecimal() and find_column(text_column, row))
        is_a_tools = _filled(row) > 1 and tool_with(row)
        if is_asked or is_a_tools or _has_usual_names(row, rows[index + 1 :], is_first=not index):
            return index
    return None


def unusual_header(rows: Grid) -> int | None:
    """The first row that is nearly as wide as the table, if it has headings above values of other kinds."""
    widest = max(map(_filled, rows))
    for index in _wider_than_those_above(rows):
        row, below = rows[index], rows[index + 1 :]
        if 3 * _filled(row) >= 2 * widest:
            return index if widest > 1 and _looks_like_a_header(row, below) else None
        if any(looks.NUMBER.fullmatch(cell) for cell in row[:1]):
            break
    return None


def _wider_than_those_above(rows: Grid) -> list[int]:
    widths = [_filled(row) for row in rows[:_MOST_TITLE_ROWS]]
    return [index for index, width in enumerate(widths) if width > max(widths[:index], default=0)]


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _column(rows: Grid, place: int) -> list[str]:
    return [row[place] for row in rows if place < len(row)]


def _has_values(row: Sequence[str]) -> bool:
    return any(looks.NUMBER.fullmatch(cell) or looks.is_time(cell) for cell in row)


def _has_usual_names(row: Sequence[str], below: Grid, *, is_first: bool) -> bool:
    """One such name is weak evidence, since a post can be just "comment"."""
    roles = roles_named(row)
    if "text" not in roles or len(roles) > 1:
        return "text" in roles
    place = next(place for place, cell in enumerate(row) if roles_named([cell]))
    if _has_values(row):
        return False
    return looks.mostly(looks.is_prose, _column(below, place)) or (
        is_first and not _has_a_sentence(row, below)
    )


def _has_a_sentence(row: Sequence[str], below: Grid) -> bool:
    return any(
        len(cell.split()) > 2 and looks.mostly(looks.is_prose, _column(below, place))
        for place, cell in enumerate(row)
    )


def _looks_like_a_header(row: Sequence[str], below: Grid) -> bool:
    if _has_values(row) or max(map(len, row)) > _LONGEST_HEADING:
        return False
    columns = [(cell, _column(below, place)) for place, cell in enumerate(row) if looks.is_filled(cell)]
    if len(roles_named(row)) > 1 or any(
        looks.mostly(lambda value: _has_values([str(value)]), values) for _, values in columns
    ):
        return len(columns) > 1 or not _has_a_sentence(row, below)
    is_above_prose = any(
        not looks.is_prose(cell) and looks.mostly(looks.is_prose, values) for cell, values in columns
    )
    return (
        is_above_prose
        and not _has_a_sentence(row, below)
        and not any(cell in values for cell, values in columns)
    )
