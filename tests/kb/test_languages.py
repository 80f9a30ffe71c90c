import json
import shutil

import numpy as np
import pytest

from tests.kb_build.imitation import run_kb
from tests.tables import write_table, write_tables
from twite import TwiteError
from twite.kb.layout import Flag
from twite.kb.overlay import Overlay
from twite.kb.store import KnowledgeBase
from twite.kb_build.compile import compile_kb

ENTITIES = [
    {"id": 1, "title": "Corona (beer)", "popularity": 9},
    {"id": 2, "title": "COVID-19", "popularity": 8},
    {"id": 3, "title": "Germany", "popularity": 7},
    {"id": 4, "title": "Ann Vole", "kind": "politician", "popularity": 6},
    {"id": 5, "title": "Udo Vole", "kind": "actor", "wiki": "de", "popularity": 1},
]
ENGLISH = [(1, "Corona", "anchor", 90, None), (2, "Corona", "anchor", 10, "en"), (4, "Vole", "main", 0, None)]
GERMAN = [
    (2, "Corona", "main", 0, "de"),
    (3, "Deutschland", "title", 50, "de"),
    (5, "Udo Vole", "title", 70, "de"),
    (3, "Alemania", "title", 0, "es"),
]


def compiled(folder, aliases):
    write_tables(folder / "tables", ENTITIES, [], [], [])
    names = ("entity", "alias", "source", "count", "language")
    write_table(folder / "tables/aliases.parquet", [dict(zip(names, row, strict=True)) for row in aliases])
    compile_kb(folder / "tables", folder / "kb", core_list=None)
    return KnowledgeBase(folder / "kb")


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("languages"), ENGLISH + GERMAN)


def titles(kb, name):
    return [kb.entity(number).title for number in kb.lookup(name)["entity"].tolist()]


def test_a_name_has_its_own_priors_in_each_language(kb):
    german = kb.in_language("de")
    assert titles(kb, "Corona") == titles(kb.in_language("es"), "Corona") == ["Corona (beer)", "COVID-19"]
    assert titles(german, "Corona") == ["COVID-19", "Corona (beer)"]
    assert (german.lookup("Corona")["flags"] & Flag.IN_LANGUAGE > 0).tolist() == [True, False]
    assert german.lookup("Corona")["prior"].sum() == pytest.approx(1)
    assert titles(german, "Deutschland") == titles(german, "Germany") == ["Germany"]
    assert titles(german, "Alemania") == titles(german.in_language("en"), "Deutschland") == []
    assert (kb.languages, kb.in_language("de"), kb.in_language("en")) == (["en", "de", "es"], german, kb)


def test_lookup_in_a_language(kb):
    found = run_kb("lookup", "Deutschland", "--lang", "DE", "--kb", kb.folder)
    assert json.loads(found)["title"] == "Germany"


def test_a_guessed_surname_does_not_displace_a_stated_name(kb):
    assert titles(kb.in_language("de"), "Vole") == ["Ann Vole", "Udo Vole"]


def test_prefixes_and_ranks_are_the_languages(kb):
    german, udo = kb.in_language("de"), kb.by_title("Udo Vole")
    assert dict(german.prefixes("coronabeerx")) == {
        key: german.alias_number(key) for key in ("corona", "coronabeer")
    }
    assert (kb.ranks(np.array([udo])), german.ranks(np.array([udo]))) == (4, 0)
    assert german.entity(udo).url == "https://de.wikipedia.org/wiki/Udo_Vole"


def test_further_languages_leave_english_as_it_was(kb, tmp_path):
    alone = compiled(tmp_path, ENGLISH)
    assert alone.manifest.files["aliases.marisa"] == kb.manifest.files["aliases.marisa"]
    assert alone.senses.tolist() == kb.senses[: len(alone.senses)].tolist()
    assert titles(kb, "Udo Vole") == []


@pytest.mark.parametrize(("code", "word"), [("de", "sind"), ("it", "della"), ("nl", "hebben")])
def test_word_frequencies_are_the_languages_whether_stored_or_not(kb, code, word):
    assert kb.in_language(code).frequencies.zipf(word) > 6 > 4 > kb.frequencies.zipf(word)


def test_a_version_1_kb_has_its_own_names_in_any_language(small_kb, tmp_path):
    manifest = shutil.copytree(small_kb.folder, tmp_path / "kb") / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"version": 1}))
    view = KnowledgeBase(tmp_path / "kb").in_language("de")
    assert (titles(view, "Obama"), view.frequencies.zipf("und") > 7) == (["Barack Obama"], True)
    assert view.by_title("Barack Hussein Obama") == view.by_title("Barack Obama") is not None


def test_own_entities_hold_in_every_language(kb, tmp_path):
    (tmp_path / "mine.csv").write_text("action,aliases,title,id\nforbid,Corona,COVID-19,\n,,Zed,z1\n")
    overlay = Overlay(kb, tmp_path / "mine.csv")
    german = overlay.in_language("de")
    assert isinstance(german, Overlay)
    found = [titles(german, name) for name in ("Corona", "Zed", "Deutschland")]
    assert found == [["Corona (beer)"], ["Zed"], ["Germany"]]
    assert (german.language, german.frequencies.zipf("sind") > 6) == ("de", True)
    assert titles(overlay, "Deutschland") == []


def test_a_bad_language_code_is_named(tmp_path):
    with pytest.raises(TwiteError, match=r"not like de .*'\.\./x'"):
        compiled(tmp_path, [(1, "Corona", "main", 0, "../x")])
