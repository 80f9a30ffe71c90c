"""The places that a linked corpus mentions, each with its nearest city and its state."""

from collections.abc import Sequence
from typing import IO, NamedTuple

import msgspec

from twite.errors import TwiteError
from twite.geo.locating import AREAS, coordinate_fault, locate_place
from twite.reading.linked import LinkedCorpus


class Place(NamedTuple):
    entity: str
    name: str
    qid: str | None
    kind: str | None
    mentions: int
    posts: int
    lat: float
    lon: float
    is_area: bool
    country: str | None
    state: str | None
    city: str | None
    city_state: str | None
    city_km: float | None
    url: str | None


def mentioned_places(corpus: LinkedCorpus, mentions: str = "all_mentions") -> tuple[list[Place], list[str]]:
    """The places among these `mentions`, commonest first, and the names of those with no position."""
    rows = corpus.rows(
        f"""
        with places as (
            select entity, min(title) as title, min(qid) as qid, min(kind) as kind, min(url) as url,
                   list(distinct (lat, lon)) as points
            from all_mentions where type = 'LOC' or (type is null and lat not null) group by all
        ), counted as (
            select entity, count(*) as mentions, count(distinct post) as posts from {mentions} group by all
        )
        select entity, title, qid, kind, url, points, mentions, posts from places join counted using (entity)
        order by posts desc, mentions desc, entity
        """
    )
    places, unplaced = [], []
    for entity, title, qid, kind, url, points, *counts in rows:
        known = sorted((point for point in points if point != (None, None)), key=str)
        for point in known:
            _check(corpus, entity, *point)
        found = locate_place(title, kind, *(known[0] if known else (None, None)))
        if found is None:
            unplaced.append(title or entity)
            continue
        city = (found.city.name, found.city.state) if found.city else (None, None)
        is_area = kind in AREAS or (found.state is not None and found.city is None)
        where = (found.lat, found.lon, is_area, found.country, found.state, *city, found.city_km)
        places.append(Place._make((entity, title or entity, qid, kind, *counts, *where, url)))
    return places, unplaced


def _check(corpus: LinkedCorpus, entity: str, lat: float | None, lon: float | None) -> None:
    if fault := coordinate_fault(lat, lon):
        query = """select min(post) + 1, min(text) from all_mentions
                   where entity = ? and lat is not distinct from ? and lon is not distinct from ?"""
        ((row, text),) = corpus.rows(query, [entity, lat, lon])
        raise TwiteError(f"row {row}, the mention {text!r}: {fault}")


def write_geojson(file: IO[bytes], places: Sequence[Place]) -> None:
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": [place.lon, place.lat]},
            "properties": place._asdict() | {"title": place.name},
        }
        for place in places
    ]
    file.write(msgspec.json.encode({"type": "FeatureCollection", "features": features}) + b"\n")
