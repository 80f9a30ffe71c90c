import json
import shutil

import numpy as np
import pytest

from twite import TwiteError
from twite.base import packaged
from twite.kb.layout import read_manifest
from twite.kb.store import KnowledgeBase, find_kb, user_kb_folder


def titles(kb, name):
    return [kb.entity(number).title for number in kb.lookup(name)["entity"].tolist()]


def test_senses_come_likeliest_first_with_their_anchors(small_kb):
    senses = small_kb.lookup("#SYRACUSE")
    assert titles(small_kb, "syracuse") == ["Syracuse, New York", "Syracuse Orange", "Quindle"]
    assert senses["anchors"].tolist() == [60, 30, 10]
    assert senses["prior"].sum() == pytest.approx(1)


def test_handles_and_tickers_are_apart_from_names(small_kb):
    assert titles(small_kb, "@POTUS_44") == ["Barack Obama"]
    assert titles(small_kb, "$zbx") == ["Zorblax Airways"]
    assert titles(small_kb, "@potus44") == titles(small_kb, "potus_44") == titles(small_kb, "@obama") == []


def test_entity_record(small_kb):
    assert small_kb.entity(small_kb.by_qid("Q128069")) == (
        "Syracuse, New York",
        "Q128069",
        "https://en.wikipedia.org/wiki/Syracuse,_New_York",
        "LOC",
        "city",
        43.05,
        -76.15,
        None,
    )
    assert small_kb.entity(small_kb.by_qid("Q777"))[:3] == (
        None,
        "Q777",
        "https://www.wikidata.org/wiki/Q777",
    )
    assert small_kb.by_qid("Q778") is None


def test_titles_follow_redirects_but_not_anchors(small_kb):
    assert small_kb.by_title("Barack Hussein Obama") == small_kb.by_title("Barack Obama") is not None
    for title in ("Obama", "Barack Hussein Obama#", "Barack Hus Sein Obama"):
        assert small_kb.by_title(title) is None


def test_page_words_are_given_or_come_from_the_texts(small_kb):
    assert small_kb.text("words", small_kb.by_title("Quindle")) == "odd thing"
    assert small_kb.text("words", small_kb.by_title("Barack Obama")) == "american politician"


def test_the_search_of_links_agrees_with_the_in_links(small_kb):
    count = len(small_kb.entities)
    sources, targets = np.divmod(np.arange(count * count), count)
    expected = [source in small_kb.in_links(target) for source, target in zip(sources, targets, strict=True)]
    assert small_kb.links_to(sources, targets).tolist() == expected
    assert sum(expected) == small_kb.link_count == 4


def test_which_kb_is_used(monkeypatch, tmp_path):
    assert find_kb() == packaged.BUILTIN_KB
    user_kb_folder().mkdir(parents=True)
    assert find_kb() == user_kb_folder()
    monkeypatch.setenv("TWITE_KB", str(tmp_path / "set"))
    assert find_kb() == tmp_path / "set"
    assert find_kb(tmp_path / "named") == tmp_path / "named"


def newer(folder):
    (folder / "manifest.json").write_text(json.dumps({"version": 99, "files": "another layout"}))


def zeroed(folder):
    path = folder / "aliases.marisa"
    path.write_bytes(bytes(path.stat().st_size))


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (shutil.rmtree, "no KB folder"),
        (lambda folder: (folder / "manifest.json").unlink(), "not a finished KB"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "damaged"),
        (lambda folder: (folder / "senses.npy").unlink(), "damaged"),
        (lambda folder: (folder / "title.npy").write_bytes(b"short"), "damaged"),
        (zeroed, "damaged"),
        (newer, "newer format"),
        (lambda folder: (folder / "manifest.json").write_text('{"version": 0}'), "version 0"),
    ],
)
def test_a_bad_kb_is_refused(small_kb, tmp_path, harm, message):
    harm(shutil.copytree(small_kb.folder, tmp_path / "kb"))
    with pytest.raises(TwiteError, match=message):
        KnowledgeBase(tmp_path / "kb")


def test_a_kb_opens_under_any_path_and_outlives_its_files(small_kb, tmp_path):
    kb = KnowledgeBase(shutil.copytree(small_kb.folder, tmp_path / "José 日本" / "kb"))
    shutil.rmtree(kb.folder)
    assert (titles(kb, "obama"), kb.frequencies.zipf("the") > 7) == (["Barack Obama"], True)


def test_the_full_check_finds_one_wrong_byte(small_kb, tmp_path):
    path = shutil.copytree(small_kb.folder, tmp_path / "kb") / "word_frequencies.npy"
    content = bytearray(path.read_bytes())
    content[5000] ^= 1
    path.write_bytes(content)
    with pytest.raises(TwiteError, match="word_frequencies"):
        read_manifest(tmp_path / "kb", check_every_byte=True)
