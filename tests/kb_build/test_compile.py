from pathlib import Path

import pytest

from tests.tables import ALIASES, ENTITIES, write_tables
from twite import TwiteError
from twite.base.packaged import CORE_LIST
from twite.kb.store import KnowledgeBase
from twite.kb_build import compile as compiling
from twite.kb_build.compile import compile_kb
from twite.kb_build.publishing import published_whole


def built(tmp_path, core_list=None, **tables):
    compile_kb(write_tables(tmp_path / "tables", **tables), tmp_path / "kb", core_list=core_list)
    return KnowledgeBase(tmp_path / "kb")


@pytest.mark.parametrize(
    ("title", "type_", "kind"),
    [
        ("Syracuse, New York", "LOC", "city"),  # through a cycle of subclasses
        ("Barack Obama", "PER", "politician"),
        ("Syracuse Orange", "ORG", "sports team"),
        ("Zorblax Airways", "ORG", "airline"),
        ("Quindle (film)", "MISC", "film"),
        ("New York", "LOC", "state"),
        ("Quindle", None, None),
    ],
)
def test_types_and_kinds(small_kb, title, type_, kind):
    assert small_kb.entity(small_kb.by_title(title))[3:5] == (type_, kind)


def test_titles_alone_make_a_kb_and_take_the_core_list(tmp_path):
    kb = built(
        tmp_path, CORE_LIST, entities=[{"id": 5, "title": "Houston Astros"}], aliases=[], links=[], classes=[]
    )
    assert len(kb.entities) == 1
    assert kb.lookup("Stros")["entity"].tolist() == kb.lookup("@astros")["entity"].tolist() == [0]
    assert kb.entity(0).type == "ORG"


def test_the_core_list_can_be_left_out(small_kb):
    assert len(small_kb.lookup("@BarackObama")) == 0


def test_another_language_gets_its_own_addresses_and_no_core_list(tmp_path):
    (write_tables(tmp_path / "tables") / "tables.json").write_text('{"wiki": "nl"}')
    kb = built(tmp_path, CORE_LIST)
    assert kb.entity(kb.by_qid("Q76")).url == "https://nl.wikipedia.org/wiki/Barack_Obama"
    assert not kb.manifest.has_core_list


def test_priors_do_not_change_with_the_number_of_anchors(small_kb, tmp_path):
    aliases = [(*row[:3], 40 * row[3]) for row in ALIASES]
    compile_kb(write_tables(tmp_path / "tables", aliases=aliases), tmp_path / "kb", core_list=None)
    assert KnowledgeBase(tmp_path / "kb").senses["prior"] == pytest.approx(small_kb.senses["prior"])


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"entities": []}, "entities.parquet is missing"),
        ({"entities": [{"title": "A"}]}, "lacks the column id"),
        ({"entities": [*ENTITIES, {"id": 1, "title": "B"}]}, "used twice"),
        ({"entities": [*ENTITIES, {"id": 99, "title": " "}]}, "neither a title nor a qid"),
        ({"entities": [*ENTITIES, {"id": 99, "qid": "42"}]}, "not like Q42"),
        ({"entities": [*ENTITIES, {"id": 99, "title": "B", "lat": 120.0}]}, "out of range"),
        ({"entities": [{"id": "one", "title": "A"}]}, "cannot read .*entities.parquet"),
        ({"aliases": [(404, "Ghost", "anchor", 1)]}, "no known entity .*Ghost"),
    ],
)
def test_bad_tables_are_named_and_leave_nothing(tmp_path, tables, message):
    with pytest.raises(TwiteError, match=message):
        built(tmp_path, **tables)
    assert [path.name for path in tmp_path.iterdir()] == ["tables"]


def test_a_failed_build_leaves_the_old_kb(tmp_path, monkeypatch):
    before = built(tmp_path).manifest

    def fail(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(compiling, "write_topics", fail)
    with pytest.raises(TwiteError, match="No space"):
        built(tmp_path)
    assert KnowledgeBase(tmp_path / "kb").manifest == before


def test_the_same_tables_give_the_same_build(tmp_path):
    assert built(tmp_path).manifest.build_id == built(tmp_path).manifest.build_id


def test_a_folder_with_other_files_is_never_replaced(tmp_path):
    (tmp_path / "kb").mkdir()
    (tmp_path / "kb" / "thesis.tex").write_text("years of work")
    with pytest.raises(TwiteError, match=r"thesis\.tex"):
        built(tmp_path)
    assert (tmp_path / "kb" / "thesis.tex").exists()


def test_a_kb_is_replaced_while_its_files_cannot_be_moved(tmp_path, monkeypatch):
    in_use, rename, unlink = built(tmp_path), Path.rename, Path.unlink

    def as_on_windows(change):
        def changed(path, *arguments, **options):
            if path == tmp_path / "kb" or path.parent == tmp_path / "kb":
                raise PermissionError("The file is being used by another process")
            return change(path, *arguments, **options)

        return changed

    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", as_on_windows(rename))
        patch.setattr(Path, "unlink", as_on_windows(unlink))
        assert built(tmp_path, entities=[*ENTITIES, {"id": 99, "title": "Newcomer"}]).by_title("Newcomer")
    assert in_use.by_title("Newcomer") is None
    assert built(tmp_path).manifest.subfolder == ""
    assert not any(path.is_dir() for path in (tmp_path / "kb").iterdir())


@pytest.mark.parametrize(
    ("version", "message"), [(0, "version 0"), ('"1"', "version '1'"), (9, "newer format")]
)
def test_unknown_versions_of_tables_are_refused(tmp_path, version, message):
    (write_tables(tmp_path / "tables") / "tables.json").write_text(f'{{"version": {version}}}')
    with pytest.raises(TwiteError, match=message):
        built(tmp_path)


def test_spellings_that_only_a_redirect_tells_apart(tmp_path):
    redirects = {"ZED": 2, "Zed": 3, "Zed!": 4, "Ze-d": 5, "!!!": 8, "Quindle": 9, "old name": 1}
    kb = built(tmp_path, aliases=[(entity, name, "redirect", 0) for name, entity in redirects.items()])
    expected = {name: ENTITIES[entity - 1]["title"] for name, entity in redirects.items()}
    expected |= {"Quindle": "Quindle", "zed": "Barack Obama", "Old_Name": "Syracuse, New York"}
    assert {name: kb.text("title", kb.by_title(name)) for name in expected} == expected
    assert kb.by_title("Zed?") is kb.by_title("Zéd") is None


def test_only_the_root_of_a_website_is_a_handle(tmp_path):
    sites = [
        "https://www.Zed.example/",
        "news.zed.example",
        "https://host.example/zed",
        "http://x.example?id=1",
    ]
    accounts = ["@zed.bsky.social", "Zed@toot.example"]
    kb = built(
        tmp_path, entities=[*ENTITIES, {"id": 99, "title": "Z", "websites": sites, "handles": accounts}]
    )
    for handle in ("@zed.example", "@news.zed.example", "@zed.bsky.social", "@zed@toot.example"):
        assert kb.lookup(handle)["entity"].tolist() == [kb.by_title("Z")]
    assert not any(len(kb.lookup(handle)) for handle in ("@host.example", "@x.example", "@zed", "@"))


def test_two_builds_cannot_write_one_kb(tmp_path):
    with published_whole(tmp_path / "kb"), pytest.raises(TwiteError, match="another build"):
        built(tmp_path)
