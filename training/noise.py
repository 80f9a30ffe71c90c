"""Variations of training posts: other casing, other names from the KB, and names in pairs."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from training.datasets import Example
from twite.kb.kinds import KIND_NAMES
from twite.kb.store import KnowledgeBase
from twite.records import Post, Span

# Hashtags keep their case, which decides how they split.
_PLAIN_WORD = re.compile(r"# ?\w+|([A-Za-z][A-Za-z']*)")
_SWAPPED_RANKS = 120_000
_PAIRED_KINDS = ("airport", "city", "country", "state", "sports team", "politician", "athlete", "company")


def recased(text: str) -> str:
    """Mostly the text itself; else in lower case, ALL CAPS or Headline Case, at the same offsets."""
    return in_case(
        text, random.choices([str, str.lower, str.upper, _capitalised], [0.76, 0.14, 0.05, 0.05])[0]
    )


def in_case(text: str, change: Callable[[str], str]) -> str:
    return _PLAIN_WORD.sub(lambda found: change(found[1]) if found[1] else found[0], text)


def _capitalised(word: str) -> str:
    return word[0].upper() + word[1:]


class NameSwapper:
    """Puts the name of another entity of the same kind where a linked name stands."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb = kb
        self._by_kind: dict[int, list[str]] = defaultdict(list)
        entities = kb.entities[:_SWAPPED_RANKS]
        for number in np.flatnonzero(entities["kind"]).tolist():
            title = kb.text("title", number)
            name = re.sub(r" \(.*|, .*", "", title)
            if 2 < len(name) < 32 and not name.split()[-1].islower():
                self._by_kind[entities["kind"][number]] += [title] * (3 if entities["fame"][number] else 1)
        del self._by_kind[KIND_NAMES.index("concept")]

    def __call__(self, example: Example) -> Example:
        old, text, spans, done = example.post.text, "", [], 0
        for span in example.post.mentions:
            name, title = old[span.start : span.end], span.title
            number = self._kb.by_title(title) if title and name[0].isalnum() else None
            others = self._by_kind.get(self._kb.entities["kind"][number]) if number is not None else None
            if others and random.random() < 0.7:
                title = random.choice(others)
                new = re.sub(r" \(.*|, .*", "", title)
                if re.search(r"#\w*$", old[: span.start]):
                    new = re.sub(r"\W", "", new)
                name = new.lower() if name.islower() else new
            text += old[done : span.start] + name
            done = span.end
            spans.append(Span(len(text) - len(name), len(text), span.type, None, title))
        return replace(example, post=Post(text + old[done:], mentions=spans))


class NamePairer:
    """Joins a second name of the same kind to a name, as in "JFK-LAX" and "Obama/Biden"."""

    def __init__(self, kb: KnowledgeBase, examples: Sequence[Example]) -> None:
        places: dict[tuple[int, bool], list[tuple[Example, Span]]] = defaultdict(list)
        for example in examples:
            for span in example.post.mentions:
                text, number = example.post.text, kb.by_title(span.title) if span.title else None
                name, is_free = text[span.start : span.end], text[span.start - 1 : span.start] in ("", " ")
                if number is not None and name.isalpha() and is_free:
                    places[kb.entities["kind"][number], name.isupper()].append((example, span))
        kinds = [KIND_NAMES.index(kind) for kind in _PAIRED_KINDS]
        self._groups = [group for (kind, _), group in places.items() if kind in kinds and len(group) > 20]

    def sample(self) -> Example:
        (example, span), (other, partner) = random.sample(random.choice(self._groups), 2)
        added = random.choice("--/") + other.post.text[partner.start : partner.end]
        text, shift = example.post.text[: span.end] + added + example.post.text[span.end :], len(added)
        spans = [Span(span.end + 1, span.end + shift, span.type, None, partner.title)]
        for each in example.post.mentions:
            moved = shift * (each.start >= span.end)
            spans.append(Span(each.start + moved, each.end + moved, each.type, None, each.title))
        return replace(example, post=Post(text, mentions=spans))
