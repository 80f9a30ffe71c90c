"""Posts as the location models see them: their words, the places they mention, and their origin."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import median
from typing import Literal, NamedTuple

from twite.geo.locating import Whereabouts

Level = Literal["post", "author"]
_WORD = re.compile(r"[@#]?\w+(?:'\w+)*")
_ADDRESS = re.compile(r"https?://\S+")


class Example(NamedTuple):
    id: str
    author: str | None
    text: str
    places: Sequence[Whereabouts]
    origin: Whereabouts | None = None


def words_of(example: Example, *, with_places: bool, most: int | None = None) -> list[str]:
    """As in the paper, each place's nearest city and its state follow the text. Each is one token here."""
    words = _WORD.findall(_ADDRESS.sub(" ", example.text).lower().replace("’", "'"))[:most]
    for place in example.places[:most] if with_places else ():
        words += [f"in {place.city.name}, {place.city.state}"] if place.city else []
        words.append(f"in {place.state}")
    return words


def by_author(examples: Sequence[Example]) -> list[list[int]]:
    """Each author's posts. A post without an author stands alone."""
    groups: dict[str | int, list[int]] = defaultdict(list)
    for index, example in enumerate(examples):
        groups[example.author or index].append(index)
    return list(groups.values())


def groups_at(examples: Sequence[Example], level: Level) -> list[list[int]]:
    return by_author(examples) if level == "author" else [[post] for post in range(len(examples))]


def usual_origin(examples: Iterable[Example]) -> Whereabouts:
    """Where an author mostly posts from: their commonest city and state, and the middle of those posts."""
    origins = [example.origin for example in examples if example.origin]
    ((commonest, _),) = Counter(map(labels_of, origins)).most_common(1)
    there = [origin for origin in origins if labels_of(origin) == commonest]
    return there[0]._replace(lat=median(each.lat for each in there), lon=median(each.lon for each in there))


def labels_of(origin: Whereabouts) -> tuple[str, str]:
    """The state and the city of a point in the United States."""
    return origin.state or "", f"{origin.city.name}, {origin.city.state}" if origin.city else ""
