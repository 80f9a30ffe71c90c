import csv

import pytest

from tests.report.corpus import marked

ANN = ("Alt", "Ann Alt")


def posts_with_misses(misses):
    linked = [
        marked(f"{side}{n}", f"Alt says {side} {n}", ANN, side=side) for side in "ab" for n in range(30)
    ]
    return linked + [marked(n, text, side="b") for n, text in enumerate(misses)]


def test_misses_that_differ_by_group_are_flagged(table):
    posts = posts_with_misses(f"go alt {n}" for n in range(20))
    posts.append(marked("u", "Alt again, Alt", ("Alt", None), side="b"))
    columns = ("side", "posts", "missed_posts", "unlinked", "undetected", "differs", "spellings")
    assert table(*columns, posts=posts, by="side", audit=True) == [
        ("a", 30, 0, 0, 0, True, None),
        ("b", 30, 21, 1, 21, True, "alt: 20; Alt: 2"),
    ]
    table(posts=posts, by="side")
    assert "more often in some groups than in others: Ann Alt (see --audit)." in table.remarks


@pytest.mark.parametrize("misses", [["go alt", "alt out"], ["RT @fan: go alt"] * 40])
def test_chance_and_retweets_are_no_difference(table, misses):
    assert table("differs", posts=posts_with_misses(misses), by="side", audit=True) == [(False,), (False,)]


@pytest.mark.parametrize(
    ("spelling", "text", "count"),
    [
        ("Alt", "alt ALT, #Alt (Alt's)", 4),
        ("Alt", "Alto salt @alt https://x.org/alt r/alt Altø éalt", 0),
        ("Ann Alt", "😀 #AnnAlt and ann alt", 2),
        ("Zed", "as in the title, Ann Alt", 1),
        ("US", "tell us about the US", 1),
        ("Beyoncé", "BEYONCÉ! Beyoncés", 1),
        ("Путин", "путин Путина", 1),
        ("İzmir", "İzmir", 1),
        ("C++ (x)", "c++ (x) [", 1),
        ("O'Alt", "o’alt", 1),
    ],
)
def test_what_counts_as_an_occurrence(table, spelling, text, count):
    posts = [marked(1, f"é😀 {spelling} here", (spelling, "Ann Alt (writer)")), marked(2, text)]
    assert table("undetected", "example", posts=posts, audit=True) == [(count, text if count else None)]


def test_a_post_with_very_many_mentions(table):
    part = "Alt e\u0301👍🏽 alt "
    spans = [{"start": len(part) * n, "text": "Alt", "title": "Ann Alt"} for n in range(300)]
    posts = [{"id": "1", "text": part * 300, "mentions": spans}]
    assert table("spellings", posts=posts, audit=True) == [("alt: 300",)]


def test_a_spelling_inside_another_link_is_no_miss(table):
    posts = [*posts_with_misses([]), marked("t", "Alt Tower", ("Alt Tower", "Alt Tower"))]
    assert table("title", "missed_posts", posts=posts, audit=True) == [("Ann Alt", 0), ("Alt Tower", 0)]


def test_suggestions_count_what_the_tagger_never_found(report, tmp_path):
    posts = [*posts_with_misses(["go alt", "zork, zork", "ann alt"]), marked("z", "Zork", ("Zork", None))]
    report("--suggest-entities", "mine.csv", posts=posts)
    with (tmp_path / "mine.csv").open(encoding="utf-8-sig") as file:
        rows = [(row["aliases"], row["mentions"], row["undetected"]) for row in csv.DictReader(file)]
    assert rows == [("Alt", "60", "1"), ("Zork", "1", "2"), ("Ann Alt", "0", "1")]
