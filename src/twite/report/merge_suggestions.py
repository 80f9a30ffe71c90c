"""Entities that a study would probably count as one, in the format of `--merge`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from twite.reading.linked import LinkedCorpus

HEADER = ("entity", "into", "reason", "posts")
_MOST_ENTITIES = 2000
_EDITION = re.compile(
    r"^(?:\d{4}(?:[-–/]\d{2,4})?|\d+(?:st|nd|rd|th)) | \d{4}(?:[-–/]\d{2,4})?$| \(?season \d+\)?$| season$"
)
_NUMERAL = re.compile(r" (?:[IVXL]+|\d+)$")
_EVENTS = ("sports event", "event", "award", "sports league", None)
_WITH_EDITIONS = (*_EVENTS, "sports team", "tv show")


class _Entity(NamedTuple):
    key: str
    name: str
    type: str | None
    kind: str | None
    posts: int


def likely_merges(corpus: LinkedCorpus) -> list[tuple[str, str, str, int]]:
    """It needs the table `counts`."""
    entities = [
        _Entity(*row)
        for row in corpus.rows(
            f"""select entity, name, type, kind, sum(posts)::bigint as size
                from counts join entities using (entity) where entity in (select link from mentions)
                group by all order by size desc, entity limit {_MOST_ENTITIES}"""
        )
    ]
    found: dict[_Entity, tuple[str, str]] = {}
    for entity, *merge in (*_namesakes(entities), *_editions(entities)):
        found.setdefault(entity, (merge[0], merge[1]))
    return [
        (each.key if found[each][0] == each.name else each.name, *found[each], each.posts)
        for each in entities
        if each in found
    ]


def _namesakes(entities: list[_Entity]) -> Iterator[tuple[_Entity, str, str]]:
    """Files linked with two KBs may have one entity with its QID and without."""
    keys = {each.name: each.key for each in reversed(entities) if each.key != each.name}
    for each in entities:
        if each.key == each.name and each.name in keys:
            yield each, keys[each.name], "the same title"


def _editions(entities: list[_Entity]) -> Iterator[tuple[_Entity, str, str]]:
    series: dict[str, list[_Entity]] = defaultdict(list)
    for each in entities:
        if each.type not in ("PER", "LOC"):
            name = _EDITION.sub("", each.name) if each.kind in _WITH_EDITIONS else each.name
            series[_NUMERAL.sub("", name) if each.kind == "sports event" else name].append(each)
    events = [name for name, members in series.items() if any(each.kind in _EVENTS for each in members)]
    for name in sorted(events, key=len):
        wider = (other for other in events if series[other] and _belongs_to(name, other))
        if other := next(wider, None):
            series[other] += series[name]
            series[name] = []
    for name, members in series.items():
        for each in members if len(members) > 1 else ():
            if each.name != name:
                yield each, name, "a shorter name" if name.endswith(each.name) else "an edition or a part"


def _belongs_to(name: str, event: str) -> bool:
    """As "World Cup" and "FIFA World Cup final" do to "FIFA World Cup", but not "Cricket World Cup"."""
    organiser, _, rest = event.partition(" ")
    is_stage = name.startswith(f"{event} ") and name[len(event) + 1 :][:1].islower()
    return is_stage or (rest == name and " " in name and organiser.isupper())
