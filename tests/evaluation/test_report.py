import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from twite import Post, Span, TwiteError
from twite.cli.main import commands
from twite.evaluation.calibration import calibration_error
from twite.evaluation.gold import GoldPost, read_gold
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


def scored(kb, wanted, offered, text="#Obama in Syracuse", **gold):
    report = evaluate(
        [GoldPost(Post(text, "1", mentions=wanted), **gold)],
        [Post(text, mentions=offered)],
        kb,
        with_errors=True,
    )
    return report, (report.links.right, report.links.offered, report.links.wanted)


OBAMA = Span(1, 6, None, "Q76", "Barack Obama")


@pytest.mark.parametrize(
    "repeated",
    [
        [OBAMA, OBAMA],
        [OBAMA, Span(0, 6, None, "Q76")],
        [Span(1, 6, None, "Q76"), Span(1, 6, title="Barack Obama")],
    ],
)
def test_a_repeated_gold_link_is_wanted_once(small_kb, repeated):
    assert scored(small_kb, repeated, [OBAMA])[1] == (1, 1, 1)
    assert scored(small_kb, [], [OBAMA], entities=repeated)[1] == (1, 1, 1)
    assert scored(small_kb, [OBAMA, OBAMA], [])[1] == (0, 0, 1)


def test_a_repeated_prediction_is_right_once(small_kb):
    assert scored(small_kb, [OBAMA], [OBAMA, OBAMA])[1] == (1, 2, 1)


@pytest.mark.parametrize("field", ["mentions", "entities"])
def test_also_titles_count_as_right(tmp_path, small_kb, field):
    link = {"start": 0, "end": 5, "title": "Presidency of Barack Obama", "also": ["Barack Obama"]}
    (tmp_path / "gold.jsonl").write_text(json.dumps({"text": "Obama", field: [link]}))
    predicted = Post("Obama", mentions=[Span(0, 5, title="Barack Obama")])
    assert evaluate(read_gold(tmp_path / "gold.jsonl", small_kb), [predicted], small_kb).links.f1 == 100


@pytest.mark.parametrize(
    ("title", "cause"),
    [
        ("Barack Hussein Obama", "title differs"),
        ("barack_obama", "title differs"),
        ("Obama", "title differs"),
        ("Barack Obama (politician)", "title differs"),
        ("Obama (band)", "not in the KB"),
    ],
)
def test_a_title_that_merely_differs(builtin_kb, title, cause):
    report, counts = scored(builtin_kb, [Span(1, 6, title=title)], [OBAMA])
    assert (counts, [error.cause for error in report.errors]) == ((0, 1, 1), [cause])


def test_types_are_scored_only_where_both_sides_have_them(small_kb):
    typed = [Span(1, 6, "PER", "Q76"), Span(10, 18, "LOC", title="Syracuse, New York")]
    assert scored(small_kb, [OBAMA], typed)[0].detection.typed_spans is None
    assert scored(small_kb, typed, [OBAMA])[0].detection.typed_spans is None
    assert scored(small_kb, [OBAMA, typed[1]], typed)[0].detection.typed_spans.f1 == 100


def test_elevant_scores_only_required_labels_inside_the_evaluation_span(builtin_kb):
    gold = read_gold(Path(__file__).with_name("elevant-gold.jsonl"), builtin_kb)
    path = Path(__file__).with_name("elevant-pred.jsonl")
    predicted = read_predictions(path, [each.post for each in gold], builtin_kb)
    for extra in ([], [Span(11, 13, qid="Q200"), Span(28, 33, qid="Q30185")]):
        predicted[0].mentions += extra
        report = evaluate(gold, predicted, builtin_kb, with_errors=True)
        assert (report.links.f1, report.detection.spans.f1, report.errors) == (100, 100, [])


def test_a_post_with_thousands_of_links(small_kb):
    wanted = [Span(at, at + 1, qid="Q76") for at in range(0, 6000, 2)]
    offered = [Span(span.start, span.end, qid=f"Q{76 + span.start % 4}") for span in wanted]
    report, counts = scored(small_kb, wanted, offered, "a " * 3000)
    assert (counts, len(report.errors)) == ((1500, 3000, 3000), 1500)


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


def test_predictions_may_cover_a_larger_file_that_repeats_posts(tmp_path, small_kb):
    ours = {"id": 1, "mentions": [{"start": 1, "end": 6, "qid": "Q76"}]}
    lines = [{"id": 2, "text": "a"}, ours, {"id": 2, "text": "b"}, ours]
    (path := tmp_path / "p.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert read_predictions(path, [GOLD], small_kb)[0].mentions == [Span(1, 6, qid="Q76")]
    path.write_text("\n".join(map(json.dumps, [ours, {"id": 1, "mentions": []}])))
    with pytest.raises(TwiteError, match="different lines"):
        read_predictions(path, [GOLD], small_kb)


@pytest.mark.parametrize("name", ["train/brian", "train/recent-en", "test/meij"])
def test_agreement_with_the_independent_scorer(shared, tmp_path, name):
    def twite(*arguments):
        return CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False)

    gold, linked = shared / "gold" / f"{name}.jsonl", tmp_path / "linked.jsonl"
    twite("link", gold, "-o", linked, "--workers", 1)
    theirs = subprocess.check_output([sys.executable, shared / "tools/score.py", gold, linked], text=True)
    for arguments in ([], ["--predictions", linked]):
        ours = json.loads(twite("eval", gold, *arguments).stdout)["links"]
        assert "P {precision:.1f} R {recall:.1f} F1 {f1:.1f}\n".format(**ours) == theirs
