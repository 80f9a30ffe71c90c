import pytest

from twite.kb_build.nouns import (
    category_named,
    category_of_abstract,
    category_of_description,
    category_of_phrase,
    category_of_qualifier,
    kinds_of_description,
)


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
    ("description", "expected"),
    [
        ("President of Ireland from 2011 to 2025", "politician"),
        ("American actor (born 1970)", "actor"),
        ("Welsh luthier (1901–1980)", "PER"),
        ("Brazilian model (born 1990)", "PER"),
        ("American television series (1989–2020)", "tv show"),
        ("Japanese judoka", "athlete"),
        ("Capital and largest city of Peru", "city"),
        ("U.S. state", "state"),
        ("Midwestern state containing Omaha", "state"),
        ("Census-designated place in Ohio, United States", "city"),
        ("1999 studio album by a rock band", "album"),
        ("Association football match", "sports event"),
        ("Submarine of the Royal Navy", "product"),
        ("Species of moth", "concept"),
        ("Doctrine of a president, emperor or king", None),
    ],
)
def test_short_descriptions(description, expected):
    assert category_of_description(description) == category_named(expected)


def test_a_person_has_a_kind_for_each_role():
    assert kinds_of_description("actor, bodybuilder and former governor", "PER") == [
        "actor",
        "athlete",
        "politician",
    ]
    assert kinds_of_description("singer, Queen of Soul", "PER") == ["musician"]
