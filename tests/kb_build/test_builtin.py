import numpy as np
import pytest

from tests.kb_build.test_places import parents
from twite.base import packaged
from twite.kb.kinds import KIND_NUMBERS, TYPE_OF_KIND
from twite.kb_build.lists import read_rows
from twite.records import TYPES


def test_it_is_large_and_has_each_title_and_qid_once(builtin_kb):
    titles = [
        title for number in range(len(builtin_kb.entities)) if (title := builtin_kb.text("title", number))
    ]
    qids = builtin_kb.entities["qid"][builtin_kb.entities["qid"] > 0]
    assert len(set(titles)) == len(titles) > 60_000
    assert len(np.unique(qids)) == len(qids)


def test_every_country_region_city_and_airport_has_coordinates(builtin_kb):
    kinds = [KIND_NUMBERS[kind] for kind in ("country", "state", "city", "airport")]
    lacking = np.isin(builtin_kb.entities["kind"], kinds) & np.isnan(builtin_kb.entities["lat"])
    assert [builtin_kb.text("title", number) for number in np.flatnonzero(lacking).tolist()] == []


@pytest.mark.parametrize(
    ("title", "lat", "expected"),
    [
        ("Perth, Scotland", 56.4, ["Scotland", "United Kingdom"]),
        ("London, Ontario", 43.0, ["Ontario", "Canada"]),
        ("Kansas City, Kansas", 39.1, ["Kansas", "United States"]),
        ("Salvador, Bahia", -13.0, ["Bahia", "Brazil"]),
        ("Heathrow Airport", 51.5, ["England", "United Kingdom"]),
        ("O'Hare International Airport", 42.0, ["Illinois", "United States"]),
    ],
)
def test_where_places_lie(builtin_kb, title, lat, expected):
    assert builtin_kb.entity(builtin_kb.by_title(title)).lat == pytest.approx(lat, abs=0.1)
    assert parents(builtin_kb, title) == expected


def test_a_former_title_leads_to_its_entity(builtin_kb):
    for row in read_rows(packaged.BUILTIN_SOURCES / "redirects.csv"):
        assert builtin_kb.by_title(row["title"]) == builtin_kb.by_title(row["target"]) is not None, row


def test_every_written_row_has_a_known_kind_and_fame():
    for path in (packaged.DATA / "written").rglob("*.csv"):
        for row in read_rows(path):
            assert row["kind"] in (*TYPE_OF_KIND, *TYPES), (path, row)
            assert int(row["fame"]) in range(1, 6), (path, row)
