"""What the linear model and the BiLSTM share: their vocabulary, and the protocol that they follow."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from twite.base.arrays import Floats, Ints

_MOST_WORDS = 50_000
_FEW_AUTHORS = 50
Tokens = Sequence[Sequence[str]]


class TrainingPosts(NamedTuple):
    """Posts' tokens, each author's posts, and by post the columns of its state and its city."""

    tokens: Tokens
    authors: Sequence[Sequence[int]]
    columns: Ints


class Scorer(Protocol):
    """Its scores have a column for each state, then one for each city."""

    words: list[str]
    arrays: dict[str, Floats]

    def scores(self, tokens: Tokens, groups: Sequence[Sequence[int]]) -> Floats:
        """A row for each group of posts, pooled."""
        ...


def vocabulary(data: TrainingPosts) -> list[str]:
    """The words that most authors use. One author's own words say nothing of another's place."""
    counts: Counter[str] = Counter()
    for posts in data.authors:
        counts.update(dict.fromkeys((word for post in posts for word in data.tokens[post]), 1))
    least = 2 if len(data.authors) >= _FEW_AUTHORS else 1
    return [word for word, count in counts.most_common(_MOST_WORDS) if count >= least]
