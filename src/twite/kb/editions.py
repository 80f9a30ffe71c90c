"""The titles of an event's editions: "2022 FIFA World Cup", "UEFA Euro 2024", "Super Bowl LX"."""

import re
from functools import lru_cache
from typing import NamedTuple

_EDITION = re.compile(r"(?:(\d{4})(–\d+)? |\d+(?:st|nd|rd|th) )(.+)|(.+) (?:(\d{4})|[IVXL]+)")


class Edition(NamedTuple):
    series: str
    year: str | None
    ends_next_year: bool


@lru_cache(20_000)
def edition_of(title: str) -> Edition | None:
    found = _EDITION.fullmatch(title)
    return Edition(found[3] or found[4], found[1] or found[5], bool(found[2])) if found else None


def with_year(name: str, year: str | None) -> list[str]:
    return [name, f"{name} {year}", f"{year} {name}", f"{name} {year[2:]}"] if year else [name]
