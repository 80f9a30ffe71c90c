import json

import pytest
from click.testing import CliRunner

from twite import Post, TwiteError
from twite.cli.main import commands
from twite.labelling.journal import MarkedName, Review, journal_path
from twite.labelling.sample import Sample, choose_posts, sample_of
from twite.labelling.session import OutOfDateError, open_labelling

POSTS = [Post(f"off to Berlin on day {number}", str(number)) for number in range(200)]
ALL = choose_posts(POSTS)
ACCEPTED, DROPPED = Review("accepted", [MarkedName(7, 13, "LOC", "Q64", "Berlin")]), Review("dropped", [])


@pytest.fixture
def gold(tmp_path):
    return tmp_path / "gold.jsonl"


def decide(labelling, place, review=ACCEPTED, tab=""):
    labelling.decide(place, review, labelling.revision(place), tab)


def test_a_sample_is_seeded_and_can_grow():
    ten, more = choose_posts(POSTS, 10, 1), choose_posts(POSTS[::-1] * 2, 30, 1)
    assert (ten.posts, more.draw.population) == (more.posts[:10], 200)
    assert ten.posts != choose_posts(POSTS, 10, 2).posts


def test_the_journal_tells_how_the_gold_was_sampled(gold):
    assert sample_of(gold) is None
    with open_labelling(choose_posts(POSTS, 10, 3), gold) as labelling:
        for place, review in ((0, ACCEPTED), (2, DROPPED), (5, ACCEPTED)):
            decide(labelling, place, review)
        assert sample_of(gold) == Sample(True, 200, dropped=1, skipped=3, size=10, seed=3)
    with open_labelling(ALL, gold) as labelling:
        assert sample_of(gold) == Sample(True, 200, dropped=1, skipped=3, size=10, seed=3)
        decide(
            labelling,
            next(at for at, post in enumerate(POSTS) if post not in choose_posts(POSTS, 10, 3).posts),
        )
        assert sample_of(gold).is_random is False


def test_a_journal_of_version_1_is_migrated_whole(gold):
    step = {"post": ALL.draw.posts[1], "before": {"status": "open", "mentions": None}}
    lines = [
        {"format": "twite label journal", "version": 1},
        step | {"after": {"status": "dropped", "mentions": []}},
    ]
    journal_path(gold).write_text("".join(json.dumps(line) + "\n" for line in lines))
    assert sample_of(gold) == Sample(None, None, dropped=1)
    with open_labelling(ALL, gold) as labelling:
        assert labelling.review(1) == DROPPED
    header, kept, _ = map(json.loads, journal_path(gold).read_text().splitlines())
    assert (header["version"], kept) == (2, lines[1])


@pytest.mark.parametrize(("version", "message"), [(0, "version 0"), (9, "newer format")])
def test_a_journal_of_an_unknown_version_is_refused_and_left_whole(gold, version, message):
    content = json.dumps({"format": "twite label journal", "version": version}) + '\n{"cut'
    journal_path(gold).write_text(content)
    with pytest.raises(TwiteError, match=message), open_labelling(ALL, gold):
        pass
    assert journal_path(gold).read_text() == content


def test_undo_and_redo_work_after_a_restart_and_a_torn_line(gold):
    with open_labelling(ALL, gold) as labelling:
        decide(labelling, 0, tab="a")
        decide(labelling, 0, DROPPED, tab="a")
    assert gold.read_text() == ""
    with journal_path(gold).open("a") as journal:
        journal.write('{"post": "cut')
    with open_labelling(ALL, gold) as labelling:
        assert (labelling.progress().dropped, labelling.reverse("undo"), labelling.review(0)) == (
            1,
            0,
            ACCEPTED,
        )
        assert (labelling.reverse("undo"), labelling.review(0)) == (0, Review("open", None))
        assert labelling.next_step("undo") is None
    with open_labelling(ALL, gold) as labelling:
        assert (labelling.reverse("redo"), labelling.review(0)) == (0, ACCEPTED)
        decide(labelling, 1)
        assert labelling.next_step("redo") is None


def test_only_what_was_seen_can_be_changed(gold):
    with open_labelling(ALL, gold) as labelling:
        seen = labelling.revision(0)
        with pytest.raises(OutOfDateError):
            labelling.decide(1, ACCEPTED, seen)
        labelling.decide(0, ACCEPTED, seen, "a")
        with pytest.raises(OutOfDateError):
            labelling.decide(0, DROPPED, seen, "b")
        decide(labelling, 1, tab="a")
        offered = labelling.next_step("undo", "a")
        labelling.reverse("undo", offered, "a")
        with pytest.raises(OutOfDateError, match="no longer"):
            labelling.reverse("undo", offered, "a")
        decide(labelling, 0, DROPPED, "b")
        with pytest.raises(OutOfDateError, match="post 1 has been changed"):
            labelling.reverse("undo", tab="a")
        assert labelling.next_step("undo", "c") is None


def test_edits_to_the_gold_file_hold(gold):
    with open_labelling(ALL, gold) as labelling:
        decide(labelling, 0)
        gold.write_text(gold.read_text().replace('"LOC"', '"ORG", "note": "mine", "also": ["West Berlin"]'))
        decide(labelling, 1)
        decide(labelling, 0, Review("accepted", [MarkedName(0, 3), *labelling.review(0).mentions]))
    edited, other = (json.loads(line)["mentions"][-1] for line in gold.read_text().splitlines())
    assert (edited["type"], edited["note"], edited["also"]) == ("ORG", "mine", ["West Berlin"])
    assert list(other) == ["start", "end", "type", "qid", "title", "text"]


def test_undo_keeps_an_edit_to_the_gold_file(gold):
    with open_labelling(ALL, gold) as labelling:
        decide(labelling, 0)
        gold.write_text(gold.read_text().replace('"LOC"', '"MISC"'))
        labelling.reverse("undo")
        assert (labelling.review(0).status, labelling.review(0).mentions[0].type) == ("open", "MISC")


@pytest.mark.parametrize(
    ("mentions", "message"),
    [
        ([{"start": 0, "end": 5}, {"start": 4, "end": 6}], "overlap"),
        ([{"start": 0, "end": 99}], "outside"),
        ([], "an earlier line has the same post"),
    ],
)
def test_gold_that_makes_no_sense_is_never_written_over(gold, mentions, message):
    with open_labelling(ALL, gold) as labelling:
        decide(labelling, 0)
        content = gold.read_text() + json.dumps({"id": 0, "text": POSTS[0].text, "mentions": mentions})
        gold.write_text(content)
        assert message in labelling.progress().fault
        with pytest.raises(TwiteError, match="mended"):
            decide(labelling, 1)
    with pytest.raises(TwiteError, match=f"line 2: .*{message}"), open_labelling(ALL, gold):
        pass
    assert gold.read_text() == content


def test_refusals(gold, tmp_path):
    with open_labelling(choose_posts(POSTS[:5]), gold) as labelling:
        decide(labelling, 0)
        with pytest.raises(TwiteError, match="overlap"):
            decide(labelling, 1, Review("accepted", [MarkedName(0, 5), MarkedName(4, 6)]))
        with pytest.raises(TwiteError, match="another `twite label`"), open_labelling(ALL, gold):
            pass
    with pytest.raises(TwiteError, match="other posts"), open_labelling(choose_posts(POSTS[5:]), gold):
        pass
    (tmp_path / "linked.jsonl").write_text(gold.read_text())
    with pytest.raises(TwiteError, match="did not make it"), open_labelling(ALL, tmp_path / "linked.jsonl"):
        pass


def test_the_gold_feeds_training(gold, tmp_path):
    with open_labelling(ALL, gold) as labelling:
        for place in range(12):
            decide(labelling, place)
    result = CliRunner().invoke(commands, ["train", str(gold), "-o", str(tmp_path / "model.json")])
    assert "from 12 links" in result.stderr
