"""The outlines of countries and of US states, coarse enough for a small map."""

from functools import cache

import msgspec

from twite.base import packaged


class Outline(msgspec.Struct):
    """`lat` and `lon` are the middle of its largest part. A ring's points have the longitude first."""

    lat: float
    lon: float
    rings: list[list[tuple[float, float]]]


class Outlines(msgspec.Struct):
    countries: dict[str, Outline]
    states: dict[str, Outline]


@cache
def outlines() -> Outlines:
    return msgspec.json.decode(packaged.OUTLINES.read_bytes(), type=Outlines)


def state_around(lat: float, lon: float) -> str | None:
    from matplotlib.path import Path

    rings = ((name, ring) for name, state in outlines().states.items() for ring in state.rings)
    return next((name for name, ring in rings if Path(ring).contains_point((lon, lat))), None)
