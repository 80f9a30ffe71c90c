"""`twite eval` and `twite label` see a collection as `twite link` does."""

import json

import pytest
from click.testing import CliRunner

from tests.running_service import started
from twite.cli.main import commands

SHORT = "so good to see Hamilton again"
TEXTS = [SHORT, *(f"Lewis Hamilton leads Max Verstappen on lap {lap} of the race" for lap in range(60))]


@pytest.fixture
def posts(tmp_path):
    link = {"start": 15, "end": 23, "title": "Lewis Hamilton"}
    records = [{"text": text, "mentions": [link] * (text == SHORT)} for text in TEXTS]
    (tmp_path / "posts.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return tmp_path / "posts.jsonl"


def test_eval_adapts_unless_told_not_to(posts):
    def scores(*options):
        return json.loads(CliRunner().invoke(commands, ["eval", str(posts), *options]).stdout)

    assert scores() == scores("--context", "collection") != scores("--context", "post")
    assert scores()["links"]["right"] == 1


def test_label_suggests_from_the_whole_input_and_not_only_the_sample(posts, linker):
    with started("label", posts, "-o", posts.with_name("gold.jsonl"), "--sample", 1) as client:
        shown = client.get("/label").json()
    adapted, alone = (
        each.link(shown["text"]).to_dict()["mentions"] for each in (linker.adapted_to(TEXTS), linker)
    )
    assert shown["mentions"] == adapted != alone
