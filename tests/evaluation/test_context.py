"""`twite eval` and `twite label` see a collection as `twite link` does."""

import json

import pytest
from click.testing import CliRunner

from twite import Linker
from twite.cli.main import commands
from twite.server import running

TEXTS = [f"Barack Obama speaks on day {day}" for day in range(20)]


@pytest.fixture
def posts(tmp_path):
    link = {"start": 0, "end": 12, "title": "Barack Obama"}
    lines = (json.dumps({"text": text, "mentions": [link]}) + "\n" for text in TEXTS)
    (tmp_path / "posts.jsonl").write_text("".join(lines))
    return str(tmp_path / "posts.jsonl")


@pytest.fixture
def collections(monkeypatch):
    """The texts of each collection that a linker was adapted to. The adapted one is told by its method."""
    seen = []

    def adapted_to(linker, posts):
        seen.append([post.text for post in posts])
        return linker.with_options(method="prior", min_confidence=0)

    monkeypatch.setattr(Linker, "adapted_to", adapted_to)
    return seen


@pytest.mark.parametrize(("options", "learned"), [([], [TEXTS]), (["--context", "post"], [])])
def test_eval_adapts_unless_told_not_to(posts, collections, options, learned):
    scores = json.loads(
        CliRunner().invoke(commands, ["eval", posts, "--min-confidence", "1", *options]).stdout
    )
    assert (collections, scores["links"]["right"]) == (learned, 20 if learned else 0)


def test_label_suggests_from_the_whole_input_and_not_only_the_sample(posts, collections, monkeypatch):
    served = []
    monkeypatch.setattr(running, "run", lambda port, linker, *_, **__: served.append(linker.method))
    CliRunner().invoke(
        commands, ["label", posts, "-o", f"{posts}.gold.jsonl", "--sample", "2", "--port", "0"]
    )
    assert (collections, served) == ([TEXTS], ["prior"])
