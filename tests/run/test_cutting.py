"""Whoever parses a file, and however it is cut, the result is that of one reader."""

import gzip
import json
import re
from contextlib import nullcontext
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.run import clusters
from twite.reading.options import ReadOptions
from twite.reading.reader import PostReader
from twite.run import cutting, feeding, ray_engine
from twite.run.engine import Engine

QUICK = ["--method", "prior", "--tagger", "dictionary", "--keep", "n"]
ODD_LINES = [
    "",
    "broken",
    '{"text": 5}',
    '{"text": "cut sho',
    '{\n  "text": "over several lines",\n  "n": {"a": 1}\n}',
    '{"data": [{"id": "8", "text": "a page"}, {"id": "9", "text": "of two"}], "meta": {}}',
    '{"text": "secret", "visibility": "direct"}',
]
RECORDS = [
    {"text": f"Café {n % 9} in Berlin", "n": n} | ({"author": "ana"} if n < 9 else {}) for n in range(300)
]
LINES = [
    json.dumps(record, ensure_ascii=False) + (f"\n{ODD_LINES[n % 7]}" if n % 10 == 9 else "")
    for n, record in enumerate(RECORDS)
]
CONTENT = "\n".join(LINES)
PACKED = gzip.compress(CONTENT.encode())


def parquet(rows_a_group):
    table = pa.Table.from_pylist([*RECORDS[:200], {"text": "long" * 60_000, "n": 0}, *RECORDS[200:]])
    pq.write_table(table, sink := pa.BufferOutputStream(), row_group_size=rows_a_group, compression="zstd")
    return sink.getvalue().to_pybytes()


# The files, and whether the workers parse them.
INPUTS = {
    "lines": ({"a.jsonl": CONTENT.encode()}, True),
    "windows": ({"a.jsonl": CONTENT.replace("\n", "\r\n").encode("utf-8-sig")}, True),
    "several": ({"a.jsonl.gz": PACKED, "b.jsonl": CONTENT.encode(), "c.parquet": parquet(25)}, True),
    "row groups": ({"a.parquet": parquet(10)}, True),
    "one row group": ({"a.parquet": parquet(1000)}, True),
    "cut short": ({"a.jsonl.gz": PACKED[:-200]}, False),
    "code page": ({"a.jsonl": CONTENT.encode("cp1252")}, False),
    "with a table": ({"a.jsonl": CONTENT.encode(), "b.csv": b"text,n\n" + b"in Rome,1\n" * 900}, False),
}


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    for name, value in {"POSTS_A_JOB": 20, "_FIRST_BLOCK": 500, "_SMALLEST_PART": 777}.items():
        monkeypatch.setattr(cutting, name, value)
    monkeypatch.setattr(ray_engine, "ray_engine", lambda *_: nullcontext(Engine()))


def outcome(link, name, *options):
    link("in", "-o", name, *QUICK, *options, status=3)
    posts, rejects, settings = clusters.outcome(name)
    # The parser's own words for a broken line depend on whether it has seen the next one.
    return posts, re.sub(r"valid JSON \(.*?\)", "", rejects), settings


@pytest.mark.parametrize(("files", "is_cut"), INPUTS.values(), ids=INPUTS)
def test_parts_give_the_posts_rejects_and_settings_of_the_whole(link, monkeypatch, files, is_cut):
    Path("in").mkdir()
    for name, content in files.items():
        Path("in", name).write_bytes(content)
    whole = outcome(link, "whole.parquet")
    monkeypatch.setattr(feeding, "_SMALLEST_CUT", 0)
    if is_cut:
        monkeypatch.delattr(PostReader, "posts")
    assert outcome(link, "cut.parquet") == whole
    assert outcome(link, "parts", "--engine", "ray") == whole
    assert len(list(Path("parts").iterdir())) > is_cut


@pytest.mark.parametrize("ending", ["jsonl", "parquet"])
def test_a_large_file_is_cut_into_larger_parts_with_the_same_result(link, monkeypatch, ending):
    Path(name := f"in.{ending}").write_bytes(CONTENT.encode() if ending == "jsonl" else parquet(1000))
    monkeypatch.setattr(feeding, "_SMALLEST_CUT", 0)
    monkeypatch.setattr(cutting, "_BYTES_A_POST", 1)
    sizes, results = [], []
    for fewest_jobs in (10**6, 3):
        monkeypatch.setattr(cutting, "_FEWEST_JOBS", fewest_jobs)
        sizes.append(len(list(cutting.parts_of(PostReader([name], ReadOptions()), on_cluster=False))))
        results.append(link(name, *QUICK, status=3).stdout)
    assert sizes[0] > 3 * sizes[1]
    assert results[0] == results[1]


def test_a_clusters_workers_read_many_small_files_of_any_format_themselves(link, monkeypatch):
    Path("in").mkdir()
    for number in range(10):
        Path("in", f"{number}.csv.gz").write_bytes(gzip.compress(b"text,n\nin Rome,1\na,b,c\n"))
    whole = outcome(link, "whole.parquet")
    monkeypatch.setattr(feeding, "_SMALLEST_CUT", 0)
    monkeypatch.delattr(PostReader, "posts")
    assert outcome(link, "parts", "--engine", "ray") == whole


def test_an_input_without_a_post_gets_one_message(link, monkeypatch):
    monkeypatch.setattr(feeding, "_SMALLEST_CUT", 0)
    Path("in.jsonl").write_text('{"text": 5}\n' * 300)
    assert "none of the next 299 records" in link("in.jsonl", status=1).stderr


def test_a_folder_of_parts_is_replaced_only_when_asked_and_keeps_its_mode(link):
    link("--text", "in Rome", "-o", "parts", "--engine", "ray")
    assert "--overwrite" in link("--text", "hi", "-o", "parts", "--engine", "ray", status=1).stderr
    Path("parts").chmod(0o700)
    Path("empty.txt").touch()
    link("empty.txt", "-o", "parts", "--engine", "ray", "--overwrite")
    assert (len(pq.read_table("parts")), Path("parts").stat().st_mode & 0o777) == (0, 0o700)
    assert Path("parts.settings.json").stat().st_mode & 0o777 == 0o600
