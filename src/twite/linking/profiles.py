"""What the KB says at a glance of runs of tokens that spell an alias."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from twite.base.arrays import Array, Bools, Floats, Ints, bounds_of, columns, expand, group_reduce, one_hot
from twite.kb.kinds import KIND_NUMBERS, TYPE_NAMES
from twite.kb.layout import ATTESTED, Flag
from twite.kb.store import KnowledgeBase
from twite.text.tokens import Case, Role, Tokens

_PROFILED_SENSES = 6
# Rarer than this share of all anchors counts as never seen, on a KB of any size.
_ANCHOR_FLOOR = 2e-7
_SEEN_AS = np.array([0, Flag.SEEN_LOWER, Flag.SEEN_CAPITALISED, Flag.SEEN_UPPER, Flag.SEEN_CAPITALISED])


@dataclass(frozen=True)
class Matches:
    """Runs of tokens, from `first` to `last` included, each with an alias or `NO_ALIAS`."""

    kb: KnowledgeBase
    tokens: Tokens
    first: Ints
    last: Ints
    alias: Ints

    def __len__(self) -> int:
        return len(self.first)

    @cached_property
    def keys(self) -> list[str]:
        return self.tokens.keys_of(self.first, self.last)

    @cached_property
    def word_count(self) -> Ints:
        return self.tokens.count_between(self.tokens.role <= Role.TAG_REST, self.first, self.last)

    @property
    def cuts_a_hashtag(self) -> Bools:
        return self.tokens.cuts_a_hashtag(self.first, self.last)

    @cached_property
    def case(self) -> Ints:
        """Upper or lower only where both ends are, and title case otherwise."""
        opening, closing = self.tokens.case[self.first], self.tokens.case[self.last]
        agree = (opening == closing) | (closing == Case.NONE) | (self.tokens.role[self.last] == Role.CLITIC)
        return np.where(agree, opening, np.where(opening == Case.NONE, closing, Case.TITLE))

    @cached_property
    def zipf(self) -> Floats:
        """The frequency of the rarest word, of the commonest, and a guess at the whole phrase's."""
        sizes = self.last - self.first + 1
        rows, _ = expand(self.first, sizes)
        zipf, keyed, bounds = self.tokens.zipf[rows], self.tokens.keyed[rows], bounds_of(sizes)
        rarest = group_reduce(np.minimum, np.where(keyed, zipf, 8), bounds)
        by_chance = 9 + group_reduce(np.add, np.where(keyed, zipf - 9, 0), bounds)
        return columns(rarest, group_reduce(np.maximum, zipf, bounds), np.maximum(by_chance, rarest - 3))

    @cached_property
    def anchors(self) -> Ints:
        return self.kb.anchors_of(self.alias)

    @cached_property
    def profile(self) -> Floats:
        """What each alias tends to mean and how it is written, as `PROFILE_NAMES`, each near 0 to 1."""
        senses, owner = self.kb.senses_of(self.alias, _PROFILED_SENSES)
        entities = self.kb.records(senses["entity"])
        each = columns(
            one_hot(entities["type"], len(TYPE_NAMES)),
            entities["kind"] == KIND_NUMBERS["concept"],
            entities["kind"] == KIND_NUMBERS["sports team"],
            popularity(self.kb.ranks(senses["entity"])),
            entities["fame"] / 5,
            senses["lower_case"] / 100,
            is_guessed(senses),
            senses["flags"] & (Flag.CORE_MAIN | Flag.TITLE) > 0,
            self.written_alike(senses, owner),
            self.spaced_alike(senses, owner),
            self.in_language(senses),
        )
        bounds = np.searchsorted(owner, np.arange(len(self) + 1))
        expected = group_reduce(np.add, each * senses["prior"][:, None], bounds)
        linked_zipf = anchor_zipf(self.anchors, self.kb)
        link_odds = (linked_zipf - self.zipf[:, 2]) / 4 * (self.anchors > 0)
        return columns(
            expected, linked_zipf / 3, link_odds, self.zipf[:, 2] / 7, np.minimum(self.word_count, 5) / 3
        )

    def in_language(self, senses: Array) -> Bools:
        """Outside English, whether the post's own language knows each sense by this name."""
        attested: Bools = senses["flags"] & Flag.IN_LANGUAGE > 0
        return attested | (self.kb.language == self.kb.languages[0] != "en")

    def written_alike(self, senses: Array, owner: Ints) -> Bools:
        """Whether each sense has been seen in the case that its match has: "US" is not "us"."""
        alike: Bools = senses["flags"] & _SEEN_AS[self.case[owner]] > 0
        return alike

    def spaced_alike(self, senses: Array, owner: Ints) -> Bools:
        """Whether it has been seen as that many words: "is land" is not "island"."""
        alike: Bools = (senses["word_counts"] >> (self.word_count[owner].clip(1, 8) - 1)) & 1 > 0
        return alike


PROFILE_NAMES = (
    *(f"type_{str(name).lower()}" for name in TYPE_NAMES),
    "concept", "team", "popularity", "fame", "lower_share", "guessed", "main_name", "same_case",
    "same_spacing", "in_language", "anchor_zipf", "link_odds", "phrase_zipf", "words",
)  # fmt: skip


def popularity(ranks: Ints) -> Floats:
    """From 1 for the best-known entities to 0 for the millionth, whatever the size of the KB."""
    scale: Floats = np.maximum(6 - np.log10(ranks + 100.0), 0) / 4
    return scale


def anchor_zipf(anchors: Ints, kb: KnowledgeBase) -> Floats:
    """The log of a count's share of all anchors, from 0 at the floor."""
    zipf: Floats = np.log10(1 + anchors / (max(kb.manifest.anchors, 1) * _ANCHOR_FLOOR))
    return zipf


def is_guessed(senses: Array) -> Bools:
    """Whether a sense is only a guess at how a title is shortened."""
    guessed: Bools = senses["flags"] & ATTESTED == 0
    return guessed
