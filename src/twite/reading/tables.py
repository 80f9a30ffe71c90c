"""From rows of cells to records, by the names in the header or by position."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from twite.errors import TwiteError
from twite.reading.choosing import choose_columns
from twite.reading.columns import Columns, find_column, listed, roles_named
from twite.reading.headers import named_header, unusual_header
from twite.reading.plans import SAMPLED_ROWS, Plan, with_columns
from twite.reading.rows import BAD_BYTE, Cells, Row, Rows, Unreadable


def open_table(
    rows: Iterator[Cells | Unreadable], plan: Plan, tell: Callable[[str], None]
) -> tuple[Plan, Rows]:
    asked, header = plan.options.columns, plan.options.header
    first = list(islice(rows, SAMPLED_ROWS))
    is_whole, sound = len(first) < SAMPLED_ROWS, [row for row in first if isinstance(row, Cells)]
    # Without its first row there is no telling whether it has a header.
    if first and isinstance(first[0], Unreadable) and (not sound or first[0].reason == BAD_BYTE):
        raise TwiteError(f"line {first[0].line}: {first[0].reason}")
    if not sound:
        return plan, iter(())
    cells = [row.cells for row in sound]
    at = None if header is False else named_header(cells, asked.get("text"))
    if at is None and header is not False:
        at = unusual_header(cells)
        at = 0 if at is None and header else at
    if at is None:
        width = Counter(map(len, cells)).most_common(1)[0][0]
        names, heading = [str(place) for place in range(1, width + 1)], None
        asked = {"text": "1", **asked} if width == 1 else asked
        tell("no header")
    else:
        heading, cells = cells[at], cells[at + 1 :]
        # In a sheet, a cell beyond the last heading is no sign of a stray separator.
        heading += [""] * (max(map(len, cells), default=0) - len(heading)) * (plan.format == "xlsx")
        names = _distinct([""] * _has_row_numbers(heading, cells) + heading)
        first = [row for row in first if isinstance(row, Unreadable) or row.line > sound[at].line]
        if at:
            tell(f"header on line {sound[at].line}")
    sample = {
        name: [row[place] if place < len(row) else "" for row in cells] for place, name in enumerate(names)
    }
    try:
        columns = choose_columns(sample, asked, is_table=True, is_whole=is_whole)
    except TwiteError as error:
        if heading:
            raise
        raise TwiteError(
            f"{str(error).partition(' There are: ')[0]} The first row has: {listed(cells[0])}"
        ) from error
    if missing := [name for name in plan.options.keep if find_column(name, names) is None]:
        raise TwiteError(f"there is no column {missing[0]} to keep. There are: {listed(names)}")
    return with_columns(plan, sample, columns), _named(chain(first, rows), names, columns, heading, tell)


def _has_row_numbers(header: list[str], below: list[list[str]]) -> bool:
    """R's write.table has no heading over them."""
    if not below or any(
        len(row) != len(header) + 1 or row[0] != str(number) for number, row in enumerate(below, 1)
    ):
        return False
    return "id" not in roles_named(header[:1]) or all(row[1].isdecimal() for row in below)


def _distinct(header: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for place, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or str(place)
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def _named(
    rows: Iterable[Cells | Unreadable],
    names: list[str],
    columns: Columns,
    header: list[str] | None,
    tell: Callable[[str], None],
) -> Rows:
    width, needed = (
        len(names),
        min((names.index(name) for joined in columns.text for name in joined), default=0) + 1,
    )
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
