"""The country, state and nearest large city of a point or of a linked place."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from twite.geo.outlines import outlines, state_around
from twite.geo.sphere import NearestPoint, points_of
from twite.kb.gazetteer import UNITED_STATES, Town, towns

# Farther than this from any town is the open sea.
_INHABITED_KM = 200
# This far from any town, the nearest may be over a border, and even a coarse outline is the better guide.
_REMOTE_KM = 25
AREAS = ("country", "state", "region")
_QUALIFIER = re.compile(r" \((?:U\.S\. state|state|country)\)$")
_OUTLINE_NAMES = {
    "Czech Republic": "Czechia",
    "Republic of Ireland": "Ireland",
    "Democratic Republic of the Congo": "Dem. Rep. Congo",
    "Dominican Republic": "Dominican Rep.",
    "Bosnia and Herzegovina": "Bosnia and Herz.",
    "South Sudan": "S. Sudan",
    "Ivory Coast": "Côte d'Ivoire",
}


class Whereabouts(NamedTuple):
    """`state` and `city` are only for the United States. The nearest city may lie in another state."""

    lat: float
    lon: float
    country: str | None = None
    state: str | None = None
    city: Town | None = None
    city_km: float | None = None


class _Atlas(NamedTuple):
    cities: list[Town]
    nearest_city: NearestPoint
    nearest_town: NearestPoint


@cache
def _atlas() -> _Atlas:
    cities = sorted((town for town in towns() if town.is_large_us_city), key=lambda town: -town.population)
    return _Atlas(cities, NearestPoint(points_of(cities)), NearestPoint(points_of(towns())))


def coordinate_fault(lat: float | None, lon: float | None) -> str | None:
    if lat is None or lon is None:
        return f"the {'latitude' if lat is None else 'longitude'} is missing"
    if abs(lat) <= 90 and abs(lon) <= 180:
        return None
    if abs(lon) <= 90 and abs(lat) <= 180:
        return f"lat {lat} and lon {lon} look swapped"
    return f"lat {lat} and lon {lon} are out of range, which is -90 to 90 and -180 to 180"


@lru_cache(100_000)
def locate(lat: float, lon: float) -> Whereabouts:
    """A point takes the country and state of its nearest town, of any size."""
    atlas, point = _atlas(), np.array([lat, lon])
    nearest, distance = atlas.nearest_town(point)
    town = towns()[int(nearest)]
    if distance > _INHABITED_KM:
        return Whereabouts(lat, lon)
    state = (distance > _REMOTE_KM and state_around(lat, lon)) or town.state
    if state is None:
        return Whereabouts(lat, lon, town.country)
    nearest, distance = atlas.nearest_city(point)
    return Whereabouts(lat, lon, UNITED_STATES, state, atlas.cities[int(nearest)], round(float(distance), 1))


def locate_place(
    title: str | None, kind: str | None, lat: float | None, lon: float | None
) -> Whereabouts | None:
    """An area is not a point, so it gets no city. `None` for a place whose position is unknown."""
    name = _QUALIFIER.sub("", title or "")
    if kind in (None, *AREAS) or name != title:
        is_state = name in outlines().states and not (title or "").endswith("(country)")
        is_state &= not (name == "Georgia" == title and (kind == "country" or (lon or 0) > 0))
        named = outlines().states if is_state else outlines().countries
        if outline := named.get(_OUTLINE_NAMES.get(name, name)):
            lat, lon = (outline.lat, outline.lon) if lat is None or lon is None else (lat, lon)
            return Whereabouts(lat, lon, UNITED_STATES, name) if is_state else Whereabouts(lat, lon, name)
    if lat is None or lon is None:
        return None
    if kind == "country":
        return Whereabouts(lat, lon, name or None)
    if kind == "state":
        return Whereabouts(lat, lon, locate(lat, lon).country)
    return Whereabouts(lat, lon) if kind == "region" else locate(lat, lon)
