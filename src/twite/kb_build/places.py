"""Where each place of a KB lies: its coordinates, and its parent, which is its region or else its country."""

import re
from collections.abc import Iterator
from functools import cache

import duckdb
import numpy as np
import pyarrow as pa
from scipy.spatial import KDTree

from twite.base.arrays import Array, Floats, Ints
from twite.kb.gazetteer import Town, towns
from twite.kb.kinds import KIND_NUMBERS, TYPE_NUMBERS
from twite.kb.layout import NO_ENTITY, Flag
from twite.kb_build.areas import areas, areas_named, country_of
from twite.kb_build.coordinates import TownFinder, lies_in
from twite.kb_build.files import batches

_CITY, _COUNTRY, _STATE = (KIND_NUMBERS[kind] for kind in ("city", "country", "state"))
# One point does not tell where a river or a continent lies.
_SPREAD_OUT = [KIND_NUMBERS[kind] for kind in ("region", "natural feature", "street")]
_NEAREST_TOWNS = 8
_FARTHEST_TOWN = 100 / 6371  # in radians
_WHEREABOUTS = re.compile(r"(?<!north )(?<!south )(?<!east )(?<!west )(?<!coast )\b(?:in|of) [^;]*")
_CITY_NAME = re.compile(r"in (?:[a-z]+ )?([A-Z]\w+(?: [A-Z]\w+)*)\.?$")
_PLACES = """
    select number, coalesce(title, ''),
           concat_ws('; ', description, core_description, split(abstract, '. ')[1])
    from entities where number in (select number from places) order by number
"""


def locate_places(database: duckdb.DuckDBPyConnection, records: Array, english: bool) -> None:
    """Fill in missing coordinates, set parents, and add to `related` each city's region and country."""
    numbers = _area_numbers(database, english)
    is_area = np.zeros(len(records), bool)
    is_area[list(numbers.values())] = True
    is_place = (records["type"] == TYPE_NUMBERS["LOC"]) & (records["kind"] != _COUNTRY)
    parents = np.full(len(records), NO_ENTITY, np.int32)
    for number, code in _area_codes(database, records, np.flatnonzero(is_place)):
        country = numbers.get(country_of(code), NO_ENTITY)
        parents[number] = country if records["kind"][number] == _STATE else numbers.get(code, country)
    for code, number in numbers.items():
        parents[number] = numbers.get(country_of(code), NO_ENTITY)
        if np.isnan(records["lat"][number]):
            records["lat"][number], records["lon"][number] = areas()[code].lat, areas()[code].lon
    parents[parents == np.arange(len(records))] = NO_ENTITY
    # "Chelsea, London" keeps London, through which it reaches England.
    qualifier = records["parent"]
    keeps = (qualifier != NO_ENTITY) & is_place[qualifier] & ~is_area[qualifier] & ~is_area
    keeps &= (parents == NO_ENTITY) | (parents == parents[qualifier])
    records["parent"] = np.where((is_place | is_area) & ~keeps, parents, qualifier)
    linked = np.flatnonzero(((records["kind"] == _CITY) | is_area) & (parents != NO_ENTITY))
    for outer in (parents[linked], parents[parents[linked]]):
        pairs = pa.table({"number": linked, "other": outer}).filter(outer != NO_ENTITY)
        database.from_arrow(pairs).insert_into("related")


def _area_numbers(database: duckdb.DuckDBPyConnection, english: bool) -> dict[str, int]:
    rows = [{"code": code, "title": area.title, "qid": area.qid} for code, area in areas().items()]
    database.register("areas", pa.Table.from_pylist(rows))
    query = f"""
        select code, first(number order by doubt, number) from (
            select code, number, 1 as doubt from areas join entities using (title) where $english
            union all select code, number, 2 from areas
                join listed_names on name = title and flags = {Flag.REDIRECT}
            union all select code, number, 3 from areas join entities using (qid)
        ) group by code order by code
    """
    return dict(database.execute(query, {"english": english}).fetchall())


def _area_codes(
    database: duckdb.DuckDBPyConnection, records: Array, places: Ints
) -> Iterator[tuple[int, str]]:
    """The narrowest area of each place that can be told. Cities in the gazetteer get coordinates."""
    database.from_arrow(pa.table({"number": places})).create("places")
    for batch in batches(database, _PLACES):
        rows = records[batch["number"].to_numpy()]
        is_point = ~np.isnan(rows["lat"]) & ~np.isin(rows["kind"], _SPREAD_OUT)
        nearest = iter(_nearest_towns(rows[is_point]))
        columns = (column.to_pylist() for column in batch.columns)
        for number, title, text, has_point, kind in zip(*columns, is_point, rows["kind"], strict=True):
            near = next(nearest) if has_point else []
            if kind == _CITY and not has_point and (town := _town_finder().find(title, text)):
                records["lat"][number], records["lon"][number], near = town.lat, town.lon, [town]
            if code := _area_of(title, text, near):
                yield number, code


def _area_of(title: str, description: str, near: list[Town]) -> str | None:
    if len({town.area for town in near}) == 1 and len(near) == _NEAREST_TOWNS and "," not in title:
        return near[0].area
    name, _, qualifier = title.replace(" (", ", ").partition(", ")
    whereabouts = _WHEREABOUTS.search(description.replace(name, ""))
    qualifying = areas_named(qualifier)
    named = qualifying or areas_named(whereabouts[0] if whereabouts else "")
    # The nearest town may be over a border.
    if agreeing := [town for town in near if lies_in(town, named)]:
        return agreeing[0].area
    if near and len(qualifying) != 1:
        return near[0].area
    if not named and whereabouts and (city := _CITY_NAME.match(whereabouts[0])):
        town = _town_finder().find(city[1], "")
        return town.area if town else None
    candidates = named if len(named) == 1 else set(map(country_of, named))
    return next(iter(candidates)) if len(candidates) == 1 else None


def _nearest_towns(places: Array) -> list[list[Town]]:
    if not len(places):
        return []
    points, known = _on_a_sphere(places["lat"], places["lon"]), towns()
    _, found = _town_tree().query(points, _NEAREST_TOWNS, distance_upper_bound=_FARTHEST_TOWN)
    return [[known[index] for index in row if index < len(known)] for row in found.tolist()]


def _on_a_sphere(lat: Floats, lon: Floats) -> Floats:
    lat, lon = np.radians(lat), np.radians(lon)
    return np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


@cache
def _town_tree() -> KDTree:
    return KDTree(_on_a_sphere(*np.array([(town.lat, town.lon) for town in towns()]).T))


_town_finder = cache(TownFinder)
