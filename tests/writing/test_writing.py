import csv
import io
import json
from itertools import chain

import duckdb
import polars as pl
import pyarrow.parquet as pq
import pytest
import rdflib

from twite import LinkedPost, Linker, Mention, Post
from twite.reading.conll import read_conll
from twite.writing import WRITERS
from twite.writing.nif import NIF
from twite.writing.parquet_joining import write_joined
from twite.writing.record_lines import read_record_lines

KEPT = {"text": "old", "Type": "=1+1", "likes": -2}
TEXT = '=🎉 "Barack Obama"\nlands in Berlin, says @qzx_77'


@pytest.fixture(scope="module")
def posts(builtin_kb):
    linker = Linker(builtin_kb, candidates=1, explain=True)
    return list(linker.link_many([Post(TEXT, "a b", kept=KEPT), Post("nothing", "a b", kept=KEPT)]))


def written(format, posts):
    WRITERS[format](file := io.BytesIO(), posts, list(KEPT))
    return file.getvalue()


def test_kept_columns_overwrite_nothing(posts):
    lines = written("jsonl", posts)
    record = json.loads(lines.splitlines()[0])
    assert (record["text"], record["input_text"], record["likes"]) == (TEXT, "old", -2)
    assert list(read_record_lines(io.BytesIO(lines), list(KEPT))) == posts


def test_parquet_has_a_row_a_post(posts):
    first, second = pq.read_table(io.BytesIO(written("parquet", posts))).to_pylist()
    assert (first["input_text"], first["likes"], second["mentions"]) == ("old", "-2", [])
    assert first["mentions"][1]["lat"] == pytest.approx(52.5, abs=0.1)
    assert pq.read_table(io.BytesIO(written("parquet", []))).column_names == list(first)


def test_joined_parquet_files_are_one_to_every_reader(posts, tmp_path):
    groups = [posts, [], posts[:1] * 3000, posts[1:]]
    with (path := tmp_path / "joined.parquet").open("wb") as file:
        write_joined(file, (written("parquet", group) for group in groups))
    (whole := tmp_path / "whole.parquet").write_bytes(written("parquet", list(chain(*groups))))
    assert pq.read_table(path).equals(pq.read_table(whole), check_metadata=True)
    assert pl.read_parquet(path).equals(pl.read_parquet(whole))
    assert duckdb.read_parquet(str(path)).fetchall() == duckdb.read_parquet(str(whole)).fetchall()


def test_csv_has_a_row_a_mention_and_no_formula(posts):
    rows = list(csv.DictReader(io.StringIO(written("csv", posts).decode("utf-8-sig"), newline="")))
    assert [row["mention"] for row in rows] == ["Barack Obama", "Berlin", "'@qzx_77"]
    assert [rows[0][name] for name in ("text", "type", "input_Type", "likes")] == [
        f"'{TEXT}",
        "PER",
        "'=1+1",
        "-2",
    ]


def test_csv_does_not_repeat_a_long_post(linker):
    assert len(written("csv", [linker.link("We flew to Berlin. " * 1000)])) < 1500 * 1000


def test_csv_has_a_long_kept_cell_whole_once(linker):
    long = "word " * 8000
    post = linker.link(Post("We flew to Berlin. " * 100, kept={"text": long, "Type": [long], "likes": 1}))
    content = written("csv", [post])
    first, second, *_ = csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    assert (first["input_text"], second["input_text"], second["likes"]) == (long, f"{long[:500]}…", "1")
    assert len(content) < 100_000 + 2500 * len(post.mentions)


def test_elevant_gets_a_whole_title_after_the_last_slash():
    band = Mention(0, 5, "AC/DC", "ORG", None, "AC/DC", "https://en.wikipedia.org/wiki/AC/DC", 1.0, "name")
    [prediction] = json.loads(written("elevant", [LinkedPost("1", "AC/DC", [band])]))["predictions"]
    assert prediction["entity_reference"] == "https://en.wikipedia.org/wiki/AC%2FDC"


def test_conll_reads_back(posts, tmp_path):
    (tmp_path / "a.conll").write_bytes(written("conll", posts))
    first, _ = read_conll(tmp_path / "a.conll")
    found = [(first.text[span.start : span.end], span.qid) for span in first.mentions]
    assert found == [("Barack Obama", "Q76"), ("Berlin", "Q64"), ("@qzx_77", None)]


def test_formats_for_scorers(posts):
    first, second = map(json.loads, written("elevant", posts).splitlines())
    assert first["predictions"][0] == {"entity_reference": "Q76", "start_char": 4, "end_char": 16}
    assert second == {"predictions": []}
    rows = [line.split("\t") for line in written("neleval", posts).decode().splitlines()]
    assert (rows[0][:4], rows[0][5], rows[2][3]) == (["a_b", "4", "15", "Q76"], "PER", "NIL1")


def test_nif_is_turtle_with_a_context_for_each_post(posts):
    graph = rdflib.Graph().parse(data=written("nif", posts), format="turtle")
    assert {str(text) for text in graph.objects(None, rdflib.URIRef(f"{NIF}isString"))} == {TEXT, "nothing"}
    identities = graph.objects(None, rdflib.URIRef("http://www.w3.org/2005/11/its/rdf#taIdentRef"))
    assert {"http://www.wikidata.org/entity/Q76", "http://dbpedia.org/resource/Barack_Obama"} < set(
        map(str, identities)
    )
