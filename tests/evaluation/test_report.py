import json
import subprocess
import sys

import pytest

from twite import Post, Span, TwiteError
from twite.evaluation.calibration import calibration_error
from twite.evaluation.gold import GoldPost
from twite.evaluation.predictions import read_predictions
from twite.evaluation.report import evaluate

TEXT = "#Obama in Syracuse with Al and @bo, Quindle, New York"
GOLD = Post(
    TEXT,
    "1",
    mentions=[
        Span(1, 6, "PER", "Q76"),
        Span(10, 18, "LOC", None, "Syracuse, New York"),
        Span(24, 26, "PER"),
        Span(36, 43, "MISC", None, "Quindle (band)"),
        Span(45, 53, "LOC", None, "New York"),
    ],
)
PREDICTED = [
    Span(0, 6, "PER", "Q76", "Barack Obama"),
    Span(10, 18, "ORG", None, "Syracuse Orange"),
    Span(24, 26, "PER", None, "Al Gore"),
    Span(31, 34, "PER", None, "Bo Jackson"),
    Span(49, 53, "LOC", None, "New York"),
]


def test_scores_and_causes(small_kb):
    report = evaluate([GoldPost(GOLD)], [Post(TEXT, mentions=PREDICTED)], small_kb, with_errors=True)
    assert (report.links.right, report.links.offered, report.links.wanted) == (1, 4, 4)
    assert report.candidate_recall == 75
    assert (
        report.detection.spans.right,
        report.detection.typed_spans.right,
        report.detection.tokens.right,
    ) == (3, 2, 4)
    assert [(error.text, error.cause) for error in report.errors] == [
        ("Syracuse", "wrong entity"),
        ("Quindle", "not in the KB"),
        ("New York", "wrong span"),
        ("Al", "linked a name that gold leaves unlinked"),
    ]


def test_calibration_error():
    assert calibration_error([(0.75, True)] * 3 + [(0.75, False)]) == 0
    assert calibration_error([(0.95, False), (0.45, True)]) == pytest.approx(0.75)


def predictions(tmp_path, kb, record):
    (tmp_path / "p.jsonl").write_text(json.dumps(record))
    return read_predictions(tmp_path / "p.jsonl", [GOLD], kb)


@pytest.mark.parametrize(
    "record",
    [
        {
            "id": 1,
            "mentions": [{"start": 1, "end": 6, "url": "https://en.wikipedia.org/wiki/Barack_Hussein_Obama"}],
        },
        {"id": 1, "mentions": [{"start": 1, "end": 6, "title": "http://dbpedia.org/resource/Barack_Obama"}]},
        {"predictions": [{"start_char": 1, "end_char": 6, "entity_reference": "Q76"}]},
    ],
)
def test_other_linkers_addresses_are_mapped(tmp_path, small_kb, record):
    assert predictions(tmp_path, small_kb, record)[0].mentions == [Span(1, 6, None, "Q76", "Barack Obama")]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"id": 2}, "no id"),
        ({"id": 1, "links": []}, "no line of"),
        ({"id": 1, "text": "other", "mentions": []}, "not that of the gold"),
        ({"id": 1, "mentions": [{"start": 0, "end": 99}]}, "outside"),
    ],
)
def test_predictions_for_other_posts_are_refused(tmp_path, small_kb, record, message):
    with pytest.raises(TwiteError, match=message):
        predictions(tmp_path, small_kb, record)


@pytest.mark.parametrize("name", ["train/brian", "train/neel2016-dev", "test/meij"])
def test_agreement_with_the_independent_scorer(shared, twite, tmp_path, name):
    gold = shared / "gold" / f"{name}.jsonl"
    twite("link", gold, "-o", "linked.jsonl")
    theirs = subprocess.check_output(
        [sys.executable, shared / "tools/score.py", gold, tmp_path / "linked.jsonl"], text=True
    )
    for arguments in ([], ["--predictions", "linked.jsonl"]):
        ours = json.loads(twite("eval", gold, *arguments).stdout)["links"]
        assert "P {precision:.1f} R {recall:.1f} F1 {f1:.1f}\n".format(**ours) == theirs
