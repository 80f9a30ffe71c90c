import json

import numpy as np
import pytest

from tests.report.corpus import post, write
from twite.geo.locating import locate, locate_place
from twite.geo.sphere import kilometres
from twite.kb.gazetteer import towns


def test_distances_go_round_the_globe():
    assert kilometres(np.array([0, 179.5]), np.array([0, -179.5])) == pytest.approx(111.2, abs=0.1)


def test_there_are_378_cities_and_no_borough():
    names = [town.name for town in towns() if town.is_large_us_city]
    assert (len(names), "Brooklyn" in names) == (378, False)


@pytest.mark.parametrize(
    ("point", "country", "state", "city"),
    [
        ((34.044, -118.266), "United States", "California", "Los Angeles"),
        ((44.476, -73.212), "United States", "Vermont", "Albany"),
        ((29.25, -103.25), "United States", "Texas", "Odessa"),
        ((42.300, -83.017), "Canada", None, None),
        ((30.0, -45.0), None, None, None),
    ],
)
def test_points(point, country, state, city):
    found = locate(*point)
    assert (found.country, found.state, found.city and found.city.name) == (country, state, city)


@pytest.mark.parametrize(
    ("place", "country", "state"),
    [
        (("United States", "country", 38.0, -97.0), "United States", None),
        (("New York (state)", "state", 40.71, -74.0), "United States", "New York"),
        (("Georgia (U.S. state)", None, None, None), "United States", "Georgia"),
        (("Georgia (country)", "country", None, None), "Georgia", None),
        (("Ontario", "state", 50.0, -85.0), "Canada", None),
        (("Midwest", "region", 42.0, -90.0), None, None),
    ],
)
def test_an_area_is_no_town(place, country, state):
    found = locate_place(*place)
    assert (found.country, found.state, found.city) == (country, state, None)


def test_geojson(twite, tmp_path):
    write(tmp_path / "a.jsonl")
    assert twite("geo", "places", "a.jsonl", "-o", "a.geojson").returncode == 0
    airport, abroad, state = json.loads((tmp_path / "a.geojson").read_text())["features"]
    assert airport["geometry"]["coordinates"] == [-73.78, 40.64]
    found = [(each["properties"]["state"], each["properties"]["city"]) for each in (airport, abroad, state)]
    assert found == [("New York", "New York City"), (None, None), ("Texas", None)]


def test_bad_coordinates_name_their_row(twite, tmp_path):
    swapped = post("2", "Tijuana")
    swapped["mentions"][0] |= {"lat": -117.04, "lon": 32.51}
    write(tmp_path / "a.jsonl", [post("1", "JFK"), swapped])
    assert (
        "row 2, the mention 'Tijuana': lat -117.04 and lon 32.51 look swapped"
        in twite("geo", "places", "a.jsonl").stderr
    )
