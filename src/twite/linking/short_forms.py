"""The short forms by which people refer to an entity that their readers already have in mind."""

import re
from collections.abc import Iterator
from itertools import permutations, product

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
_YEAR = re.compile(r"((?:19|20)\d\d)(?:–\d\d)? (.+)")


def short_forms(title: str, *, is_person: bool) -> Iterator[tuple[str, int]]:
    """Keys, each with its `Short` bit."""
    name = _QUALIFIER.sub("", title)
    dated = _YEAR.fullmatch(name)
    words = (dated[2] if dated else name).split()
    if not 1 < len(words) + bool(dated) < 8:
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
    if dated:
        for key, form in parts:
            yield from ((key + dated[1], form), (key + dated[1][2:], form), (dated[1] + key, form))


def event_tags(title: str, places: list[str]) -> Iterator[str]:
    """For an event's edition, the keys that join its name, its year and one of these places."""
    if dated := _YEAR.fullmatch(title):
        keys = list(map(fold, dated[2].split()))
        for place, name, year in product(
            places, ("".join(keys), "".join(keys[1:]), ""), (dated[1], dated[1][2:], "")
        ):
            if name or year:
                yield from map("".join, permutations((place, name, year)))
