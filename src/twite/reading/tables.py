"""From rows of cells to records: finding the header, or that there is none."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, islice

from twite.errors import TwiteError
from twite.reading.columns import Columns, choose_columns, find_column, listed, roles_named
from twite.reading.options import ReadOptions
from twite.reading.rows import NOT_UTF8, Cells, Row, Unreadable

_SAMPLED_ROWS = 1000
_MOST_TITLE_ROWS = 20
_NUMBER = re.compile(r"\s*[-+]?\d[\d.,:/eE+ TZ-]*")
_PROSE = re.compile(r"[^\W\d]\S{0,30}\s+\S{0,30}[^\W\d]")
_CLOCK = re.compile(r".{0,20}\d\d:\d\d.{0,20}")


def find_header(rows: list[list[str]], text_column: str | None) -> int | None:
    """The row that names a text column, if only titles, which are narrower, stand above it."""
    widest_above = 0
    for index, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        filled = sum(bool(cell.strip()) for cell in row)
        is_named = bool(text_column and not text_column.isdecimal() and find_column(text_column, row))
        if filled > widest_above and (
            is_named or _has_usual_names(row, rows[index + 1 :], is_first=not index)
        ):
            return index
        widest_above = max(widest_above, filled)
    return None


def named_rows(
    rows: Iterator[Cells | Unreadable], options: ReadOptions, tell: Callable[[str], None]
) -> tuple[Columns | None, Iterator[Row | Unreadable]]:
    """A file with no rows has no columns."""
    asked, header = options.columns, options.header
    sample = list(islice(rows, _SAMPLED_ROWS))
    sound = [row for row in sample if isinstance(row, Cells)]
    # Without its first row there is no telling whether it has a header.
    if sample and isinstance(sample[0], Unreadable) and (not sound or sample[0].reason == NOT_UTF8):
        raise TwiteError(f"line {sample[0].line}: {sample[0].reason}")
    if not sound:
        return None, iter(())
    cells = [row.cells for row in sound]
    at = None if header is False else find_header(cells, asked.get("text"))
    if at is None and (header or (header is None and _looks_like_a_header(cells))):
        at = 0
    if at is None:
        width = max(Counter(map(len, cells)).most_common(1)[0][0], 1)
        names, remark = [str(place) for place in range(1, width + 1)], "no header"
        asked = {"text": asked.get("text") or _only_prose(cells, width), **asked}
    else:
        names = _distinct([""] * _has_row_numbers(cells[at], cells[at + 1 :]) + cells[at])
        remark = f"header on line {sound[at].line}" if at else ""
        sample = [row for row in sample if isinstance(row, Unreadable) or row.line > sound[at].line]
    if remark:
        tell(remark)
    columns = choose_columns(names, asked, is_table=True)
    if missing := [name for name in options.keep if find_column(name, names) is None]:
        raise TwiteError(f"there is no column {missing[0]} to keep. There are: {listed(names)}")
    return columns, _named(chain(sample, rows), names, columns, None if at is None else cells[at], tell)


def _has_usual_names(row: list[str], below: list[list[str]], *, is_first: bool) -> bool:
    """One such name is weak evidence, since a post can be just "comment"."""
    roles = roles_named(row)
    if "text" not in roles or len(roles) > 1:
        return "text" in roles
    place = next(place for place, cell in enumerate(row) if roles_named([cell]))
    if _holds_prose(below, place):
        return not any(map(_NUMBER.fullmatch, row))
    return is_first and not _is_a_post(row, below)


def _has_row_numbers(header: list[str], below: list[list[str]]) -> bool:
    """R's write.table has no heading over them."""
    if not below or any(
        len(row) != len(header) + 1 or row[0] != str(number) for number, row in enumerate(below, 1)
    ):
        return False
    return "id" not in roles_named(header[:1]) or all(row[1].isdecimal() for row in below)


def _is_a_post(row: list[str], others: list[list[str]]) -> bool:
    """Whether it has a number, or a sentence above sentences."""
    return any(
        _NUMBER.fullmatch(cell) or (len(cell.split()) > 2 and _holds_prose(others, place))
        for place, cell in enumerate(row)
    )


def _is_prose(row: list[str], place: int) -> bool:
    return place < len(row) and bool(_PROSE.search(row[place][:300])) and not _CLOCK.fullmatch(row[place])


def _holds_prose(rows: list[list[str]], place: int) -> bool:
    return 2 * sum(_is_prose(row, place) for row in rows) > len(rows)


def _looks_like_a_header(rows: list[list[str]]) -> bool:
    """Whether the first row has usual names, or words above columns of numbers."""
    first, others = rows[0], rows[1:]
    if len(first) == 1 or _is_a_post(first, others):
        return False
    return len(roles_named(first)) > 1 or any(
        cell.strip() and others and all(row[place:] and _NUMBER.fullmatch(row[place]) for row in others)
        for place, cell in enumerate(first)
    )


def _only_prose(rows: list[list[str]], width: int) -> str:
    """The position of the one column of sentences."""
    found = [place for place in range(width) if _holds_prose(rows, place)]
    # A lone word above the sentences may be a header of unusual names.
    if width > 1 and (
        len(found) != 1 or not (_is_prose(rows[0], found[0]) or any(map(_NUMBER.fullmatch, rows[0])))
    ):
        raise TwiteError(
            "cannot tell which is the text; name it with --text-column, by name or position. "
            f"The first row has: {listed(rows[0])}"
        )
    return str(found[0] + 1 if width > 1 else 1)


def _distinct(header: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for place, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or str(place)
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def _named(
    rows: Iterator[Cells | Unreadable],
    names: list[str],
    columns: Columns,
    header: list[str] | None,
    tell: Callable[[str], None],
) -> Iterator[Row | Unreadable]:
    width, needed = len(names), min(map(names.index, columns.text)) + 1
    is_ragged = False
    for row in rows:
        if isinstance(row, Unreadable):
            yield row
        elif len(cells := row.cells) > width and any(cell.strip() for cell in cells[width:]):
            reason = f"the row has {len(cells)} cells, not {width}; quote any that holds the separator"
            yield Unreadable(row.line, cells, reason)
        elif len(cells) < needed:
            yield Unreadable(row.line, cells, f"the row has only {len(cells)} of {width} cells, and no text")
        # Files that were joined end to end repeat their header.
        elif cells != header or width == 1:
            if len(cells) < width and not is_ragged:
                is_ragged = True
                tell(f"line {row.line} has too few cells; a text with a line break needs quotation marks")
            yield Row(row.line, dict(zip(names, cells, strict=False)))
