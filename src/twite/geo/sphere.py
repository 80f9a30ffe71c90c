"""Great-circle distances. Points are rows of latitude and longitude, in degrees."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from twite.base.arrays import Floats, Ints

_EARTH_RADIUS_KM = 6371.0088


def points_of(places: Iterable[Any]) -> Floats:
    """Of anything with a `lat` and a `lon`."""
    return np.array([(place.lat, place.lon) for place in places]).reshape(-1, 2)


def kilometres(points: Floats, others: Floats) -> Floats:
    return _arc(np.linalg.norm(_in_space(points) - _in_space(others), axis=-1))


class NearestPoint:
    def __init__(self, points: Floats) -> None:
        # The nearest point through the Earth is the nearest over it too.
        self._tree = KDTree(_in_space(points))

    def __call__(self, points: Floats) -> tuple[Ints, Floats]:
        """For each point, the index of the nearest, and how far it is in km."""
        chords, nearest = self._tree.query(_in_space(points))
        return nearest, _arc(chords)


def _in_space(points: Floats) -> Floats:
    lat, lon = np.radians(points[..., 0]), np.radians(points[..., 1])
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=-1)


def _arc(chords: Floats) -> Floats:
    arcs: Floats = 2 * _EARTH_RADIUS_KM * np.arcsin(np.minimum(chords / 2, 1))
    return arcs
