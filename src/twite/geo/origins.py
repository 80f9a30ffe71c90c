"""Where posts were sent from, by the coordinates in their file."""

import re
from typing import NamedTuple

from twite.errors import TwiteError
from twite.geo.locating import Whereabouts, coordinate_fault, locate
from twite.records import Post

_LAT_NAMES = ("lat", "latitude", "geo.coordinates.0", "coordinates.latitude")
_LON_NAMES = ("lon", "longitude", "lng", "long", "geo.coordinates.1", "coordinates.longitude")
_DEGREES = re.compile(r"([-+]?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)°? ?([NSEW]?)")


class OriginColumns(NamedTuple):
    """`None` stands for any of the usual names."""

    lat: str | None = None
    lon: str | None = None
    skip_missing: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        return (*([self.lat] if self.lat else _LAT_NAMES), *([self.lon] if self.lon else _LON_NAMES))

    def origin_of(self, post: Post) -> Whereabouts | None:
        lat = _degrees(post, (self.lat,) if self.lat else _LAT_NAMES)
        lon = _degrees(post, (self.lon,) if self.lon else _LON_NAMES)
        if lat is None and lon is None:
            if self.skip_missing:
                return None
            raise TwiteError(
                "the coordinates are missing. Name their columns with --lat-column and --lon-column, "
                "link with --keep lat,lon, or pass --skip-missing"
            )
        if (fault := coordinate_fault(lat, lon)) or lat is None or lon is None:
            raise TwiteError(f"{fault}{'; see --lat-column and --lon-column' * (None in (lat, lon))}")
        origin = locate(lat, lon)
        if origin.country is None and abs(lon) <= 90 and locate(lon, lat).state:
            raise TwiteError(f"lat {lat} and lon {lon} look swapped")
        return origin


def _degrees(post: Post, names: tuple[str, ...]) -> float | None:
    value = next((post.kept[name] for name in names if post.kept.get(name) not in (None, "")), None)
    written = str(value).strip().replace(",", ".").replace("−", "-").upper()
    if written in ("NONE", "NAN", "NA", "N/A", "NULL", ""):
        return None
    if not (found := _DEGREES.fullmatch(written)):
        raise TwiteError(f"{value!r} is not a number of degrees, such as -73.95")
    return -abs(float(found[1])) if found[2] in ("S", "W") else float(found[1])
