import json
import shutil

from tests.tables import write_tables


def test_a_build_without_out_becomes_the_default_kb(twite, tmp_path):
    assert twite("kb", "build", "--tables", write_tables(tmp_path / "tables"), "--no-core").returncode == 0
    info = twite("kb", "info")
    summary = json.loads(info.stdout)
    assert (summary["counts"]["entities"], info.stderr) == (9, "")
    assert {"qid": "Q900", "label": "zzz", "type": "LOC", "entities": 1} in summary["commonest_classes"]


def test_a_kb_is_replaced_only_on_request(twite, small_kb, tmp_path):
    out = shutil.copytree(small_kb.folder, tmp_path / "kb")
    refused = twite("kb", "build", "--dumps", "missing", "--out", out)
    assert (refused.returncode, "--overwrite" in refused.stderr) == (1, True)
    tables = write_tables(tmp_path / "tables", [{"id": 1, "title": "Zed"}], [], [], [])
    replaced = twite("kb", "build", "--tables", tables, "--out", out, "--overwrite", "--no-core")
    assert "with 1 entities" in replaced.stderr


def test_lookup(twite, small_kb):
    lines = twite("kb", "lookup", "syracuse", "--kb", small_kb.folder, "--limit", 2).stdout.splitlines()
    assert [(sense["title"], sense["anchors"]) for sense in map(json.loads, lines)] == [
        ("Syracuse, New York", 60),
        ("Syracuse Orange", 30),
    ]
    assert "no alias" in twite("kb", "lookup", "nothing", "--kb", small_kb.folder).stderr
