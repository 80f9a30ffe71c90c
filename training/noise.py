"""Variations of training posts: other casing, other names from the KB, slips, pairs and lists."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import msgspec
import numpy as np

from training.datasets import Example
from training.posts_alone import common_first_names
from twite.kb.kinds import KIND_NAMES, KIND_NUMBERS
from twite.kb.store import KnowledgeBase
from twite.records import Span

# Hashtags keep their case, which decides how they split.
_PLAIN_WORD = re.compile(r"# ?\w+|([A-Za-zÀ-ÖØ-Þà-öø-þ][A-Za-zÀ-ÖØ-Þà-öø-þ']*)")
_QUALIFIER = re.compile(r" \(.*|, .*")
_SWAPPED_RANKS = 120_000
_LISTED_KINDS = ("airport", "city", "country", "state", "sports team", "politician", "athlete", "company")
_AND = {"es": "y", "pt": "e", "it": "e", "fr": "et", "de": "und"}
# A text, and its entity's type and title if it is a name.
Part = tuple[str, str | None, str | None]


def recased(text: str) -> str:
    """Mostly the text itself; else in lower case, ALL CAPS or Headline Case, at the same offsets."""
    return in_case(
        text, random.choices([str, str.lower, str.upper, _capitalised], [0.8, 0.11, 0.04, 0.05])[0]
    )


def in_case(text: str, change: Callable[[str], str]) -> str:
    return _PLAIN_WORD.sub(lambda found: change(found[1]) if found[1] else found[0], text)


def _capitalised(word: str) -> str:
    return word[0].upper() + word[1:]


def rewritten(example: Example, parts_for: Callable[[Span, str], Iterable[Part] | None]) -> Example:
    """With the parts that the function gives in place of each name. `None` leaves a name as it is."""
    old, text, spans, done = example.post.text, "", [], 0
    for span in example.post.mentions:
        name = old[span.start : span.end]
        text, done = text + old[done : span.start], span.end
        for part, type_, title in parts_for(span, name) or [(name, span.type or "", span.title)]:
            if type_ is not None:
                spans.append(Span(len(text), len(text) + len(part), type_ or None, None, title))
            text += part
    return replace(
        example, post=msgspec.structs.replace(example.post, text=text + old[done:], mentions=spans)
    )


def is_free(example: Example, span: Span) -> bool:
    """Whether a name is a plain one, and not inside a hashtag."""
    before = example.post.text[: span.start]
    return example.post.text[span.start].isalnum() and not re.search(r"[#@]\w*$", before)


class NameSwapper:
    """Puts the name of another entity of the same kind where a linked name stands."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb = kb
        self._by_kind: dict[int, list[str]] = defaultdict(list)
        entities = kb.entities[:_SWAPPED_RANKS]
        for number in np.flatnonzero(entities["kind"]).tolist():
            title = kb.text("title", number)
            name = _QUALIFIER.sub("", title)
            if 2 < len(name) < 32 and not name.split()[-1].islower():
                self._by_kind[entities["kind"][number]] += [title] * (1 + int(entities["fame"][number]))
        self._by_kind.pop(KIND_NAMES.index("concept"), None)

    def __call__(self, example: Example) -> Example:
        def swapped(span: Span, name: str) -> list[Part] | None:
            number = self._kb.by_title(span.title) if span.title and name[0].isalnum() else None
            others = self._by_kind.get(self._kb.entities["kind"][number]) if number is not None else None
            if not others or random.random() > 0.7:
                return None
            new = _QUALIFIER.sub("", title := random.choice(others))
            new = new.split()[-1] if span.type == "PER" and " " not in name and random.random() < 0.6 else new
            new = new if is_free(example, span) else re.sub(r"\W", "", new)
            return [(new.lower() if name.islower() else new, span.type or "", title)]

        return rewritten(example, swapped)


class NameLister:
    """Adds names of the same kind to a name, as in "JFK-LAX" and "India, China and Canada"."""

    def __init__(self, kb: KnowledgeBase, examples: Sequence[Example]) -> None:
        places: dict[object, list[tuple[Example, Span]]] = defaultdict(list)
        kinds = [KIND_NUMBERS[kind] for kind in _LISTED_KINDS]
        for example in examples:
            for span in example.post.mentions:
                name, number = _text(example, span), kb.by_title(span.title) if span.title else None
                if number is not None and kb.entities["kind"][number] in kinds and is_free(example, span):
                    places[kb.entities["kind"][number], name.isupper(), example.post.lang].append(
                        (example, span)
                    )
        self._groups = [group for group in places.values() if len(group) > 20]

    def sample(self) -> Example:
        [group] = random.choices(self._groups, [len(each) ** 0.5 for each in self._groups])
        (example, chosen), *others = random.sample(group, random.choice((2, 2, 3, 4, 5)))
        last = random.choice([f" {_AND.get(example.post.lang or '', 'and')} ", ", "])
        joins = [random.choice("--/")] if len(others) == 1 else [*[", "] * (len(others) - 1), last]
        parts: list[Part] = [(_text(example, chosen), chosen.type or "", chosen.title)]
        for join, (other, span) in zip(joins, others, strict=True):
            parts += [(join, None, None), (_text(other, span), span.type or "", span.title)]
        return rewritten(example, lambda span, _: parts if span is chosen else None)


class PlaceSwapper:
    """Puts a town and its region or country where a town stands. The towns are those with namesakes."""

    def __init__(self, kb: KnowledgeBase, examples: Sequence[Example]) -> None:
        is_town = kb.entities["kind"] == KIND_NUMBERS["city"]
        self._places = [
            (example, span)
            for example in examples
            for span in example.post.mentions
            if span.title and (number := kb.by_title(span.title)) is not None and is_town[number]
            if is_free(example, span) and example.post.text[span.end : span.end + 1] != ","
        ]
        towns = np.flatnonzero(is_town & (kb.entities["parent"] >= 0)).tolist()
        self._kb, self._by_area = kb, defaultdict[int, list[int]](list)
        for town in towns:
            if town < _SWAPPED_RANKS // 20 or len(kb.lookup(self._name(town))) > 1:
                self._by_area[int(kb.entities["parent"][town])].append(town)

    def sample(self) -> Example:
        """A third of the towns are put in an area that has none of their name, and so have no title."""
        areas = list(self._by_area)
        area, elsewhere = random.choices(areas, [len(self._by_area[each]) ** 0.6 for each in areas], k=2)
        town, parents = random.choice(self._by_area[area]), self._kb.entities["parent"]
        title: str | None = self._kb.text("title", town)
        namesakes = self._kb.lookup(self._name(town))["entity"]
        homes = {*parents[namesakes].tolist(), *parents[parents[namesakes]].tolist()}
        if random.random() < 0.35 and not homes & {elsewhere, int(parents[elsewhere])} - {-1}:
            title, area = None, elsewhere
        if parents[area] >= 0 and random.random() < 0.4:
            area = int(parents[area])
        example, chosen = random.choice(self._places)
        parts: list[Part] = [(self._name(town), "LOC", title), (", ", None, None)]
        parts.append((self._name(area), "LOC", self._kb.text("title", area)))
        return rewritten(example, lambda span, _: parts if span is chosen else None)

    def _name(self, number: int) -> str:
        return _QUALIFIER.sub("", self._kb.text("title", number))


class FirstNameSwapper:
    """Gives a writer's friend the first name of someone famous, which still leaves the friend unlinked."""

    def __init__(self, kb: KnowledgeBase, examples: Sequence[Example]) -> None:
        common = common_first_names(kb)
        self._names = sorted(name for name in common if len(kb.lookup(name)))
        self._places = [
            (example, span)
            for example in examples
            for span in example.post.mentions
            if span.type == "PER" and not span.title and _text(example, span).title() in common
        ]

    def sample(self) -> Example:
        (example, chosen), name = random.choice(self._places), random.choice(self._names)
        part: Part = (name.lower() if _text(example, chosen).islower() else name, "PER", None)
        return rewritten(example, lambda span, _: [part] if span is chosen else None)


def without_hashtags(example: Example) -> Example:
    """Many collections were gathered by a hashtag that tells each post's topic. Users' may lack one."""
    tags = [found.span() for found in re.finditer(r"#\w+", example.post.text)]
    text = re.sub(r"#\w+", lambda found: " " * len(found[0]), example.post.text)
    spans = [
        span for span in example.post.mentions if not any(a < span.end and span.start < b for a, b in tags)
    ]
    return replace(example, post=msgspec.structs.replace(example.post, text=text, mentions=spans))


def misspelt(example: Example) -> Example:
    """With a slip or two in each long name of a person or place."""

    def slipped(span: Span, name: str) -> list[Part] | None:
        if span.type not in ("PER", "LOC") or len(name) < 7 or not is_free(example, span):
            return None
        at = random.randrange(2, len(name))
        slips = (
            [name[at] * 2, ""]
            if name[at] not in "aeiouy"
            else ["a", "e", "i", "o", "u", "y", "oo", "ee", "ou"]
        )
        return (
            [(name[:at] + random.choice(slips) + name[at + 1 :], span.type, span.title)]
            if name[at].isalpha()
            else None
        )

    return rewritten(example, slipped)


def _text(example: Example, span: Span) -> str:
    return example.post.text[span.start : span.end]
