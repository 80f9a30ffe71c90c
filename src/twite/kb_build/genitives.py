"""German genitives, such as "Chinas" and "Merkels". The tagger often misses a form that is no alias."""

import re
from collections.abc import Iterator

from twite.kb_build.lists import Listed

_AREAS = {"country", "state", "region"}
_HOUSEHOLD_FAME = 4
# Not after a sibilant, nor for an acronym. With three letters or fewer, the result is often a word: "uns".
_TAKES_AN_S = re.compile(r"\w{3}[^\W\dA-Zsßxz]$")


def german_genitives(entity: Listed) -> Iterator[str]:
    is_famous = max(entity.local_fame.get("de", 0), entity.fame - 1) >= _HOUSEHOLD_FAME
    title = entity.title.partition(" (")[0]
    if entity.type == "PER" and is_famous:
        names = [title, title.rpartition(" ")[2]]
    elif entity.type == "LOC" and "de" in entity.local_fame and (is_famous or _AREAS & {*entity.kinds}):
        names = [each.name for each in entity.local_names if each.language == "de" and each.is_main] or [
            title
        ]
    else:
        names = []
    return (f"{name}s" for name in dict.fromkeys(names) if _TAKES_AN_S.search(name))
