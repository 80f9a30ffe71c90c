"""The spans worth weighing in a batch, and the senses of each."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from twite.base.arrays import Array, Bools, Floats, Ints, expand, group_reduce
from twite.kb.kinds import KIND_NUMBERS, TYPE_NAMES, TYPE_NUMBERS
from twite.kb.respelling import Reached
from twite.kb.store import NO_ALIAS
from twite.linking.batch import Batch
from twite.linking.offers import PostOffers, offers_of_posts, with_offers
from twite.linking.profiles import Matches
from twite.linking.taggers.bundled import Tagging
from twite.linking.taggers.names import Name, names_at, written_form
from twite.records import TYPES
from twite.text.tokens import Role

_LEAST_PROBABILITY = 0.01
_LEAST_TO_OFFER, _LEAST_TO_RESPELL = 0.05, 0.3
_LIKELY = 0.1
_SENSES_IF_LIKELY, _SENSES_IF_UNLIKELY = 20, 4


@dataclass(frozen=True)
class Candidates:
    """Spans in text order, which may overlap. Their senses are rows, grouped by span."""

    batch: Batch
    tagging: Tagging
    spans: Matches
    reached: Ints
    probability: Floats  # that the span is a name, in the tagger's view
    types: Floats
    senses: Array
    owner: Ints  # by row, its span
    short: Ints  # by row, its `Short` bits
    given: list[Name] | None = None  # another tagger's names, one for each span

    @cached_property
    def bounds(self) -> Ints:
        return np.searchsorted(self.owner, np.arange(len(self.spans) + 1))

    @cached_property
    def entities(self) -> Array:
        return self.batch.kb.records(self.senses["entity"])

    @cached_property
    def post(self) -> Ints:
        return self.batch.tokens.post[self.spans.first]

    @cached_property
    def is_countrys_team(self) -> Bools:
        """By row, whether it is a team that goes by the name of its country."""
        usual, span = self.batch.kb.senses_of(self.spans.alias, 2)
        is_country = np.zeros(len(self.spans), bool)
        is_country[span[self.batch.kb.records(usual["entity"])["kind"] == KIND_NUMBERS["country"]]] = True
        is_team: Bools = self.entities["kind"] == KIND_NUMBERS["sports team"]
        return is_team & is_country[self.owner]

    @cached_property
    def strangers(self) -> list[tuple[int, str]]:
        """The post and key of the first and last word of each person's name that is no alias."""
        tokens, (first, last, _) = self.batch.tokens, self.tagging.proposals(0.5)
        is_unknown = ~_is_among(first, last, self.spans)
        is_stranger = (
            is_unknown & (last > first) & (self.tagging.types(first, last)[:, TYPES.index("PER")] > 0.5)
        )
        ends = np.concatenate([first[is_stranger], last[is_stranger]])
        return list(zip(tokens.post[ends].tolist(), tokens.keys_of(ends, ends), strict=True))

    def names(self, spans: Ints) -> list[Name]:
        if self.given is not None:
            return [self.given[span] for span in spans.tolist()]
        best = ((self.types[spans].argmax(axis=1) + 1) * self.types[spans].any(axis=1)).tolist()
        first, last = self.spans.first[spans], self.spans.last[spans]
        return names_at(self.batch.tokens, first, last, (TYPE_NAMES[number] for number in best))

    def rows(self, kept: Bools) -> Self:
        return replace(self, senses=self.senses[kept], owner=self.owner[kept], short=self.short[kept])

    def best_of_span(self, by_row: Floats) -> Floats:
        return group_reduce(np.maximum, by_row, self.bounds)

    def best_for_own(self, by_row: Floats) -> Floats:
        """A user's own entity gets its span's best value, since the models know only its namesakes."""
        is_own = self.senses["entity"] >= len(self.batch.kb.entities)
        return np.where(is_own, self.best_of_span(by_row)[self.owner], by_row) if is_own.any() else by_row

    def best_rows(self, by_row: Floats) -> Ints:
        """For each span, its row with the highest value. Every span has a row."""
        return np.lexsort((-by_row, self.owner))[self.bounds[:-1]]

    def overlapping_pairs(self) -> tuple[Ints, Ints]:
        """Each pair of spans that share a token, the earlier first."""
        following = np.arange(1, len(self.spans) + 1)
        later, earlier = expand(
            following, np.searchsorted(self.spans.first, self.spans.last, "right") - following
        )
        return earlier, later


def open_candidates(batch: Batch, tagging: Tagging) -> Candidates:
    """Every alias that may be a name, the tagger's names that are nearly an alias, and all handles."""
    tokens, matches = batch.tokens, batch.matches
    probability = tagging.probability(matches.first, matches.last)
    kept = (probability >= _LEAST_PROBABILITY) | (
        tokens.count_between(tagging.in_a_name <= _LEAST_TO_RESPELL, matches.first, matches.last) == 0
    )
    kept |= _is_a_hashtag(matches) & (probability >= _LEAST_PROBABILITY / 10)
    by_post = offers_of_posts(matches, probability)
    exact = np.stack(
        [matches.first, matches.last, matches.alias, np.full(len(matches), Reached.EXACT)], axis=1
    )
    table = np.concatenate([exact[kept], _other_spans(batch, tagging, by_post)])
    first, last, alias, reached = table[np.lexsort((table[:, 1], table[:, 0]))].T
    spans, probability = Matches(batch.kb, tokens, first, last, alias), tagging.probability(first, last)
    senses = with_offers(batch, spans, by_post, *_senses(spans, probability))
    return Candidates(batch, tagging, spans, reached, probability, _types(tagging, spans), *senses)


def _other_spans(batch: Batch, tagging: Tagging, by_post: PostOffers) -> Ints:
    """The first token, last token, alias and `Reached` of the spans that are no alias as they stand."""
    tokens, matches = batch.tokens, batch.matches
    first, last, probability = tagging.proposals(_LEAST_TO_OFFER)
    is_new = ~_is_among(first, last, matches)
    accounts = np.flatnonzero((tokens.role == Role.HANDLE) | (tokens.role == Role.CASHTAG))
    first, last = (np.concatenate([ends[is_new], accounts]) for ends in (first, last))
    is_likely = np.append(probability[is_new] >= _LEAST_TO_RESPELL, np.ones(len(accounts), bool))
    rows: list[int] = []
    for *run, post, key, respells in zip(
        first.tolist(),
        last.tolist(),
        tokens.post[first].tolist(),
        tokens.keys_of(first, last),
        is_likely.tolist(),
        strict=True,
    ):
        alias, reached = (
            batch.respeller.look_up(tokens.text_of(*run)) if respells else (NO_ALIAS, Reached.EXACT)
        )
        is_offered = key in batch.collection.offers or (post, key) in by_post
        # An alias that did not match is one that the user has forbidden.
        if alias != NO_ALIAS or (is_offered and batch.kb.alias_number(key) < len(batch.kb.aliases)):
            rows += *run, alias, Reached.EXACT if alias == NO_ALIAS else reached
    return np.array(rows, np.int64).reshape(-1, 4)


def _is_among(first: Ints, last: Ints, spans: Matches) -> Bools:
    """Several times faster than `np.isin`, which makes both sides unique first."""
    size = len(spans.tokens)
    known, wanted = np.sort(spans.first * size + spans.last), first * size + last
    return np.searchsorted(known, wanted) < np.searchsorted(known, wanted, "right")


def fixed_candidates(batch: Batch, tagging: Tagging, names: list[Name]) -> Candidates:
    """The candidates of another tagger's names."""
    tokens, rows, kept = batch.tokens, [], []
    for name in names:
        first, last = tokens.covering(name.post, name.start, name.end)
        alias, reached = batch.respeller.look_up(written_form(tokens, name))
        if first <= last and alias != NO_ALIAS:
            first += first < last and tokens.role[first] == Role.HASH
            rows.append((first, last, alias, reached, TYPE_NUMBERS[name.type]))
            kept.append(name)
    firsts, lasts, aliases, ways, stated = np.array(rows, np.int64).reshape(-1, 5).T
    spans = Matches(batch.kb, tokens, firsts, lasts, aliases)
    types, is_tagged = _types(tagging, spans), tokens.role[firsts] < Role.HANDLE
    # Another tagger's word counts for a lot, but the bundled tagger keeps a say.
    typed = np.flatnonzero((stated > 0) & is_tagged)
    types[typed] *= 0.4
    types[typed, stated[typed] - 1] += 0.6
    told = np.array([name.probability for name in kept]) * is_tagged
    probability = 0.95 * told + 0.05 * tagging.probability(firsts, lasts)
    senses = with_offers(batch, spans, offers_of_posts(spans, probability), *_senses(spans, probability))
    return Candidates(batch, tagging, spans, ways, probability, types, *senses, kept)


def _types(tagging: Tagging, spans: Matches) -> Floats:
    """The tagger has no view of handles and cashtags."""
    types: Floats = tagging.types(spans.first, spans.last) * (
        spans.tokens.role[spans.first, None] < Role.HANDLE
    )
    return types


def _senses(spans: Matches, probability: Floats) -> tuple[Array, Ints]:
    return spans.kb.senses_of(
        spans.alias, np.where(probability >= _LIKELY, _SENSES_IF_LIKELY, _SENSES_IF_UNLIKELY)
    )


def _is_a_hashtag(spans: Matches) -> Bools:
    tokens = spans.tokens
    whole: Bools = (
        (tokens.role[spans.first] == Role.TAG_FIRST)
        & tokens.in_hashtag[spans.last]
        & ~tokens.mid_hashtag[spans.last]
    )
    return whole
