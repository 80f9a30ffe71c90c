import json
import os
from pathlib import Path

import pytest

from twite import Linker, read_posts
from twite.run import context, cutting, feeding

TEXTS = ["Barack Obama spoke in Chicago", "Barack is on the stage", "Lionel Messi scored", "go Leo"]


@pytest.fixture
def learned(monkeypatch):
    """The collections that linkers have been given."""
    given, with_collection = [], Linker.with_collection
    monkeypatch.setattr(
        Linker, "with_collection", lambda *both: given.append(both[1]) or with_collection(*both)
    )
    return given


@pytest.mark.parametrize("is_cut", [False, True])
def test_a_file_is_linked_as_by_a_linker_adapted_to_it(link, linker, learned, monkeypatch, is_cut):
    records = (
        {"text": f"{n % 250} {TEXTS[n % 4]}", "lang": "en", "date": f"202{int(is_cut)}-05-01"}
        for n in range(400)
    )
    Path("in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    sample_of = context.sample_of
    monkeypatch.setattr(context, "SAMPLE_POSTS", 30)
    monkeypatch.setattr(context, "sample_of", lambda posts: sample_of(posts, 30))
    monkeypatch.setattr(feeding, "_SMALLEST_CUT", 0 if is_cut else 10**9)
    monkeypatch.setattr(cutting, "POSTS_A_JOB", 20)
    monkeypatch.setattr(cutting, "_FIRST_BLOCK", 500)
    link("in.jsonl", "-o", "out.jsonl", "--workers", "1")
    collection = linker.learn(sample_of(read_posts("in.jsonl"), 30))
    assert (learned, collection.posts) == ([collection], 30)
    expected = linker.with_collection(collection).link_many(read_posts("in.jsonl"))
    assert list(map(json.loads, Path("out.jsonl").read_text().splitlines())) == [
        it.to_dict() for it in expected
    ]
    assert json.loads(Path("out.jsonl.settings.json").read_text())["context"] == "collection"


@pytest.mark.parametrize(
    "arguments", [["in.txt", "--context", "post"], ["in.txt", "--method", "prior"], ["--text", "in Rome"]]
)
def test_otherwise_each_post_stands_alone(link, learned, arguments):
    Path("in.txt").write_text("\n".join(TEXTS))
    link(*arguments, "-o", "out.jsonl")
    assert (learned, json.loads(Path("out.jsonl.settings.json").read_text())["context"]) == ([], "post")


def test_a_collection_needs_files_and_joint(link, twite):
    refusal = twite("link", "-", "--context", "collection", stdin="hi\n")
    assert (refusal.returncode, "can be read only once" in refusal.stderr) == (2, True)
    assert (
        "only --method joint"
        in link("--text", "a", "--context", "collection", "--method", "prior", status=2).stderr
    )


def test_the_notes_count_unlinked_names_and_languages_without_a_model(link):
    text = "Barack Obama met Zorblat Quindleworth and @qzx_77"
    spans = [{"start": 0, "end": 12}, {"start": 17, "end": 37}]
    lines = [{"text": text, "mentions": spans, "lang": "en"}, *[{"text": "hallo", "lang": "nl"}] * 2]
    Path("in.jsonl").write_text("\n".join(map(json.dumps, lines)))
    notes = link("in.jsonl", "--tagger", "given").stderr
    assert "stayed unlinked: 1 of 2 (50%)" in notes
    assert "`twite kb build` makes a KB of all Wikipedia" in notes
    assert "no model for: 2." in link("in.jsonl").stderr


def test_a_repeated_text_keeps_its_detected_language(link):
    Path("in.txt").write_text("we were all waiting for the train to come this morning\n" * 2)
    assert [json.loads(line)["lang"] for line in link("in.txt").stdout.splitlines()] == ["en", "en"]


def test_a_run_goes_on_to_the_same_result_only_in_the_same_context(link, monkeypatch):
    lines = (
        json.dumps({"text": f"{n % 50} {TEXTS[n % 4]}", "padding": "x" * 50}) + "\n" for n in range(2500)
    )
    Path("in.jsonl").write_text("".join(lines))
    with monkeypatch.context() as patch:
        patch.setattr("twite.run.results.Result.publish", lambda *_: os.rmdir("missing"))
        link("in.jsonl", "-o", "out", status=1)
    assert "--context has changed" in link("in.jsonl", "-o", "out", "--context", "post", status=1).stderr
    assert "Going on after the 1," in link("in.jsonl", "-o", "out").stderr
    assert Path("out").read_text() == link("in.jsonl").stdout
