import json

import pytest

from twite import Linker, Post, Span, TwiteError

HEADER = "action,aliases,title,id,kind,case_sensitive\n"


@pytest.fixture
def with_rows(tmp_path, builtin_kb):
    def make(rows, header=HEADER, **options):
        (tmp_path / "mine.csv").write_text(header + rows, "utf-8")
        return Linker(builtin_kb, entities=tmp_path / "mine.csv", **options)

    return make


def links(linker, text):
    return [(m.text, m.entity_id or m.title) for m in linker.link(text).mentions if m.linked]


@pytest.mark.parametrize("method", ["joint", "tweeki", "prior", "collective"])
def test_new_entities_link_without_anchors(with_rows, method):
    linker = with_rows(
        ",Dr Z|@hankz,Hank Zelbowski,staff-7,scientist,\n,,Glimmer Pro,sku-1,product,\n", method=method
    )
    assert links(linker, "@hankz: Hank Zelbowski showed us the new Glimmer Pro in Berlin") == [
        ("@hankz", "staff-7"),
        ("Hank Zelbowski", "staff-7"),
        ("Glimmer Pro", "sku-1"),
        ("Berlin", "Berlin"),
    ]


def test_a_new_entity_beats_its_famous_namesake(with_rows):
    [mention] = with_rows(",,Michael Jordan,staff-9,scientist,\n").link("a talk by Michael Jordan").mentions
    assert (mention.entity_id, mention.type, mention.kind, mention.qid, mention.url) == (
        "staff-9",
        "PER",
        "scientist",
        None,
        None,
    )


def test_a_new_entity_named_like_other_things(with_rows):
    assert links(with_rows(",,Phoenix,app-5,software,\n"), "Phoenix crashed again") == [("Phoenix", "app-5")]


def test_a_forbidden_alias_borrows_nothing(with_rows):
    linker = with_rows("forbid,ManU,,,,\n", method="collective", tagger="given")
    posts = [Post(name, mentions=[Span(0, len(name))]) for name in ("Manchester United", "ManU")]
    assert [post.mentions[0].linked for post in linker.link_many(posts)] == [True, False]


def test_an_alias_for_an_existing_entity(with_rows):
    assert links(with_rows(",Spreeathen,Berlin,,,\n"), "just landed in Spreeathen") == [
        ("Spreeathen", "Berlin")
    ]


def test_a_former_or_loosely_typed_title(tmp_path, small_kb):
    rows = "aliases,title\nBarry,Barack Hussein Obama\nBey,beyonce\n"
    (tmp_path / "mine.csv").write_text(rows)
    kb = Linker(small_kb, entities=tmp_path / "mine.csv").kb
    found = [kb.entity(int(kb.lookup(name)["entity"][0])).title for name in ("Barry", "Bey")]
    assert found == ["Barack Obama", "Beyoncé"]


def test_decomposed_accents_in_the_file(with_rows):
    linker = with_rows(",Ze\u0301dport,Berlin,,,\n", tagger="dictionary", method="prior")
    assert links(linker, "off to Zédport") == [("Zédport", "Berlin")]


def test_forbidding_an_alias_or_one_sense_of_it(with_rows):
    assert links(with_rows("forbid,Berlin,,,,\n"), "flying from Berlin to Paris") == [("Paris", "Paris")]
    assert links(with_rows("forbid,Liverpool,Liverpool F.C.,,,\n", method="prior"), "I love Liverpool") == [
        ("Liverpool", "Liverpool")
    ]


def test_a_pin_holds_where_the_tagger_misses_but_not_inside_a_longer_name(with_rows):
    linker = with_rows("pin,united|@ua_help,United Airlines,,,\n")
    assert links(linker, "@ua_help we stand united in the United States #united") == [
        ("@ua_help", "United Airlines"),
        ("united", "United Airlines"),
        ("United States", "United States"),
        ("#united", "United Airlines"),
    ]


def test_case_sensitive_rules_leave_other_spellings_alone(with_rows, linker):
    pinned = with_rows("pin,United,United Airlines,,,yes\nforbid,PARIS,,,,yes\n")
    assert links(pinned, "United we stand") == [("United", "United Airlines")]
    assert links(pinned, "flying to PARIS") == []
    for text in ("we stand united", "flying to Paris"):
        assert pinned.link(text) == linker.link(text)


def test_a_file_as_a_spreadsheet_saves_it(with_rows):
    header = "\ufeffsep=;\r\nMy names;;\r\nTitle; ID ;Lat;Lon;Notes\r\n"
    [mention] = (
        with_rows(';;;;\r\nZedport;7;41,5;-81,75;"two\r\nlines"\r\n', header)
        .link("moving to Zedport")
        .mentions
    )
    assert (mention.entity_id, mention.lat, mention.lon) == ("7", 41.5, -81.75)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (",Bärlin,Berlinn,,,\n", "line 2: the KB has no entity titled 'Berlinn'; did you mean 'Berlin'"),
        (",Barry,Obama (president),,,\n", "did you mean .*'Barack Obama'"),
        (",x,Qqqzzz Vvv,,,\n", "check it with `twite kb lookup`"),
        ("ban,Berlin,,,,\n", "line 2: action is 'ban'"),
        ("pin,X,,,,\n", "needs a title, qid or id"),
        (",,A,1,,\n,,B,1,,\n", "line 3: the id 1 already belongs to A"),
        ("pin,Ham,Berlin,,,\npin,ham,Paris,,,\n", "line 3: this contradicts line 2"),
        ("pin,.c,Berlin,,,\n", "cannot be told from 'c'"),
        (",!!!,Berlin,,,\n", "letters or digits"),
        (",a,Paris, Texas,1,city,no\n", "more cells than the header"),
        (',"a,Berlin,,,\n', "quotation marks"),
    ],
)
def test_bad_rows_are_named(with_rows, rows, message):
    with pytest.raises(TwiteError, match=message):
        with_rows(rows)


def test_a_misspelt_column_is_not_ignored(with_rows):
    with pytest.raises(TwiteError, match="is it action"):
        with_rows("forbid,Berlin\n", "acton,aliases\n")


def test_workers_get_the_entities_too(twite, tmp_path):
    (tmp_path / "mine.csv").write_text("action,aliases,title,id\npin,zed,Zed,z1\n")
    (tmp_path / "posts.txt").write_text("see zed\n" * 2000)
    lines = twite("link", "posts.txt", "--entities", "mine.csv", "--workers", 2).stdout.splitlines()
    assert [json.loads(line)["mentions"][0]["entity_id"] for line in lines] == ["z1"] * 2000
