"""Reading a user's CSV file of entities and aliases."""

import csv
import difflib
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import msgspec

from twite.errors import TwiteError
from twite.kb.kinds import TYPE_OF_KIND
from twite.kb.layout import QID_PATTERN
from twite.reading.lines import at_line, read_lines
from twite.records import TYPES, EntityType

# In the `linked_to` column of `twite report --suggest-entities`.
NOT_LINKED = "(not linked)"
MOST_ROWS = 1_000_000
_GUARD_AGAINST_FORMULAS = re.compile(r"^'(?=[=+\-@＝＋－＠])")
_COMMA_BETWEEN_NAMES = re.compile(r"[,;](?!\d{3}| ?(?i:inc|ltd|llc|plc|co|corp|jr|sr)\b)")
_DELIMITERS = ",;\t"
_YES, _NO = ("yes", "y", "true", "1", "x"), ("no", "n", "false", "0")
_OTHER_HEADINGS = {
    "alias": "aliases",
    "name": "title",
    "entity_id": "id",
    "latitude": "lat",
    "longitude": "lon",
}


class OwnRow(msgspec.Struct):
    action: Literal["add", "pin", "forbid"] = "add"
    aliases: list[str] = []
    title: str | None = None
    qid: str | None = None
    id: str | None = None
    case_sensitive: bool = False
    type: EntityType | None = None
    kind: str | None = None
    description: str | None = None
    url: str | None = None
    lat: float | None = None
    lon: float | None = None


_COLUMNS = OwnRow.__struct_fields__


def read_own_rows(path: str | Path) -> Iterator[tuple[int, OwnRow]]:
    """Each row with its line. Lines above the header, empty rows and unknown columns are passed over."""
    lines = read_lines(path)
    for header_number, line in lines:  # noqa: B007
        delimiter = max(_DELIMITERS, key=line.count)
        names = [_column_name(cell) for cell in next(csv.reader([line[:10_000]], delimiter=delimiter), [])]
        if {"aliases", "title"} & set(names):
            break
    else:
        raise TwiteError(
            f"{path} has no header with a title or aliases column; the columns are {', '.join(_COLUMNS)}"
        )
    with at_line(path, header_number):
        _check_header(names)
    rows = csv.reader(
        (line + "\n" for _, line in lines), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    for count in range(MOST_ROWS + 1):
        number = header_number + rows.line_num + 1
        with at_line(path, number):
            try:
                cells = next(rows, None)
            except csv.Error as error:
                raise TwiteError(f"{error}; check the quotation marks") from error
            if cells is None:
                return
            if count == MOST_ROWS:
                raise TwiteError(f"the file has more than the limit of {MOST_ROWS:,} rows")
            row = _parse(names, cells)
        if row != OwnRow():
            yield number, row


def _column_name(cell: str) -> str:
    name = re.sub(r"[\s-]+", "_", cell.strip().strip('"').lower())
    return _OTHER_HEADINGS.get(name, name)


def _check_header(names: list[str]) -> None:
    for name in filter(None, names):
        if name in _COLUMNS and names.count(name) > 1:
            raise TwiteError(f"there are two {name} columns")
        if name not in _COLUMNS and (meant := difflib.get_close_matches(name, _COLUMNS, 1, 0.8)):
            raise TwiteError(f"the column {name!r} is unknown; is it {meant[0]}?")


def _correction(given: dict[str, str], linked_to: str) -> dict[str, str]:
    """A suggested row does nothing until edited: another entity is pinned, and a cleared one forbidden."""
    named = [given[name] for name in ("title", "qid", "id") if name in given]
    if "action" in given:
        return given
    if named == ([] if linked_to == NOT_LINKED else [linked_to]):
        return {}
    return given | {"action": "pin" if named else "forbid"}


def _aliases(given: dict[str, str]) -> list[str]:
    """People part them by commas as well as by bars, but "Paris, Texas" is one name."""
    cell, title = given.get("aliases", ""), given.get("title", "").casefold()
    if "|" in cell or "linked_to" in given:
        return [alias.strip() for alias in cell.split("|") if alias.strip()]
    parts = [part.strip() for part in _COMMA_BETWEEN_NAMES.split(cell) if part.strip()]
    is_title = set(re.findall(r"\w+", cell.casefold())) <= set(re.findall(r"\w+", title))
    if len(parts) < 2 or is_title or title.startswith(f"{parts[0].casefold()},"):
        return [cell] if parts else []
    if len(parts) == 2 and ";" not in cell and title.partition(" (")[0] in ("", parts[0].casefold()):
        if re.fullmatch(r"[A-Z]\.?[A-Z]\.?", parts[1]):  # a state, as in "Boston, MA"
            return [cell]
        raise TwiteError(
            f"the comma in {cell!r} could part two aliases or belong to one; "
            f"write {'|'.join(parts)!r} for two, or {cell + '|'!r} for one"
        )
    return [cell, *parts]


def _parse(names: list[str], cells: list[str]) -> OwnRow:
    if any(cell.strip() for cell in cells[len(names) :]):
        raise TwiteError("the row has more cells than the header; quote any cell that holds the separator")
    given = {
        name: unicodedata.normalize("NFC", " ".join(_GUARD_AGAINST_FORMULAS.sub("", cell).split()))
        for name, cell in zip(names, cells, strict=False)
        if name in (*_COLUMNS, "linked_to") and cell.strip()
    }
    aliases = _aliases(given)
    if linked_to := given.pop("linked_to", None):
        given = _correction(given, linked_to)
    fields: dict[str, object] = dict(given)
    fields |= {name: given[name].lower() for name in ("action", "kind") if name in given}
    fields |= {name: given[name].upper() for name in ("type", "qid") if name in given}
    fields |= {
        name: given[name].replace(",", ".").replace("−", "-").lstrip("+")
        for name in ("lat", "lon")
        if name in given
    }
    fields["aliases"] = aliases if given else []
    fields["case_sensitive"] = given.get("case_sensitive", "no").lower() in _YES
    choices = {
        "action": ("add", "pin", "forbid"),
        "type": TYPES,
        "kind": tuple(TYPE_OF_KIND),
        "case_sensitive": _YES + _NO,
    }
    for name, allowed in choices.items():
        if name in given and given[name].lower() not in map(str.lower, allowed):
            raise TwiteError(f"{name} is {given[name]!r}; use one of {', '.join(allowed)}")
    try:
        row = msgspec.convert(fields, OwnRow, strict=False)
    except msgspec.ValidationError as error:
        raise TwiteError("lat and lon must be numbers, such as 51.5 and -0.12") from error
    if row.qid and not re.fullmatch(QID_PATTERN, row.qid):
        raise TwiteError(f"the qid {row.qid!r} is not like Q42; your own ids go in the id column")
    if (row.lat is None) != (row.lon is None) or not (abs(row.lat or 0) <= 90 and abs(row.lon or 0) <= 180):
        raise TwiteError("lat and lon must both be given, from -90 to 90 and from -180 to 180")
    return row
