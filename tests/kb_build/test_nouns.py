import pytest

from twite.kb_build.nouns import (
    category_named,
    category_of_abstract,
    category_of_phrase,
    category_of_qualifier,
)
from twite.kb_build.short_names import short_names


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("American film director", "PER"),
        ("2011 film directed by a politician", "film"),
        ("American singer and actress", "musician"),
        ("association football club in London", "sports team"),
        ("peer-to-peer digital currency", "MISC"),
        ("musical artist", None),
    ],
)
def test_the_head_noun_decides(phrase, expected):
    assert category_of_phrase(phrase) == category_named(expected)


def test_abstracts_and_qualifiers():
    assert category_of_abstract("Foo (pronounced fu) is a small river that drains a city.") == category_named(
        "natural feature"
    )
    assert category_of_abstract("Al Foo (born 3 May 1950) has done much.") == category_named("PER")
    assert category_of_qualifier("Al Foo (basketball)") == category_named("athlete")


@pytest.mark.parametrize(
    ("title", "type_", "kind", "expected"),
    [
        ("Ken Griffey Jr.", "PER", None, {"Griffey"}),
        ("Paris, Texas", "LOC", "city", {"Paris"}),
        ("Fulham F.C.", "ORG", "sports team", {"Fulham"}),
        ("Bay Area Rapid Transit", "ORG", None, {"BART"}),
        ("Butler Bulldogs men's basketball", "ORG", "sports team", {"Butler", "Bulldogs"}),
    ],
)
def test_short_names(title, type_, kind, expected):
    assert {name for name, _ in short_names(title, type_, kind, rank=0)} == expected
