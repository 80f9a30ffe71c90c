import pytest

from twite.kb_build.short_names import short_names


def shortened(title, type_, kind, rank=0):
    return {name for name, _ in short_names(title, type_, kind, rank)}


@pytest.mark.parametrize(
    ("title", "type_", "kind", "expected"),
    [
        ("Ken Griffey Jr.", "PER", None, {"Griffey", "Ken Griffey"}),
        ("Edwin van der Sar", "PER", "athlete", {"Sar", "van der Sar"}),
        ("William the Conqueror", "PER", "royal", {"Conqueror"}),
        ("Paris, Texas", "LOC", "city", {"Paris"}),
        ("Fulham F.C.", "ORG", "sports team", {"Fulham"}),
        ("SC Freiburg", "ORG", "sports team", {"Freiburg"}),
        ("Arsenal F.C. Women", "ORG", "sports team", {"Arsenal"}),
        ("Ghana national football team", "ORG", "sports team", {"Ghana", "GHA"}),
        ("Bay Area Rapid Transit", "ORG", None, {"BART"}),
        ("Butler Bulldogs men's basketball", "ORG", "sports team", {"Butler Bulldogs", "Butler", "Bulldogs"}),
        ("Rocky IV", "MISC", "film", {"Rocky", "Rocky 4"}),
    ],
)
def test_all_the_short_names(title, type_, kind, expected):
    assert shortened(title, type_, kind) == expected


@pytest.mark.parametrize(
    ("title", "type_", "kind", "expected"),
    [
        ("2022 FIFA World Cup", "MISC", "sports event", {"World Cup", "World Cup 2022", "FIFA World Cup 22"}),
        ("UEFA Euro 2024", "MISC", "sports event", {"Euro 2024"}),
        ("2024 Summer Olympics", "MISC", "sports event", {"Olympics"}),
        ("Top Gun: Maverick", "MISC", "film", {"Top Gun", "Maverick"}),
        ("Supreme Court of Canada", "ORG", "government body", {"Supreme Court"}),
        ("United States Department of Energy", "ORG", "government body", {"US Energy Department"}),
        ("Liberal Party of Canada", "ORG", "political party", {"Liberal Party", "Liberal"}),
    ],
)
def test_some_of_the_short_names(title, type_, kind, expected):
    assert expected <= shortened(title, type_, kind)


def test_an_obscure_company_gets_no_guessed_names():
    assert shortened("Big Yellow Energy", "ORG", "company") == {"BYE", "Big Yellow"}
    assert shortened("Big Yellow Energy", "ORG", "company", rank=70_000) == set()
