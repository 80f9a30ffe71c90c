"""Floors for the shipped weights and built-in KB, on model-written posts that nothing is trained on."""

from pathlib import Path

import pytest

from training.marked_posts import read_marked_posts
from twite.evaluation.calibration import calibration_error
from twite.evaluation.scores import Score, bare_span

POSTS = Path(__file__).with_name("held_out")


@pytest.mark.parametrize(
    ("languages", "least_f1", "least_precision", "most_error"),
    [("en", 86, 88, 0.05), ("es pt fr de it", 79, 87, 0.06)],
)
def test_accuracy_and_calibration(linker, languages, least_f1, least_precision, most_error):
    posts = [post for code in languages.split() for post in read_marked_posts(POSTS / f"{code}.txt")]
    judged, wanted = [], 0
    for post, linked in zip(posts, linker.link_many(post.text for post in posts), strict=True):
        gold = {
            bare_span(post.text, span.start, span.end): linker.kb.by_title(span.title)
            for span in post.mentions
            if span.linked
        }
        wanted += len(gold)
        judged += [
            (
                each.confidence,
                gold.get(bare_span(post.text, each.start, each.end)) == linker.kb.by_title(each.title),
            )
            for each in linked.mentions
            if each.title and each.form not in ("handle", "reply")
        ]
    score = Score.of(sum(is_right for _, is_right in judged), len(judged), wanted)
    assert score.f1 >= least_f1
    assert score.precision >= least_precision
    assert calibration_error(judged) <= most_error
