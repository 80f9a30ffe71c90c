"""The names that people shorten a title to, which anchors and redirects often lack."""

import re
from collections.abc import Iterator

from twite.kb.layout import Flag

# Only teams and well-known entities go by a surname, by initials or by one part of their name.
_KNOWN_RANKS = 150_000

_BRACKETED = re.compile(r" \([^()]*\)$")
_COMPANY_ENDING = re.compile(
    r"(?:,? (?:Inc\.?|Corporation|Corp\.?|Company|Co\.|plc|Ltd\.?|Limited|LLC|Group|Holdings|AG|S\.A\.|"
    r"A?\.?F\.?C\.?|C\.?F\.?))+$"
)
_GENERATION = re.compile(r",? (?:Jr\.?|Sr\.?|I[IV]+)$")
_NATIONAL_TEAM = re.compile(r"(\D+?) (?:(?:wo)?men's )?(?:national .*|cricket )team")
_COLLEGE_SPORT = re.compile(r" (?:(?:wo)?men's )?(?:football|basketball|baseball|ice hockey|soccer)$")
_SCHOOL = re.compile(r"University of (.+)|(.+) (?:University|College)")
_VENUE = re.compile(r"(.+?)(?: International)? (?:Airport|Stadium|Airlines|Airways|Air Lines)")


def short_names(title: str, type_: str | None, kind: str | None, rank: int) -> Iterator[tuple[str, Flag]]:
    name = _BRACKETED.sub("", title)
    if type_ in ("LOC", None):
        name = name.partition(", ")[0]
    if type_ == "ORG":
        name = _COMPANY_ENDING.sub("", name)
    if name != title:
        yield name, Flag.SHORT_TITLE
    if "&" in name:
        yield name.replace("&", " "), Flag.PART
    if (rank < _KNOWN_RANKS or kind == "sports team") and " " in name:
        yield from _parts(name, type_, kind)


def _parts(name: str, type_: str | None, kind: str | None) -> Iterator[tuple[str, Flag]]:
    if type_ == "PER":
        words = _GENERATION.sub("", name).split()
        if 1 < len(words) < 5 and "of" not in words and words[-1][0].isupper() and not words[-1].isupper():
            yield words[-1], Flag.SURNAME
        return
    if name.startswith("The ") and kind != "song":
        yield name.removeprefix("The "), Flag.PART
    if ": " in name:
        yield name.partition(": ")[2], Flag.PART
    initials = "".join(word[0] for word in name.removeprefix("The ").split() if word[0].isupper())
    if 2 < len(initials) < 6 and type_ and name[0].isalpha() and kind != "sports team":
        yield initials, Flag.INITIALS
    if part := _NATIONAL_TEAM.fullmatch(name) or _SCHOOL.fullmatch(name) or _VENUE.fullmatch(name):
        yield part[part.lastindex or 0], Flag.PART
    elif kind == "sports team" and name[0].isalpha():
        *place, nickname = _COLLEGE_SPORT.sub("", name).split()
        if place:
            yield " ".join(place), Flag.PART
            yield nickname, Flag.PART
