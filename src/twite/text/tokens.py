"""The tokens of a batch of posts, with true offsets."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from twite.base.arrays import Array, Bools, Ints, bounds_of


# Plain numbers, not enums: NumPy is several times slower to compare an array with an enum.
class Role:
    WORD = 0
    TAG_FIRST = 1  # the first word of a hashtag
    TAG_REST = 2
    CLITIC = 3  # the 's of a possessive
    SYMBOL = 4
    HASH = 5
    HANDLE = 6
    CASHTAG = 7
    ADDRESS = 8  # a URL or mail address
    COUNT = 9


class Case:
    NONE = 0
    LOWER = 1
    TITLE = 2
    UPPER = 3
    MIXED = 4
    COUNT = 5


class Word(NamedTuple):
    """What a token says, wherever it stands."""

    text: str
    key: str
    role: int


# The key of tokens that no name may run across. No alias key holds a space.
BARRIER = " "


@dataclass(frozen=True)
class Tokens:
    """The tokens of a batch, end to end. Post `i` has those from `bounds[i]` to `bounds[i + 1]`."""

    texts: Sequence[str]
    words: list[Word]
    bounds: Ints
    start: Ints
    end: Ints
    role: Ints
    case: Ints
    keyed: Bools  # whether the token adds letters to an alias key
    zipf: Array
    barrier: Bools
    key_length: Ints
    ids: Ints  # by token, its row of word ids

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def post(self) -> Ints:
        return np.arange(len(self.texts)).repeat(np.diff(self.bounds))

    @cached_property
    def position(self) -> Ints:
        return np.arange(len(self)) - self.bounds[self.post]

    @cached_property
    def glued(self) -> Bools:
        """Whether no space parts a token from the one before it."""
        glued = np.zeros(len(self), bool)
        glued[1:] = self.start[1:] == self.end[:-1]
        return glued & (self.position > 0)

    @cached_property
    def letters(self) -> str:
        """All keys end to end. That of token `i` starts at `letter_bounds[i]`."""
        return "".join([word.key for word in self.words])

    @cached_property
    def letter_bounds(self) -> Ints:
        return bounds_of(self.key_length)

    def keys_of(self, first: Ints, last: Ints) -> list[str]:
        """The key that each run of tokens spells."""
        letters, bounds = self.letters, self.letter_bounds
        return [letters[a:b] for a, b in zip(bounds[first].tolist(), bounds[last + 1].tolist(), strict=True)]

    @cached_property
    def in_hashtag(self) -> Bools:
        inside: Bools = (self.role == Role.TAG_FIRST) | (self.role == Role.TAG_REST)
        return inside

    @cached_property
    def mid_hashtag(self) -> Bools:
        """Whether the next token goes on with the same hashtag."""
        return np.append(self.role[1:] == Role.TAG_REST, False)[: len(self)]

    @cached_property
    def addressee(self) -> Bools:
        """Whether a token is among the handles that open its post."""
        others = self.count_between(self.role != Role.HANDLE, self.bounds[self.post], np.arange(len(self)))
        opening: Bools = others == 0
        return opening

    def covering(self, post: int, start: int, end: int) -> tuple[int, int]:
        """The first and last token that a span touches. If it touches none, the last comes first."""
        low, high = self.bounds[post : post + 2].tolist()
        first = low + int(self.end[low:high].searchsorted(start, "right"))
        return first, low + int(self.start[low:high].searchsorted(end)) - 1

    def text_of(self, first: int, last: int) -> str:
        return self.texts[self.post.item(first)][self.start.item(first) : self.end.item(last)]

    def count_between(self, marked: Bools, first: Ints, last: Ints) -> Ints:
        """How many tokens are marked in each run from `first` to `last`, both included."""
        totals = bounds_of(marked.view(np.uint8))
        counts: Ints = totals[last + 1] - totals[first]
        return counts

    def cuts_a_hashtag(self, first: Ints, last: Ints) -> Bools:
        cuts: Bools = (self.role[first] == Role.TAG_REST) | self.mid_hashtag[last]
        return cuts

    def is_whole(self, first: Ints, last: Ints) -> Bools:
        """A name may take part of a hashtag only if it stays inside that hashtag."""
        stays_inside = self.count_between(~self.in_hashtag, first, last) == 0
        whole: Bools = ~self.cuts_a_hashtag(first, last) | stays_inside
        return whole

    @cached_property
    def case_shares(self) -> Array:
        """By post, the share of its words in lower, title and upper case."""
        is_word = self.role == Role.WORD
        cells = self.post[is_word] * Case.COUNT + self.case[is_word]
        counts = np.bincount(cells, minlength=len(self.texts) * Case.COUNT).reshape(-1, Case.COUNT)
        counts = counts[:, Case.LOWER : Case.MIXED]
        shares: Array = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        return shares
