import json

import pytest

from twite import TwiteError
from twite.evaluation.gold import read_gold


def read(tmp_path, kb, files, name=None):
    for file, content in files.items():
        (tmp_path / file).write_text(content, "utf-8")
    return read_gold(tmp_path / (next(iter(files)) if name is None else name), kb)


def spans(gold):
    return [
        (each.post.text[s.start : s.end], s.type, s.qid, s.title) for each in gold for s in each.post.mentions
    ]


def test_tweekigold_conll(tmp_path, small_kb):
    entity = "Barack Hussein Obama|Q76"
    content = f"# tweet_id 1\n1\t#\tO\t-\n2\tMr\tB-PER\t{entity}\n3\tO\tI-PER\t{entity}\n4\tAl\tU-PER\t-\n"
    assert spans(read(tmp_path, small_kb, {"gold": content})) == [
        ("Mr O", "PER", "Q76", "Barack Obama"),
        ("Al", "PER", None, None),
    ]


def test_tweekigold_json(tmp_path, small_kb):
    line = json.dumps({"id": 9, "sentence": "hi Obama", "index": [[3, 8]], "link": ["Barack Obama|Q76"]})
    assert spans(read(tmp_path, small_kb, {"gold.jsonl": line})) == [("Obama", None, "Q76", "Barack Obama")]


def test_plain_conll_joins_tagged_handles(tmp_path, small_kb):
    gold = read(tmp_path, small_kb, {"a.conll": "@\tB-PER\nal\tB-PER\n@\tO\nRome\tB-location\n\nbye\tO\n"})
    assert [each.post.text for each in gold] == ["@al @ Rome", "bye"]
    assert spans(gold) == [("@al", "PER", None, None), ("Rome", "LOC", None, None)]


@pytest.mark.parametrize("name", ["dev.tsv", "dev_neel.gs", ""])
def test_neel_from_either_file_or_the_folder(tmp_path, small_kb, name):
    files = {
        "dev.tsv": "|11|,|Bey | Al|\n",
        "dev_neel.gs": "11\t0\t3\thttp://dbpedia.org/resource/Beyonc%C3%A9\t1\tPerson\n11\t6\t8\tNIL3\t1\tProduct\n",
    }
    assert spans(read(tmp_path, small_kb, files, name)) == [
        ("Bey", "PER", None, "Beyoncé"),
        ("Al", "MISC", None, None),
    ]


def test_meij(tmp_path, small_kb):
    files = {
        "notes.txt": "1000001\t534366\tBarack Obama\n1000002\t-2\t-\n",
        "tweets.list": "1000001\tAnn\t200\tSun Dec 26\tgo obama\n1000002\tBo\t200\tSun Dec 26\thi\n",
    }
    assert [[e.qid for e in each.entities] for each in read(tmp_path, small_kb, files)] == [["Q76"], []]


def test_offsets_as_spreadsheets_and_data_frames_write_them(tmp_path, small_kb):
    line = json.dumps({"text": "hi Obama", "mentions": [{"start": 3.0, "end": "8", "qid": "Q76"}]})
    assert spans(read(tmp_path, small_kb, {"gold.jsonl": line})) == [("Obama", None, "Q76", None)]


def test_elevant(tmp_path, small_kb):
    labels = [{"span": [0, 5], "entity_id": "Q76"}, {"span": [6, 8], "entity_id": "Unknown1"}]
    gold = read(tmp_path, small_kb, {"a.jsonl": json.dumps({"id": 0, "text": "Obama Al", "labels": labels})})
    assert spans(gold) == [("Obama", None, "Q76", "Barack Obama"), ("Al", None, None, None)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"text": "no labels"}', "not a gold set"),
        ("just words", "line 1"),
        ('[{"text": "a"}]', "JSON Lines"),
        ('{"tweet": "a"}', 'no "text"'),
    ],
)
def test_other_files_are_refused(tmp_path, small_kb, content, message):
    with pytest.raises(TwiteError, match=message):
        read(tmp_path, small_kb, {"a": content})


@pytest.mark.parametrize(
    ("path", "posts"),
    [
        ("tweekigold/Tweeki_gold", 500),
        ("tweekigold/Tweeki_gold.jsonl", 500),
        ("meij", 502),
        ("neel2016", 100),
        ("elevant/kore50.benchmark.jsonl", 50),
    ],
)
def test_the_publishers_own_files(shared, builtin_kb, path, posts):
    assert len(read_gold(shared / "gold" / "original" / path, builtin_kb)) == posts
