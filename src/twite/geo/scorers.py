"""What the linear model and the BiLSTM share: their vocabulary, and the protocol that they follow."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from twite.base.arrays import Floats, Ints

_MOST_WORDS = 50_000
_FEW_AUTHORS = 50
Tokens = Sequence[Sequence[str]]


class Labelled(NamedTuple):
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


def vocabulary(data: Labelled) -> list[str]:
    """The words that most authors use. One author's own words say nothing of another's place."""
    counts = Counter(
        word for posts in data.authors for word in _distinct(data.tokens[post] for post in posts)
    )
    least = 2 if len(data.authors) >= _FEW_AUTHORS else 1
    return [word for word, count in counts.most_common(_MOST_WORDS) if count >= least]


def _distinct(posts: Iterable[Sequence[str]]) -> Iterable[str]:
    return dict.fromkeys(word for words in posts for word in words)
