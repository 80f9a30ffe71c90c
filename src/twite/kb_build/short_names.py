"""The names that people shorten a title to, which anchors and redirects often lack."""

import re
from collections.abc import Iterator

from twite.kb.editions import edition_of, with_year
from twite.kb.layout import Flag

# Only teams and well-known entities go by a surname, by initials or by one part of their name.
_KNOWN_RANKS = 150_000
# Further down, a shop's initials or an airfield's first word nearly always mean something else.
_FAMOUS_RANKS = 50_000

_BRACKETED = re.compile(r" \([^()]*\)$")
_COMPANY_ENDING = re.compile(
    r"(?:,? (?:Inc\.?|Corporation|Corp\.?|Company|Co\.|plc|Ltd\.?|Limited|LLC|Group|Holdings|AG|SE|S\.A\.|"
    r"A?\.?F\.?C\.?|C\.?F\.?))+$"
)
_GENERATION = re.compile(r",? (?:Jr\.?|Sr\.?|I[IV]+)$")
_MIDDLE_INITIALS = re.compile(r"(?<=[a-z])(?: [A-Z]\.)+(?= )")
_PARTICLES = re.compile(r"al|bin|d[aeiu]|d[ao]s|de[lnr]|della|el|l[ae]|mac|st\.|ter|v[ao]n", re.IGNORECASE)
NATIONAL_TEAM = re.compile(r"(\D+?) (?:(?:wo)?men's )?(?:national .*|cricket )team")
_TEAM_TRIMMINGS = re.compile(
    r"^(?:[A-Z]{2,3}|\d\. F[A-Z]+) | (?:[A-Z]{2,3}|(?:[A-Z]\.){2,}|(?:F\.?C\.? )?(?:Women|Femen[ií]\w*)"
    r"|(?:(?:wo)?men's )?(?:football|basketball|baseball|ice hockey|soccer)"
    r"|(?:County )?(?:Cricket|Football) Club|in Formula One|F1 Team)$"
)
_ORGANISER = re.compile(r"^(?:(?:[A-Z]{3,8}|Men's|Summer) )+(?=[A-Z])")
_SEQUEL = re.compile(r"(.+?):? (?:Part )?(I{2,3}|IV|VI{0,3}|[2-8]|Two|Three)")
_NUMERALS = {"II": 2, "III": 3, "IV": 4, "V": 5, "VI": 6, "VII": 7, "VIII": 8, "Two": 2, "Three": 3}
_WORKS = ("film", "tv show", "video game", "book")
_OF_A_COUNTRY = r"of (?:the )?[A-Z]\w+(?: [A-Z]\w+)?"
# The kinds, if not all, a pattern for the whole name, and the short names that it gives.
_RULES: list[tuple[tuple[str, ...], str, str]] = [
    ((), r"University of (.+)", r"\1"),
    ((), r"(.+) (?:University|College)", r"\1"),
    ((), r"(.+?)(?: International)? (?:Airport|Stadium|Airlines|Airways|Air Lines)", r"\1"),
    ((), r"(.+) International Airport", r"\1 Airport|\1 International"),
    ((), r"United States (.+)", r"US \1"),
    ((), r"(.+) United States", r"\1 US"),
    ((), r"United States Department of (?:the )?(.+)", r"\1 Department|US \1 Department"),
    ((), r"(.+ Amendment) to the .+", r"\1"),
    ((), r"(.+ Act)(?: of|,)? \d{4}", r"\1"),
    ((), r"(?:Hurricane|Typhoon|Cyclone) (\w+)", r"\1"),
    (("government body",), r"(?:United States|[A-Z]\w+(?:an|ish|ese|ch|i)) ([A-Z].+)", r"\1"),
    (("government body", "political party"), rf"((?!Department|Ministry|Bank).+) {_OF_A_COUNTRY}", r"\1"),
    (("political party",), rf"(\w+) Party(?: {_OF_A_COUNTRY})?", r"\1"),
    (("city",), r"(.{4,}?)[ -](?:del?|d[aoi]|sur|upon|on|am|an|im|under)[ -].+", r"\1"),
    (("award",), r"(.+ (?:Award|Prize))s", r"\1"),
    (("award",), r".+ Award for (Best .+)", r"\1"),
    (("product",), r".*\b([A-Z]{1,3}-\d+)\b.*", r"\1"),
    (_WORKS, r"[A-Z]\w+ [A-Z]\w+'s (\w+ .+)", r"\1"),
    (
        ("company", "media outlet"),
        r"(.+) (?:Bank|Brands|Communications|Energy|Entertainment|Financial|Games|Industries"
        r"|International|Media|Motors?|Networks?|News|Pharmaceuticals|"
        r"Pictures|Records|Studios?|Systems|Technologies)",
        r"\1",
    ),
]
_SHORTENINGS = [(kinds, re.compile(pattern), names.split("|")) for kinds, pattern, names in _RULES]


def short_names(title: str, type_: str | None, kind: str | None, rank: int) -> Iterator[tuple[str, Flag]]:
    name = _BRACKETED.sub("", title) if title.endswith(")") else title
    if type_ in ("LOC", None):
        name = name.partition(", ")[0]
    if type_ == "ORG":
        name = _COMPANY_ENDING.sub("", name)
    if name != title:
        yield name, Flag.SHORT_TITLE
    if "&" in name:
        yield name.replace("&", " "), Flag.PART
    if " " not in name:
        return
    if kind == "sports team":
        yield from ((part, Flag.PART) for part in _team_names(name))
    elif type_ == "PER":
        yield from _personal_names(name) if rank < _KNOWN_RANKS else ()
    elif rank < (_KNOWN_RANKS if kind in ("city", "school", "sports event") else _FAMOUS_RANKS):
        yield from ((part, Flag.PART) for part in _parts(name, kind))
        initials = "".join(word[0] for word in name.removeprefix("The ").split() if word[0].isupper())
        if 2 < len(initials) < 6 and type_ and name[0].isalpha():
            yield initials, Flag.INITIALS


def _personal_names(name: str) -> Iterator[tuple[str, Flag]]:
    plain = _MIDDLE_INITIALS.sub("", _GENERATION.sub("", name))
    words = plain.split()
    if not 1 < len(words) < 5 or "of" in words or not words[-1][0].isupper() or words[-1].isupper():
        return
    yield words[-1], Flag.SURNAME
    if plain != name:
        yield plain, Flag.PART
    if len(words) > 2 and "the" not in words:
        # "van der Sar" starts at its first particle, and "García Márquez" has two words.
        start = next((at for at, word in enumerate(words[1:-1], 1) if _PARTICLES.fullmatch(word)), -2)
        yield " ".join(words[start:]), Flag.SURNAME


def _team_names(name: str) -> Iterator[str]:
    if national := NATIONAL_TEAM.fullmatch(name):
        # Scoreboards and match hashtags mostly use a country's first three letters.
        yield from [national[1]] + [national[1][:3].upper()] * (" " not in national[1])
        return
    plain = _TEAM_TRIMMINGS.sub("", name)
    if plain != name:
        yield plain
    if " " in plain and plain[0].isalpha():
        yield from plain.rsplit(" ", 1)


def _parts(name: str, kind: str | None) -> Iterator[str]:
    if name.startswith("The ") and kind != "song":
        yield name.removeprefix("The ")
    main, colon, subtitle = name.partition(": ")
    if colon:
        yield from [subtitle] + [main] * (kind in _WORKS)
    if kind in _WORKS and (sequel := _SEQUEL.fullmatch(name) or _SEQUEL.fullmatch(main)):
        yield from (sequel[1], f"{sequel[1]} {_NUMERALS.get(sequel[2], sequel[2])}")
    if kind in ("sports event", "event", "award") and (edition := edition_of(name)):
        series, year, _ = edition
        for short in dict.fromkeys([series, _ORGANISER.sub("", series)]):
            yield from (each for each in with_year(short, year) if each != name and not each.islower())
    for kinds, pattern, templates in _SHORTENINGS:
        if (not kinds or kind in kinds) and (found := pattern.fullmatch(name)):
            yield from map(found.expand, templates)
