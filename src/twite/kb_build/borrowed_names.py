"""The nicknames that one listed entity shares with another: "Oscars" also means this year's ceremony."""

import re
from collections.abc import Iterator

from twite.kb.editions import edition_of, with_year
from twite.kb_build.lists import Listed, Lists
from twite.kb_build.short_names import NATIONAL_TEAM

_WOMENS_CLUB = re.compile(r"(.+?) (?:(?:A?\.?F\.?C\.? )?Women|W\.?F\.?C\.?|Femení|Femenino|Féminine?)")
_OLYMPICS = re.compile(r"(?:Summer|Winter) (Olympic|Paralympic)s")


def borrowed_names(entity: Listed, lists: Lists) -> Iterator[str]:
    if entity.type == "MISC" and (edition := edition_of(entity.title)):
        series, year, _ = edition
        titles = [series, series.removeprefix("Men's ")]
        if games := _OLYMPICS.fullmatch(series):
            titles += [f"{series[:-1]} Games", f"{games[1]} Games"]
        is_event = not {"sports event", "event", "award"}.isdisjoint(entity.kinds)
        for name in _names_of(titles, "MISC", lists) if is_event else ():
            yield from with_year(name, year)
    elif entity.type == "ORG" and (club := _WOMENS_CLUB.fullmatch(entity.title)):
        titles = [f"{club[1]}{ending}" for ending in ("", " F.C.", " CF")]
        yield from _names_of(titles, "ORG", lists)
    elif entity.type == "ORG" and (team := NATIONAL_TEAM.fullmatch(entity.title)):
        yield from filter(str.isupper, _names_of([team[1]], "LOC", lists))


def _names_of(titles: list[str], type_: str, lists: Lists) -> list[str]:
    lenders = [lender for title in titles if (lender := lists.find(title, type_)) and lender.type == type_]
    names = [
        name for lender in lenders for name in (lender.title, *lender.main_aliases, *lender.other_aliases)
    ]
    return [name for name in dict.fromkeys(names) if not re.search(r"\d{4}", name)]
