"""A text file's format, where its name does not tell."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from twite.reading.columns import roles_named
from twite.reading.delimited import DELIMITERS
from twite.reading.tools import tool_with

_OPENS_JSON = re.compile(r'\s*(?:(?:\[\s*)?\{\s*(?:"|$)|\[\s*\]?\s*$|\["[^"]*"\s*[,\]]|window\.YTD\.)')
_MOST_TITLE_ROWS = 20


def format_of(opening: Sequence[str], *, is_said_to_be_a_table: bool = False) -> str:
    """From its first lines that are not blank: "json", "csv", "tsv" or "text"."""
    if not opening or _OPENS_JSON.match(opening[0]):
        return "json" if opening else "text"
    for place, line in enumerate(opening[:_MOST_TITLE_ROWS]):
        delimiter = max(DELIMITERS, key=line.count)
        if delimiter in line and _is_a_header(line, delimiter, is_first=not place):
            return "tsv" if delimiter == "\t" else "csv"
    # Posts have commas, but hardly ever the same number of tabs.
    tabs = Counter(line.strip().count("\t") for line in opening)
    most = max((lines for count, lines in tabs.items() if count), default=0)
    if most > 1 and 2 * most >= len(opening):
        return "tsv"
    return "csv" if is_said_to_be_a_table or any(_is_a_table(opening, each) for each in ",;") else "text"


def _is_a_table(opening: Sequence[str], delimiter: str) -> bool:
    """Under a header of unusual names, written as no sentence is."""
    if len(opening) < 2 or f"{delimiter} " in opening[0] or opening[0].count(delimiter) < 2:
        return False
    with suppress(csv.Error):
        # The opening may end inside its last row.
        widths = [len(row) for row in csv.reader(opening, delimiter=delimiter)]
        return len(set(widths[: max(len(widths) - 1, 2)])) == 1
    return False


def _is_a_header(line: str, delimiter: str, *, is_first: bool) -> bool:
    """ "Nice, post" is a post."""
    names = [name.strip() for name in line[:20_000].split(delimiter)]
    roles, is_spaced = roles_named(names), f"{delimiter} " in line
    if "text" in roles and (len(roles) > 1 or (is_first and not is_spaced)):
        return True
    return not is_spaced and (len(roles) > 1 or (tool_with(names) is not None and len(names) > 2))
