import json

from tests.tables import write_tables


def test_a_build_without_out_becomes_the_default_kb(twite, tmp_path):
    assert twite("kb", "build", "--tables", write_tables(tmp_path / "tables")).returncode == 0
    info = twite("kb", "info")
    summary = json.loads(info.stdout)
    assert (summary["counts"]["entities"], info.stderr) == (9, "")
    assert {"qid": "Q900", "label": "zzz", "type": "LOC", "entities": 1} in summary["commonest_classes"]


def test_lookup(twite, small_kb):
    lines = twite("kb", "lookup", "syracuse", "--kb", small_kb.folder, "--limit", 2).stdout.splitlines()
    assert [(sense["title"], sense["anchors"]) for sense in map(json.loads, lines)] == [
        ("Syracuse, New York", 60),
        ("Syracuse Orange", 30),
    ]
    assert "no alias" in twite("kb", "lookup", "nothing", "--kb", small_kb.folder).stderr
