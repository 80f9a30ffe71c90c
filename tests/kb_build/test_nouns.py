import pytest

from twite.kb_build.nouns import (
    category_named,
    category_of_abstract,
    category_of_phrase,
    category_of_qualifier,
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
