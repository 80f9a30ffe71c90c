import bz2
import gzip
import shutil

import duckdb
import pytest

from tests.kb_build import wiki
from twite import Linker, Post, TwiteError
from twite.kb.store import KnowledgeBase
from twite.kb_build.dumps import extract, shards
from twite.kb_build.dumps.pipeline import DumpBuild, build_from_dumps

PAGES = wiki.multistream(wiki.xml_parts())


def build(folder, files, **options):
    (folder / "dumps").mkdir(exist_ok=True)
    for name, content in files.items():
        if not (folder / "dumps" / name).exists():
            (folder / "dumps" / name).write_bytes(content)
    build_from_dumps(DumpBuild(folder / "kb", dumps=folder / "dumps", core_list=None, **options))
    return KnowledgeBase(folder / "kb")


def entity(kb, title):
    return kb.entity(kb.by_title(title))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dumps")
    kb = build(folder, {"a": PAGES, "b": wiki.page_props()}, keep_tables=folder / "tables")
    return kb, folder


def test_only_articles_are_entities(built):
    kb, folder = built
    assert {kb.text("title", number) for number in range(len(kb.entities))} == {
        "Zedport",
        "Zed Otters",
        "Ann Vole",
        "Tram",
    }
    assert sorted(path.name for path in folder.iterdir()) == ["dumps", "kb", "tables"]


def test_aliases(built):
    tables = built[1] / "tables"
    query = f"""select title, alias, source, count
                from '{tables}/aliases.parquet' join '{tables}/entities.parquet' on id = entity"""
    assert set(duckdb.sql(query).fetchall()) == {
        ("Ann Vole", "Ann Vole", "anchor", 1),
        ("Tram", "trams", "anchor", 1),
        ("Zed Otters", "Otters", "anchor", 2),
        ("Zedport", "Zed", "anchor", 2),
        ("Zedport", "Old Zed", "redirect", 0),
        ("Zedport", "Older Zed", "redirect", 0),
        *(
            (title, alias, "disambiguation", 0)
            for title in ("Zedport", "Zed Otters")
            for alias in ("Zed", "Zedd")
        ),
        ("Ann Vole", "Vole", "disambiguation", 0),
        *((title, title, "bold", 0) for title in ("Zedport", "Zed Otters", "Ann Vole")),
        ("Zedport", "The Zed", "bold", 0),
    }


def test_facts(built):
    kb, folder = built
    zedport = kb.by_title("Zedport")
    assert kb.entity(zedport)[1:7] == (
        "Q11",
        "https://en.wikipedia.org/wiki/Zedport",
        "LOC",
        "city",
        41.5,
        -81.75,
    )
    assert (kb.text("description", zedport), kb.text("handles", zedport)) == (
        "Port city in Ohio",
        "cityofzed",
    )
    assert kb.in_links(zedport).tolist() == [kb.by_title("Zed Otters")]
    assert "lighthouse" in kb.text("words", zedport).split()
    assert (entity(kb, "Ann Vole").kind, kb.text("description", kb.by_title("Ann Vole"))) == (
        "politician",
        "Ohio's mayor",
    )
    assert duckdb.sql(
        f"select abstract, page_id, infobox from '{folder}/tables/entities.parquet' where qid = 'Q11'"
    ).fetchall() == [("Zedport, or The Zed, is a town with many trams.", 1, "settlement")]


def test_every_form_of_a_dump_gives_the_same_kb(built, tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "_SMALLEST", 1)
    xml = "".join(wiki.xml_parts())
    forms = {
        "shards": {"p.xml.bz2": PAGES},
        "streams cut anywhere": {
            "p.xml.bz2": wiki.multistream(xml[at : at + 200] for at in range(0, len(xml), 200))
        },
        "twice": {"p.xml": xml.encode("utf-16"), "q.gz": gzip.compress(xml.encode()), "notes.txt": b"mine"},
    }
    for name, files in forms.items():
        (tmp_path / name).mkdir()
        kb = build(tmp_path / name, files | {"props": wiki.page_props()}, workers=2)
        assert kb.manifest.build_id == built[0].manifest.build_id, name
    assert len(shards.split(tmp_path / "shards/dumps/p.xml.bz2", b"<page>")) > 5


def test_wikidata(tmp_path):
    kb = build(tmp_path, {"pages": PAGES, "items": wiki.wikidata()}, wikidata=True)
    otters = kb.by_title("Zed Otters")
    assert (kb.entity(otters).qid, kb.entity(otters).kind, kb.entity(otters).lat) == ("Q12", "airline", None)
    for name in ("Zed Otters HC", "The Paws", "@oldotters", "@ZedOtters", "$OTT"):
        assert kb.lookup(name)["entity"].tolist() == [otters]
    assert kb.by_qid("Q13") is None
    kb = build(tmp_path, {}, wikidata=True, items_without_article=True)
    assert kb.entity(int(kb.lookup("Nameless Hill")["entity"][0]))[:2] == (None, "Q13")
    assert kb.by_qid("Q14") is None


def test_another_language_links_by_dictionary_and_ignores_other_wikis_tables(tmp_path):
    pages = {"Köln": "'''Köln''' liegt am [[Rhein]].", "Rhein": "Der Rhein fließt durch [[Köln]]."}
    notes = []
    kb = build(
        tmp_path,
        {"lb": wiki.multistream(wiki.xml_parts("lb", pages, {})), "en": wiki.page_props()},
        report=notes.append,
    )
    [mention] = Linker(kb).link(Post("mir fueren muer op Köln", lang="lb")).mentions
    assert (mention.url, mention.qid) == ("https://lb.wikipedia.org/wiki/K%C3%B6ln", None)
    assert any("no model for lb" in note for note in notes)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("cut.xml.bz2", PAGES[:-20]),
        ("no-footer.xml.bz2", wiki.multistream(wiki.xml_parts()[:-1])),
        ("flipped.xml.bz2", PAGES[:900] + b"\0\0" + PAGES[902:]),
        ("empty.xml.bz2", b""),
        ("zeros.bz2", bytes(100)),
        ("error-page.xml.bz2", b"<html>429</html>"),
        ("cut.sql.gz", wiki.page_props()[:-12]),
        ("cut.sql", gzip.decompress(wiki.page_props())[:-40]),
        ("open.json.bz2", bz2.compress(gzip.decompress(wiki.wikidata())[:-3])),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_dump_is_named_and_the_old_kb_stays(built, tmp_path, name, content):
    shutil.copytree(built[0].folder, tmp_path / "kb")
    with pytest.raises(TwiteError, match=f"{name} is truncated or corrupt"):
        build(tmp_path, {"good": PAGES, "items": wiki.wikidata(), name: content}, wikidata=True)
    assert KnowledgeBase(tmp_path / "kb").manifest == built[0].manifest


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes.txt": b"hello"}, "no XML dump"),
        ({"en": PAGES, "de": wiki.multistream(wiki.xml_parts("de"))}, "several wikis"),
        ({"x1.xml-p1p9.bz2": PAGES, "x3.xml-p20p29.bz2": PAGES}, "pages 10 to 19"),
        ({"enwiki-20250101-a": PAGES, "enwiki-20260101-a": PAGES}, "several dates"),
        ({"en": PAGES, "more.xml.bz2.part": b""}, "unfinished download"),
    ],
)
def test_a_folder_that_is_not_one_whole_dump_is_refused(tmp_path, files, message):
    with pytest.raises(TwiteError, match=message):
        build(tmp_path, files)


def test_an_interrupted_build_parses_only_what_is_left(built, tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "_SMALLEST", 1)
    parsed, write_part = [], extract._write_part

    def interrupted_once(job):
        parsed.append(job.shard)
        if len(parsed) == 4:
            raise KeyboardInterrupt
        return write_part(job)

    monkeypatch.setattr(extract, "_write_part", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        build(tmp_path, {"a": PAGES, "b": wiki.page_props()})
    assert not (tmp_path / "kb").exists()
    assert build(tmp_path, {}).manifest.build_id == built[0].manifest.build_id
    assert len(parsed) == len(set(parsed)) + 1 > 5


def test_real_excerpts(shared, twite, tmp_path):
    assert (
        twite(
            "kb", "build", "--dumps", shared / "dumps", "--wiki", "en", "--wikidata", "--out", "kb"
        ).returncode
        == 0
    )
    kb = KnowledgeBase(tmp_path / "kb")
    assert (entity(kb, "Albert Einstein").type, entity(kb, "Belgium").qid) == ("PER", "Q31")
    assert entity(kb, "Alabama").kind == "state"
