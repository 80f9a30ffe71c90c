"""What users stored with Twite 0.1.0 still opens, whole. `make_version_1.py` says what the files hold."""

import gzip
import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.running_service import started
from twite import Linker, Post, Span, read_posts
from twite.cli.main import commands

QUICK = {"method": "prior", "tagger": "dictionary"}
LINKS = {"Barack Obama": 2, "Chicago": 1, "Beyoncé": 1, "Houston": 1, "Moonbeam Café": 1, "Seattle": 1}


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("version_1"), tmp_path / "stored"))


def twite(*arguments, status=0, stdin=None):
    result = CliRunner().invoke(commands, arguments, input=stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def records(*arguments):
    return [json.loads(line) for line in twite(*arguments).stdout.splitlines()]


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.name != "lock"}


@pytest.fixture(params=["kb", "tables"])
def kb(request):
    if request.param == "kb":
        return "kb"
    twite("kb", "build", "--tables", "tables", "--out", "compiled", "--no-core")
    return "compiled"


def test_a_kb_and_its_tables_keep_every_kind_of_fact(kb):
    [summary] = records("kb", "info", "--kb", kb)
    assert (summary["wiki"], summary["counts"]["entities"], summary["counts"]["links"]) == ("en", 9, 8)
    senses = records("kb", "lookup", "Chicago", "--kb", kb)
    assert [(each["title"], each["anchors"], each["description"]) for each in senses] == [
        ("Chicago", 90, "city in Illinois"),
        ("Chicago (band)", 10, "American rock band"),
    ]
    expected = {
        "Barack Hussein Obama": ("Barack Obama", "Q76", "PER", "politician"),
        "@BarackObama": ("Barack Obama", "Q76", "PER", "politician"),
        "Windy City": ("Chicago", "Q1297", "LOC", "city"),
        "Queen Bey": ("Beyoncé", "Q36153", "PER", "musician"),
        "Zorblax": ("Zorblax Airways", None, "ORG", "airline"),
        "$ZBX": ("Zorblax Airways", None, "ORG", "airline"),
        "Quindle Cup": ("Quindle Cup", None, "MISC", "event"),
    }
    linker = Linker(kb, method="prior", tagger="given")
    found = {name: linker.link(Post(name, mentions=[Span(0, len(name))])).mentions[0] for name in expected}
    assert {name: (it.title, it.qid, it.type, it.kind) for name, it in found.items()} == expected
    assert (found["Windy City"].lat, found["Windy City"].lon) == (41.88, -87.63)
    assert [each["qid"] for each in records("kb", "lookup", "Llanfoo", "--kb", kb)] == ["Q777"]


@pytest.mark.parametrize("method", ["joint", "tweeki", "collective", "prior"])
def test_every_method_links_with_the_kb_and_leaves_it_unchanged(method):
    before = contents("kb")
    post = Linker("kb", method=method).link("Barack Obama gave a speech in Seattle today")
    assert [mention.qid for mention in post.mentions] == ["Q76", "Q5083"]
    assert contents("kb") == before


def test_own_entities_add_pin_and_forbid():
    text = "From Moonbeam Cafe to H-Town with Zorblax"
    assert [each.title for each in Linker("kb", **QUICK).link(text).mentions][-1] == "Zorblax Airways"
    mentions = Linker("kb", entities="entities.csv", **QUICK).link(text).mentions
    cafe, houston = (each for each in mentions if each.linked)
    assert (cafe.title, cafe.entity_id, cafe.type, cafe.kind) == ("Moonbeam Café", "shop-1", "ORG", "company")
    assert (cafe.url, cafe.lat, cafe.lon, houston.qid) == ("https://cafe.example/", 41.9, -87.6, "Q16555")


@pytest.mark.parametrize("name", ["linked.jsonl", "linked.parquet"])
def test_records_are_counted_mapped_and_read(name):
    assert {row["title"]: row["mentions"] for row in records("report", name)} == LINKS
    liked = records("report", name, "--where", "likes>100")
    assert {row["title"] for row in liked} == {"Beyoncé", "Houston"}
    assert {"Chicago", "Houston", "Seattle"} <= {row["name"] for row in records("geo", "places", name)}
    posts = list(read_posts(name, keep="likes"))
    assert [(post.id, post.author, post.kept["likes"]) for post in posts] == [
        ("1001", "ana", "12"),
        ("1002", "ben", "340"),
        ("1003", "ana", "7"),
        ("1005", "cho", "0"),
        ("1006", "cho", "1"),
    ]
    assert (posts[0].created_at, posts[3].text) == ("2020-01-31T09:00:00", "Rain again in Seattle 🌧")


def test_new_settings_have_every_field_of_the_old_ones_and_replace_them():
    def fields(value, path=()):
        below = value.items() if isinstance(value, dict) else ()
        return {path}.union(*(fields(each, (*path, name)) for name, each in below))

    old = json.loads(Path("linked.jsonl.settings.json").read_text())
    options = "--kb kb --entities entities.csv --keep likes --candidates 1 --explain"
    command = f"link posts.csv -o linked.jsonl --overwrite --method prior --tagger dictionary {options}"
    twite(*command.split(), status=3)
    new = json.loads(Path("linked.jsonl.settings.json").read_text())
    assert fields(old) <= fields(new)
    assert new["inputs"][0]["sha256"] == old["inputs"][0]["sha256"]
    assert new["linker"]["entities"]["sha256"] == old["linker"]["entities"]["sha256"]
    assert new["linker"]["kb"]["build_id"] == old["linker"]["kb"]["build_id"]
    assert old["counts"].items() <= new["counts"].items()


def test_an_unfinished_run_is_kept_until_the_user_restarts():
    before = contents("stopped.jsonl.unfinished")
    command = ("link", "--text", "hi", "-o", "stopped.jsonl", "--kb", "kb")
    refusal = twite(*command, status=1).stderr
    assert "format 1" in refusal
    assert "--restart" in refusal
    assert contents("stopped.jsonl.unfinished") == before
    twite(*command, "--restart")
    assert not Path("stopped.jsonl.unfinished").exists()


def test_a_joint_model_is_the_one_that_decides():
    stored = json.loads(gzip.decompress(Path("joint.json.gz").read_bytes()))
    Path("joint.json").write_text(json.dumps(stored))
    text = "Good news from Houston today"
    assert [each.qid for each in Linker("kb", model="joint.json").link(text).mentions] == ["Q16555"]
    stored["full"]["layers"][-1][1] = [-50.0]
    Path("doubting.json").write_text(json.dumps(stored))
    assert not any(each.linked for each in Linker("kb", model="doubting.json").link(text).mentions)


def test_a_collective_model_links():
    linker = Linker("kb", method="collective", model="collective.json")
    posts = linker.link_many(["So proud of Barack Obama today", "Good news from Houston today"])
    assert [mention.qid for post in posts for mention in post.mentions] == ["Q76", "Q16555"]


@pytest.mark.parametrize("learner", ["linear", "bilstm"])
def test_a_location_model_knows_its_words(learner):
    if learner == "bilstm":
        pytest.importorskip("torch", reason="needs the geo extra")
    Path("new.txt").write_text("so tired lakeshore\nlunch now bayou\ngood day drizzle\n")
    guesses = records("geo", "predict", "new.txt", "--model", f"{learner}.model", "--kb", "kb")
    assert [each["city"] for each in guesses] == [
        "Chicago, Illinois",
        "Houston, Texas",
        "Seattle, Washington",
    ]


def test_labelling_goes_on_from_a_journal_and_its_gold():
    with started("label", "posts.csv", "-o", "gold.jsonl") as client:
        shown = [client.get(f"/label/posts/{place}").json() for place in range(4)]
        assert [each["status"] for each in shown] == ["accepted", "dropped", "open", "open"]
        assert [each["qid"] for each in shown[0]["mentions"]] == ["Q76", "Q1297"]
        assert [(each["start"], each["end"], each["type"]) for each in shown[2]["mentions"]] == [
            (9, 22, "ORG")
        ]
        assert [client.post("/label/undo", json={}).json()["place"] for _ in range(2)] == [2, 1]


def test_gold_is_scored():
    [scores] = records("eval", "gold.jsonl", "--kb", "kb", "--method", "prior")
    assert scores["links"]["f1"] == 100
