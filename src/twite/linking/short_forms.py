"""The short forms by which people refer to an entity that their readers already have in mind."""

import re
from collections.abc import Iterator
from itertools import permutations, product

from twite.kb.editions import edition_of
from twite.text.folding import fold


class Short:
    """Bits that say how a span shortens an entity, and who says that the entity is meant."""

    FIRST_NAME = 1
    LAST_NAME = 2
    INITIALS = 4
    PART = 8
    BY_POST = 16  # the post names the entity in full
    ADDED = 32  # the KB does not list the span among the entity's aliases
    NAMES = ("first_name", "last_name", "initials", "part", "by_post", "added")


_QUALIFIER = re.compile(r" \(.*|,? (?:Jr\.?|Sr\.?|I[IV]+)$|, .*")


def short_forms(title: str, *, is_person: bool) -> Iterator[tuple[str, int]]:
    """Keys, each with its `Short` bit."""
    name = _QUALIFIER.sub("", title)
    series, year = _series_and_year(name)
    words = series.split()
    if not 1 < len(words) + bool(year) < 8:
        return
    keys = list(map(fold, words))
    if is_person:
        yield from ((keys[0], Short.FIRST_NAME), (keys[-1], Short.LAST_NAME))
        yield from ((key, Short.PART) for key in (*keys[1:-1], keys[0] + keys[-1], "".join(keys[1:])))
        yield fold("".join(word[:1] for word in re.split("[ -]", name))), Short.INITIALS
        return
    named = [at for at, word in enumerate(words) if not word.islower()]
    parts = [("".join(keys[a : b + 1]), Short.PART) for a in named for b in named if a <= b]
    for start in named[:2]:
        parts.append((fold("".join(words[at][0] for at in named if at >= start)), Short.INITIALS))
    yield from parts
    if year:
        for key, form in parts:
            yield from ((key + year, form), (key + year[2:], form), (year + key, form))


def event_tags(title: str, places: list[str]) -> Iterator[str]:
    """For an event's edition, the keys that join its name, its year and one of these places."""
    series, year = _series_and_year(title)
    if year:
        keys = list(map(fold, series.split()))
        for place, name, digits in product(
            places, ("".join(keys), "".join(keys[1:]), ""), (year, year[2:], "")
        ):
            if name or digits:
                yield from map("".join, permutations((place, name, digits)))


def _series_and_year(title: str) -> tuple[str, str]:
    edition = edition_of(title)
    return (edition.series, edition.year) if edition and edition.year else (title, "")
