import pytest

from tests.tables import write_tables
from twite.kb.store import KnowledgeBase
from twite.kb_build.compile import compile_kb
from twite.kb_build.lists import Lists

CORE = """title,qid,type,fame,description,main_aliases,other_aliases,handles
Ada Quill,Q900001,PER,5,"former US president, businesswoman",Quill,,adaquill
Zorbury F.C.,,ORG,3,football club,Zorbs,,
Zorb Cup,,MISC,4,football tournament,The Zorby,,
"""
COLUMNS = "title,kind,fame,description,main_aliases,other_aliases,handles,websites,related\n"
WRITTEN = """Ada Quill,writer,2,author,,,,,
Zorbury FC,sports team,4,football,Up the Zorbs,,,zorbury.example,
Bo Quill,athlete,2,footballer,Quill|Bobo,,adaquill,,Zorbury FC
2031 Zorb Cup,sports event,2,football,,,,,
Cy Drummer,musician,2,rock,,,,,
Nobody Atall,actor,3,film,,,,,
"""
GERMAN = "Zorbury F.C.,sports team,5,football,Die Zorben,,,,\n"


@pytest.fixture(scope="module")
def core_list(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lists")
    (folder / "written" / "de").mkdir(parents=True)
    (folder / "core.csv").write_text(CORE)
    (folder / "written" / "sport.csv").write_text(COLUMNS + WRITTEN)
    (folder / "written" / "de" / "sport.csv").write_text(COLUMNS + GERMAN)
    return folder / "core.csv"


@pytest.fixture(scope="module")
def kb(core_list):
    described = {
        "Ada Quill": "American businesswoman and actress",
        "Zorbury F.C.": None,
        "Bo Quill": None,
        "2031 Zorb Cup": None,
        "The Drummers": "English rock band",
        "Germany": "Country in Europe",
    }
    entities = [
        {"id": id_, "title": title, "description": described[title]} for id_, title in enumerate(described)
    ]
    aliases = [(4, "Cy Drummer", "redirect", 0)]
    tables = write_tables(core_list.with_name("tables"), entities, aliases, [], [])
    compile_kb(tables, core_list.with_name("kb"), core_list=core_list)
    return KnowledgeBase(core_list.with_name("kb"))


def titles(kb, name):
    return [kb.text("title", number) for number in kb.lookup(name)["entity"].tolist()]


def test_rows_of_one_entity_are_merged_under_the_core_title(core_list):
    club = Lists(core_list).find("Zorbury FC")
    assert (club.title, club.fame, club.redirects) == ("Zorbury F.C.", 4, ["Zorbury FC"])
    assert club.main_aliases == ["Zorbs", "Up the Zorbs"]


def test_a_more_famous_entity_keeps_its_name_and_handle(core_list):
    player = Lists(core_list).find("Bo Quill")
    assert (player.main_aliases, player.other_aliases, player.handles) == (["Bobo"], ["Quill"], [])


def test_the_lists_add_names_but_no_entities(kb):
    assert len(kb.entities) == 6
    assert kb.by_title("Zorbury FC") == kb.by_title("Zorbury F.C.")
    assert titles(kb, "Up the Zorbs") == titles(kb, "@zorbury.example") == ["Zorbury F.C."]


def test_the_core_lists_kind_wins_and_the_others_stay(kb):
    number = kb.by_title("Ada Quill")
    assert kb.entity(number).kind == "politician"
    assert set(kb.other_kinds(number)) == {"businessperson", "writer", "actor"}


def test_a_singer_who_redirects_to_the_band_does_not_make_it_a_person(kb):
    assert kb.entity(kb.by_title("The Drummers"))[3:5] == ("ORG", "band")


def test_related_entities_link_both_ways(kb):
    player, club = kb.by_title("Bo Quill"), kb.by_title("Zorbury F.C.")
    assert (kb.in_links(player).tolist(), kb.in_links(club).tolist()) == ([club], [player])


def test_an_edition_borrows_the_nicknames_of_its_series(kb):
    assert titles(kb, "The Zorby") == titles(kb, "The Zorby 2031") == ["2031 Zorb Cup"]


@pytest.mark.parametrize(("name", "title"), [("Die Zorben", "Zorbury F.C."), ("Deutschland", "Germany")])
def test_a_name_in_one_language_holds_only_there(kb, name, title):
    assert titles(kb.in_language("de"), name) == [title]
    assert titles(kb, name) == titles(kb.in_language("es"), name) == []
