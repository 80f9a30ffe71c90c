"""The world's towns of 1,000 people or more, from GeoNames."""

from functools import cache
from typing import NamedTuple

import pyarrow.parquet as pq

from twite.base import packaged

UNITED_STATES = "United States"
_STEPS_A_DEGREE = 1000


class Town(NamedTuple):
    name: str
    state: str | None  # only in the United States
    country: str
    lat: float
    lon: float
    population: int
    is_large_us_city: bool
    other_names: list[str]
    area: str  # GeoNames' codes of its country and first-level region: "GB.SCT"


@cache
def towns() -> list[Town]:
    columns = pq.ParquetFile(packaged.GAZETTEER).read().to_pydict()
    for name in ("lat", "lon"):
        columns[name] = [steps / _STEPS_A_DEGREE for steps in columns[name]]
    return list(map(Town, *(columns[name] for name in Town._fields)))
