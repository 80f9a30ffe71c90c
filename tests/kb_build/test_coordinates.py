import pytest

from twite.kb_build.coordinates import TownFinder


@pytest.fixture(scope="module")
def finder():
    return TownFinder()


@pytest.mark.parametrize(
    ("title", "description", "region"),
    [
        ("Paris, Texas", "", "Texas"),
        ("Paris", "capital of France", "France"),
        ("Zurich", "largest city in Switzerland", "Switzerland"),
        ("Washington, D.C.", "capital of the United States", "District of Columbia"),
        ("Springfield", "city in the United States", None),
        ("Antioch", "", None),
        ("Springfield, Dane County, Wisconsin", "", None),
    ],
)
def test_only_an_unambiguous_town_is_found(finder, title, description, region):
    town = finder.find(title, description)
    assert (town and (town.state or town.country)) == region


def test_the_built_in_kb_has_them(builtin_kb):
    assert builtin_kb.entity(builtin_kb.by_title("Washington, D.C.")).lon == pytest.approx(-77.0, abs=0.1)
