import pytest

from tests.report.corpus import marked
from twite import TwiteError

EVENT = {"type": "MISC", "kind": "sports event"}
POSTS = [
    marked(1, "Cup and Qatar22", ("Cup", "FIFA World Cup", EVENT), ("Qatar22", "2022 FIFA World Cup", EVENT)),
    marked(2, "Qatar22", ("Qatar22", "2022 FIFA World Cup", EVENT)),
    marked(3, "WC in Lusail", ("WC", "World Cup", EVENT), ("Lusail", "Lusail, Qatar", {"qid": "Q7"})),
    marked(4, "#mundial", ("#mundial", None)),
]


@pytest.fixture
def merged(table, tmp_path):
    def merged(text, *columns, **options):
        (tmp_path / "m.csv").write_bytes(text.encode())
        return table(*columns or ("entity", "mentions", "posts"), posts=POSTS, merge="m.csv", **options)

    return merged


def test_a_post_counts_once_for_the_merged_entity(merged):
    rows = (
        "\ufeffEntity;Into\r\nworld cup;2022 FIFA World Cup\r\n2022_FIFA_World_Cup; FIFA World Cup\r\nQ7;\r\n"
    )
    assert merged(rows) == [("FIFA World Cup", 4, 3), ("Q7", 1, 1)]
    assert merged(rows, "source", "target", network="entities") == [("FIFA World Cup", "Q7")]


def test_a_new_name_takes_entities_and_unlinked_names(merged, table):
    rows = 'entity,into\nWorld Cup,The cup\nMundial,the cup\n"Lusail, Qatar",The cup\nFIFA Wold Cup,The cup\n'
    assert merged(rows, "title", "posts")[0] == ("The cup", 2)
    assert "Merged 3 " in table.remarks
    assert "FIFA Wold Cup (is it FIFA World Cup?)" in table.remarks


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n", "entity and into"),
        ("entity,into\nQ7,a\nQ7,b\n", "line 3.*already merged"),
        ("entity,into\nQ7,World Cup\nWorld Cup,Q7\n", "circle"),
        ("entity,into\nLusail, Qatar,a\n", "line 2"),
    ],
)
def test_wrong_merges(merged, text, message):
    with pytest.raises(TwiteError, match=message):
        merged(text)


def test_suggested_merges_can_be_used_as_they_are(report, table):
    others = (
        "Cricket World Cup",
        "Super Bowl LX",
        "Super Bowl LIX",
        "Premier League",
        "Indian Premier League",
    )
    posts = POSTS + [marked(title, "x", ("x", title, EVENT)) for title in others]
    report("--suggest-merges", "m.csv", posts=posts)
    assert table("title", "posts", posts=posts, merge="m.csv", types="MISC") == [
        ("FIFA World Cup", 3),
        ("Super Bowl", 2),
        ("Cricket World Cup", 1),
        ("Indian Premier League", 1),
        ("Premier League", 1),
    ]


def unlinked(table, names, linked=()):
    posts = [marked(n, name, (name, None)) for n, name in enumerate(names)]
    posts += [marked(f"l{n}", title, (title, title)) for n, title in enumerate(linked)]
    return dict(table("entity", "posts", posts=posts, unlinked=True))


def test_variants_of_an_unlinked_name_share_a_key(table):
    variants = [
        "Teo Varnhagen",
        "Teo Varnhagen",
        "#TeoVarnhagen",
        "téo varnhagen",
        "Teo Varnhagan",
        "Varnhagen",
    ]
    assert unlinked(table, variants) == {"unlinked:Teo Varnhagen": 6}


@pytest.mark.parametrize(
    ("names", "linked"),
    [
        (["Teo Varn", "Ida Varn", "Varn"], []),
        (["Teo Varn", "Varn"], ["Ida Varn"]),
        (["Nick Pope"] + ["Pope"] * 3, []),
        (["@zorka_one"] * 3 + ["@zorka_ona"], []),
        (["Mario Lopez"] * 3 + ["Maria Lopez"], []),
        (["Zorka"] * 3 + ["Zorko", "$ZORKA"], []),
        (["Project 2025"] * 3 + ["Project 2026"], []),
    ],
)
def test_other_names_stay_apart(table, names, linked):
    assert len(unlinked(table, names, linked)) == len({*names, *linked})
