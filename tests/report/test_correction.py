import random
from pathlib import Path

import pytest

from tests.report.corpus import marked, write
from twite import TwiteError
from twite.labelling.journal import MarkedName, Review
from twite.labelling.sample import choose_posts
from twite.labelling.session import open_labelling
from twite.records import Post

RELEASED = Path(__file__).parents[1] / "released" / "version_1"
COLUMNS = ("share", "share_corrected", "share_low", "share_high")


def example(number, truly=False):
    """Half of the posts name Ann. The linker finds her in all of the press's, and in half of the fans'."""
    side, has_ann = "fans" if number % 2 else "press", number % 4 < 2
    is_found = has_ann and (truly or side == "press" or number % 8 < 4)
    text = f"{'Ann' if has_ann else 'nobody'} in post {number}"
    return marked(number, text, *[("Ann", "Ann Alt")] * is_found, side=side)


POSTS = [example(number) for number in range(800)]
GOLD = [example(number, truly=True) for start in range(0, 800, 40) for number in range(start, start + 8)]


@pytest.fixture
def corrected(table, tmp_path):
    def corrected(*columns, posts=POSTS, gold=GOLD, **options):
        return table(*columns, posts=posts, gold=write(tmp_path / "gold.jsonl", gold), **options)

    return corrected


def test_misses_that_differ_by_group_are_corrected(corrected, table):
    fans, press = corrected(*COLUMNS, "group_labelled", by="side")
    assert fans[:2] == (0.25, 0.5)
    assert 0.38 < fans[2] < 0.45 < 0.55 < fans[3] < 0.62
    assert press[:2] == (0.5, 0.5)
    assert 0.45 < press[2] < 0.5 < press[3] < 0.55
    assert fans[4] == press[4] == 80
    assert "not on record" in table.remarks
    assert "more labels would halve" in table.remarks


def test_a_difference_that_is_only_the_linkers_goes_away(corrected):
    columns = ("log_odds_low", "difference_corrected", "difference_low", "difference_high")
    _, (odds, difference, low, high) = corrected(*columns, compare="side")
    assert odds > 0
    assert -0.12 < low < difference == 0 < high < 0.12


def test_filters_choose_among_the_labels_too(corrected, table):
    assert corrected(*COLUMNS, where="side=fans") == corrected(*COLUMNS, by="side")[:1]
    assert corrected("share", "share_corrected", min_confidence=0.95) == [(0, 0.5)]
    assert corrected("entity", types="LOC") == []
    with pytest.raises(TwiteError, match="none of the 160 posts"):
        corrected(where="id=9")


def test_copies_of_a_labelled_post_are_one_label(corrected):
    assert corrected(*COLUMNS, posts=POSTS * 3, count_once=True) == corrected(*COLUMNS)
    assert corrected(*COLUMNS, posts=POSTS * 3)[0] == pytest.approx(corrected(*COLUMNS)[0], abs=0.002)


def test_an_entity_that_only_the_gold_has_gets_a_row(corrected):
    places = [
        marked(2, "nobody in post 2", ("post", "Chicago")),
        marked(3, "nobody in post 3", ("3", "Zork Z")),
    ]
    rows = corrected("title", "kind", "posts", "share_corrected", gold=GOLD + places)
    assert sorted(rows[1:]) == [("Chicago", "city", 0, 1 / 160), ("Zork Z", None, 0, 1 / 160)]
    assert corrected("title", gold=GOLD + places, kinds="city") == [("Chicago",)]


def test_a_group_without_labels_or_without_links_gets_a_wide_interval(corrected):
    lone = [marked("a", "Ann", ("Ann", "Ann Alt"), side="x"), marked("b", "ann", side="y")]
    assert corrected(*COLUMNS, posts=POSTS + lone, by="side")[2:] == [(1, 1, 0, 1), (0, 0, 0, 1)]


def test_gold_names_an_entity_by_qid_title_or_merge_and_addressees_do_not_count(corrected, tmp_path):
    ann, handle = ("Ann", "Ann Alt", {"qid": "Q999999999"}), ("@ann", "Ann Alt", {"qid": "Q999999999"})
    posts = [marked(number, "Ann", ann) for number in range(3)]
    posts.append(marked(3, "@ann hi", (*handle[:2], handle[2] | {"form": "reply"})))
    names = [("Ann", None, ann[2]), ("Ann", "ann_alt"), ("Ann", "Annie")]
    gold = [marked(number, "Ann", name) for number, name in enumerate(names)] + [marked(3, "@ann hi", handle)]
    (tmp_path / "m.csv").write_text("entity,into\nAnnie,Ann Alt\n")
    assert corrected("entity", "share_corrected", posts=posts, gold=gold, merge="m.csv") == [
        ("Q999999999", 0.75)
    ]


@pytest.mark.parametrize(
    ("stranger", "message"), [(marked(7, "else"), "another text"), (marked(900, "a"), "missing")]
)
def test_gold_from_another_file_is_refused(corrected, stranger, message):
    with pytest.raises(TwiteError, match=f"not a sample of these posts: 1 of its 161.*{message}"):
        corrected(gold=[*GOLD, stranger])


def label(path, posts, size):
    """Accept 60 posts as they truly are, having dropped two and skipped one."""
    chosen = choose_posts((Post(each["text"], each["id"]) for each in posts), size)
    with open_labelling(chosen, path, []) as labelling:
        for place, post in list(enumerate(chosen.posts))[1:63]:
            spans = [MarkedName(0, 3, "PER", None, "Ann Alt")] * post.text.startswith("Ann")
            review = Review("dropped" if place < 3 else "accepted", spans)
            labelling.decide(place, review, labelling.revision(place))
    return path


def test_the_journal_tells_how_the_sample_was_drawn(table, tmp_path):
    ((low, high),) = table(
        "share_low", "share_high", posts=POSTS, gold=label(tmp_path / "a.jsonl", POSTS, 100)
    )
    assert 0.38 < low < 0.5 < high
    assert "Labelled posts: 60. Dropped while labelling: 2. Skipped: 1." in table.remarks
    assert "not on record" not in table.remarks
    shuffled = random.Random(0).sample(POSTS, len(POSTS))
    with pytest.raises(TwiteError, match="only a random sample"):
        table(posts=POSTS, gold=label(tmp_path / "b.jsonl", shuffled, None))
    part = label(tmp_path / "c.jsonl", POSTS[::2], 100)
    with pytest.raises(TwiteError, match="drawn from 400 posts"):
        table(posts=POSTS, gold=part)
    assert table("share_corrected", posts=POSTS, gold=part, where="side=press") == [(0.5,)]


@pytest.mark.parametrize("name", ["linked.jsonl", "linked.parquet"])
def test_files_of_the_first_release(table, name):
    rows = table("share_low", "share_high", path=RELEASED / name, gold=RELEASED / "gold.jsonl", kinds="city")
    assert rows
    assert all(low < high for low, high in rows)
