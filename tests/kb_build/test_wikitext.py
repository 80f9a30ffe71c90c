import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from twite.kb_build.dumps import templates
from twite.kb_build.dumps.article import PAGES, Site, parse_page

SITE = Site("en", True, frozenset({"file", "category"}))
MARKS = [
    "[[", "]]", "{{", "}}", "\n{|", "\n|}", "|", "<!--", "-->", "<nowiki>", "</nowiki>", "<ref ", "<ref>",
    "</ref>", "'''", "\n*", "\n==", "[http://", "{{coord|", "{{Infobox ", "(", " ", "&#", "a", "9",
]  # fmt: skip


def parse(wikitext):
    return parse_page(SITE, 1, "Page", None, wikitext)


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("[[bus]]es, [[a_b#c|D ''e'']]", [("Bus", "buses"), ("A b", "D e")]),
        ("[[bus]]<nowiki/>es [[:AT&amp;T]]", [("Bus", "bus"), ("AT&T", "AT&T")]),
        ("[[File:x.png|thumb|near [[Rome]]]]", [("Rome", "Rome")]),
        ("<pre>[[a]]</pre><math>[[b]]</math><nowiki>[[c]] <!-- [[d]]", [("C", "c")]),
        ("[[Rome|{{lang|it|Roma}}]]", [("Rome", "")]),
    ],
)
def test_links(wikitext, expected):
    row = parse(wikitext)
    assert list(zip(row["targets"], row["anchors"], strict=True)) == expected


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("{{Coord|-33.9|151.2|type:city|display=inline,title}}", (-33.9, 151.2)),
        ("{{coord|33|54|0|S|151|12|0|E|display=t}}", (-33.9, 151.2)),
        ("born at {{coord|1|2}}", None),
        ("{{coord|1|2|globe:moon|display=title}}", None),
        ("{{coord|91|2|display=title}}", None),
    ],
)
def test_coordinates(wikitext, expected):
    assert templates.coordinates(wikitext) == pytest.approx(expected)


@given(st.lists(st.sampled_from(MARKS), max_size=40).map("".join) | st.text())
def test_any_markup_gives_a_row(wikitext):
    row = parse(wikitext)
    assert pa.Table.from_pylist([row], PAGES).num_rows == 1
    assert len(row["targets"]) == len(row["anchors"])


@given(st.lists(st.sampled_from([mark for mark in MARKS if mark != "<!--"]), max_size=20).map("".join))
def test_a_link_survives_any_markup_after_it(wikitext):
    assert parse("[[Rome|the city]] " + wikitext)["anchors"][0] == "the city"


@pytest.mark.parametrize("mark", MARKS)
def test_enormous_unbalanced_markup_ends(mark):
    assert parse("[[Rome]] " + mark * (400_000 // len(mark)))["targets"] == ["Rome"]


def test_templates_that_only_look_like_disambiguation():
    assert templates.is_disambiguation("{{Place name disambiguation|geo}}")
    assert not templates.is_disambiguation("{{Italic disambiguation}} {{disambiguation needed|date=May}}")
