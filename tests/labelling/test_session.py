import json

import pytest

from twite import Post, Span, TwiteError
from twite.labelling.session import Review, choose_posts, open_labelling

POSTS = [Post(f"off to Berlin on day {number}", str(number)) for number in range(200)]
ACCEPTED = Review("accepted", [Span(7, 13, "LOC", "Q64", "Berlin")])


@pytest.fixture
def gold(tmp_path):
    return tmp_path / "gold.jsonl"


def test_a_sample_is_seeded_and_can_grow():
    ten = choose_posts(POSTS, 10, 1)
    assert ten == choose_posts(POSTS[::-1] * 2, 30, 1)[:10]
    assert ten != choose_posts(POSTS, 10, 2)


def test_undo_works_after_a_restart_and_a_torn_line(gold):
    with open_labelling(POSTS, gold, []) as labelling:
        labelling.decide(0, ACCEPTED)
        labelling.decide(0, Review("dropped", []))
    assert gold.read_text() == ""
    with gold.with_name("gold.jsonl.journal").open("a") as journal:
        journal.write('{"post": "cut')
    with open_labelling(POSTS, gold, []) as labelling:
        assert (labelling.progress()["dropped"], labelling.undo(), labelling.review(0)) == (1, 0, ACCEPTED)
        assert (labelling.undo(), labelling.review(0), labelling.undo()) == (0, Review("open", None), None)


def test_edits_to_the_gold_file_hold(gold):
    with open_labelling(POSTS, gold, []) as labelling:
        labelling.decide(0, ACCEPTED)
        gold.write_text(gold.read_text().replace('"LOC"', '"ORG", "note": "mine"'))
        labelling.decide(1, ACCEPTED)
    assert [json.loads(line)["mentions"][0].get("note") for line in gold.read_text().splitlines()] == [
        "mine",
        None,
    ]


def test_undo_keeps_an_edit_to_the_gold_file(gold):
    with open_labelling(POSTS, gold, []) as labelling:
        labelling.decide(0, ACCEPTED)
        gold.write_text(gold.read_text().replace('"LOC"', '"MISC"'))
        labelling.undo()
        assert (labelling.review(0).status, labelling.review(0).mentions[0].type) == ("open", "MISC")


def test_refusals(gold, tmp_path):
    with open_labelling(POSTS[:5], gold, []) as labelling:
        labelling.decide(0, ACCEPTED)
        with pytest.raises(TwiteError, match="overlap"):
            labelling.decide(1, Review("accepted", [Span(0, 5), Span(4, 6)]))
    with pytest.raises(TwiteError, match="other posts"), open_labelling(POSTS[5:], gold, []):
        pass
    (tmp_path / "linked.jsonl").write_text(gold.read_text())
    with (
        pytest.raises(TwiteError, match="did not make it"),
        open_labelling(POSTS, tmp_path / "linked.jsonl", []),
    ):
        pass


@pytest.mark.parametrize(("version", "message"), [(0, "version 0"), (9, "newer format")])
def test_a_journal_of_an_unknown_version_is_refused_and_left_whole(gold, version, message):
    content = json.dumps({"format": "twite label journal", "version": version}) + '\n{"cut'
    (journal := gold.with_name("gold.jsonl.journal")).write_text(content)
    with pytest.raises(TwiteError, match=message), open_labelling(POSTS, gold, []):
        pass
    assert journal.read_text() == content


def test_the_gold_feeds_training(gold, twite):
    with open_labelling(POSTS, gold, []) as labelling:
        for place in range(12):
            labelling.decide(place, ACCEPTED)
    assert "from 12 links" in twite("train", gold, "-o", "model.json").stderr
