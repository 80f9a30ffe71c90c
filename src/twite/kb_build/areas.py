"""Countries and first-level regions, by GeoNames' codes ("GB", "GB.SCT"), and where a text names them."""

import re
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from twite.kb_build.lists import AREAS, items, read_rows

_QUALIFIER = re.compile(r"(?:, | \().*")
_WORD = re.compile(r"[\w'’-]+(?:\.\w\.)*")
_LONGEST_NAME = 5
_OTHER_NAMES = {
    "US": ("US", "U.S.", "USA"),
    "GB": ("UK",),
    "IE": ("Ireland",),
    "AE": ("UAE",),
    "US.DC": ("D.C.", "District of Columbia"),
}


class Area(NamedTuple):
    title: str
    qid: str | None
    lat: float
    lon: float


@cache
def areas() -> dict[str, Area]:
    return {
        row["code"]: Area(row["title"], row["qid"] or None, float(row["lat"]), float(row["lon"]))
        for row in read_rows(AREAS)
    }


def country_of(code: str) -> str:
    return code.partition(".")[0]


@cache
def _codes_by_name() -> dict[tuple[str, ...], set[str]]:
    codes = defaultdict(set)
    for row in read_rows(AREAS):
        # Regions called "Central" or "Northern" need their full name.
        short = [
            name for name in items(row, "other_aliases") if not name.isupper() and not _is_direction(name)
        ]
        names = [_QUALIFIER.sub("", row["title"]), *items(row, "main_aliases"), *short]
        for name in (*names, *_OTHER_NAMES.get(row["code"], ())):
            codes[tuple(_WORD.findall(name.removeprefix("The ")))].add(row["code"])
    return dict(codes)


def _is_direction(name: str) -> bool:
    return bool(re.fullmatch(r"(?i)(?:north|south|east|west|ern|centr(?:e|al)|upper|lower|far|[ -])+", name))


def areas_named(text: str) -> set[str]:
    """The narrowest areas that a text may name: Bavaria for "Bavaria, Germany", and both Georgias."""
    words, codes, at = _WORD.findall(text), _codes_by_name(), 0
    found: list[set[str]] = []
    while at < len(words):
        size = 1
        if words[at][0].isupper():
            sizes = range(min(_LONGEST_NAME, len(words) - at), 0, -1)
            size = next((size for size in sizes if tuple(words[at : at + size]) in codes), 1)
            found.append(codes.get(tuple(words[at : at + size]), set()))
        at += size
    named = set().union(*found)
    countries = {code for each in found for code in each if len(each) == 1 and "." not in code}
    if countries:
        named = {code for code in named if country_of(code) in countries}
    return named - {country_of(code) for code in named if "." in code}
