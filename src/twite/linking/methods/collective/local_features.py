"""Section 4.2.1: how well an entity fits a mention, f1 to f5."""

from collections.abc import Set
from functools import lru_cache

import numpy as np
from rapidfuzz.distance import Levenshtein

from twite.base.arrays import Array, Floats, Ints, group_reduce
from twite.kb.store import KnowledgeBase
from twite.text.folding import fold


def f1_prior(kb: KnowledgeBase, senses: Array, owner: Ints, bounds: Ints, *, as_printed: bool) -> Floats:
    """Formula 2. As printed it counts all of an entity's anchors; otherwise it is p(entity | this alias)."""
    counts = kb.records(senses["entity"])["anchors"] + 1e-6 if as_printed else senses["prior"].astype(float)
    shares: Floats = counts / group_reduce(np.add, counts, bounds)[owner]
    return shares


def f2_context(post_words: Set[str], post_length: int, page_words: Set[str]) -> float:
    """Formula 3: the words that the post shares with the entity's page, over the post's length."""
    return len(post_words & page_words) / max(post_length, 1)


def f3_abbreviation(mention: str, title: str) -> bool:
    """Length(m) + ED(m, e) = Length(e). One letter, or letters from mid-title, would pass too easily."""
    is_subsequence = len(mention) + Levenshtein.distance(mention, title) == len(title)
    return is_subsequence and len(mention) > 1 and (mention[0] == title[0] or mention in title)


def f4_contains_title(mention: str, title: str) -> bool:
    return title != "" and title in mention


def f5_in_title(mention: str, title: str) -> bool:
    return mention != "" and mention in title


class EntityPages:
    """The folded title and the page words of the entities that come up most."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb = kb
        self.of = lru_cache(20_000)(self._of)

    def _of(self, entity: int) -> tuple[str, frozenset[str]]:
        title = self._kb.text("title", entity)
        return fold(title), frozenset(map(fold, f"{title} {self._kb.text('words', entity)}".split()))
