"""Coordinates from the gazetteer, for the cities that the tables give none."""

import re
from collections import defaultdict

import duckdb
import numpy as np
import pyarrow as pa

from twite.base.arrays import Array
from twite.kb.gazetteer import UNITED_STATES, Town, towns
from twite.kb.kinds import KIND_NUMBERS
from twite.text.folding import fold

_QUALIFIED = re.compile(r"(.*?)(?:(?:, | \()(.*))?")
_OTHER_REGION_NAMES = {
    "United Kingdom": ("England", "Scotland", "Wales", "Northern Ireland", "UK"),
    "Czechia": ("Czech Republic",),
    "District of Columbia": ("D.C.",),
}
# A bare title goes to a city this large, if it is this many times the size of any namesake.
_DOMINANT_SIZE, _DOMINANT_RATIO = 100_000, 10
_WORLD_KNOWN_SIZE = 500_000


class TownFinder:
    def __init__(self) -> None:
        self._by_name: dict[str, list[Town]] = defaultdict(list)
        self._by_other_name: dict[str, list[Town]] = defaultdict(list)
        for town in sorted(towns(), key=lambda town: -town.population):
            self._by_name[fold(town.name)].append(town)
            for key in {fold(name) for name in town.other_names}:
                self._by_other_name[key].append(town)
        self._states = {town.state for town in towns() if town.state}
        self._regions = {name: name for name in self._states | {town.country for town in towns()}}
        self._regions |= {other: name for name, others in _OTHER_REGION_NAMES.items() for other in others}
        longest_first = sorted(self._regions, key=len, reverse=True)
        self._region_name = re.compile(rf"\b(?<!South )(?:{'|'.join(map(re.escape, longest_first))})(?!\w)")

    def find(self, title: str, description: str) -> Town | None:
        """The one town that has this name and lies where the title or the description says."""
        parts = _QUALIFIED.fullmatch(title)
        if parts is None:
            return None
        name, qualifier = parts[1], parts[2] or ""
        regions = self._regions_in(qualifier) or self._regions_in(description.replace(name, ""))
        if regions & self._states:
            regions.discard(UNITED_STATES)
        for index in (self._by_name, self._by_other_name):
            found = [
                town
                for town in index.get(fold(name), ())
                if not regions or {town.state, town.country} & regions
            ]
            if found:
                return _unambiguous(found, qualifier, regions) if regions or index is self._by_name else None
        return None

    def _regions_in(self, text: str) -> set[str]:
        return {self._regions[name] for name in self._region_name.findall(text)}


def _unambiguous(found: list[Town], qualifier: str, regions: set[str]) -> Town | None:
    first = found[0]
    dominates = first.population >= max(
        [_DOMINANT_SIZE if regions else _WORLD_KNOWN_SIZE]
        + [_DOMINANT_RATIO * town.population for town in found[1:]]
    )
    if not qualifier:
        return first if dominates or (regions and len(found) == 1) else None
    # A county or province is there to tell namesakes apart, and the gazetteer may list only the other one.
    is_precise = qualifier.rstrip(")") in (first.state, first.country, "D.C.", "city")
    return first if is_precise and regions and len(found) == 1 else None


def add_coordinates(database: duckdb.DuckDBPyConnection, records: Array) -> None:
    lacking = np.flatnonzero((records["kind"] == KIND_NUMBERS["city"]) & np.isnan(records["lat"]))
    if not len(lacking):
        return
    finder = TownFinder()
    database.register("lacking", pa.table({"number": lacking}))
    query = """select number, title, concat_ws(' ', description, core_description, split(abstract, '. ')[1])
               from entities join lacking using (number) where title is not null"""
    for number, title, description in database.sql(query).fetchall():
        if town := finder.find(title, description):
            records["lat"][number], records["lon"][number] = town.lat, town.lon
    database.unregister("lacking")
