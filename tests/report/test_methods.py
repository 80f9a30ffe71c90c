import json
import shutil
from pathlib import Path

import pytest

from twite import TwiteError

RELEASED = Path(__file__).parents[1] / "released" / "version_1"


@pytest.fixture
def linked(tmp_path):
    for name in ("linked.jsonl", "linked.jsonl.settings.json"):
        shutil.copy(RELEASED / name, tmp_path)
    return tmp_path / "linked.jsonl"


def change_settings(linked, change):
    path = linked.with_name("linked.jsonl.settings.json")
    settings = json.loads(path.read_text())
    change(settings)
    path.write_text(json.dumps(settings))


def test_the_paragraph_follows_the_settings_and_the_report(report, linked):
    report("--methods", path=linked)
    assert "with Twite 0.1.0 (method prior, tagger dictionary)" in report.printed
    assert "not corrected" in report.printed
    assert "context" not in report.printed
    change_settings(linked, lambda each: each["linker"].update(min_confidence=0.6))
    change_settings(linked, lambda each: each.update(context="collection"))
    report("--methods", "--count-once", "--gold", RELEASED / "gold.jsonl", "-o", "m.txt", path=linked)
    draft = Path("m.txt").read_text()
    for part in ("served as context", "confidence of 0.6", "counted once", "prediction-powered", "recall of"):
        assert part in draft
    assert "/" not in draft


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (dict.clear, "missing or damaged"),
        (lambda each: each["counts"].update(posts=999), "those of 999 posts"),
        (lambda each: each.update(version=99), "newer format"),
    ],
)
def test_settings_that_do_not_fit_are_refused(report, linked, change, message):
    change_settings(linked, change)
    with pytest.raises(TwiteError, match=message):
        report("--methods", path=linked)
