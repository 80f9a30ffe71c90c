"""The spans worth weighing in a batch, and the senses of each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from twite.base.arrays import Array, Bools, Floats, Ints, expand, group_reduce
from twite.kb.kinds import TYPE_NAMES, TYPE_NUMBERS
from twite.kb.respelling import Reached, look_up
from twite.kb.store import NO_ALIAS
from twite.linking.batch import Batch
from twite.linking.profiles import Matches
from twite.linking.taggers.bundled import Tagging
from twite.linking.taggers.names import Name, names_at, written_form
from twite.text.tokens import Role

_LEAST_PROBABILITY = 0.01
_LEAST_TO_RESPELL = 0.3
_LIKELY = 0.1
_SENSES_IF_LIKELY, _SENSES_IF_UNLIKELY = 20, 4


@dataclass(frozen=True)
class Candidates:
    """Spans in text order, which may overlap. Their senses are rows, grouped by span."""

    batch: Batch
    tagging: Tagging
    spans: Matches
    names: list[Name]
    reached: Ints
    probability: Floats  # that the span is a name, in the tagger's view
    types: Floats
    senses: Array
    owner: Ints  # by row, its span

    @cached_property
    def bounds(self) -> Ints:
        return np.searchsorted(self.owner, np.arange(len(self.spans) + 1))

    @cached_property
    def entities(self) -> Array:
        return self.batch.kb.records(self.senses["entity"])

    @cached_property
    def post(self) -> Ints:
        return self.batch.tokens.post[self.spans.first]

    def best_of_span(self, by_row: Floats) -> Floats:
        return group_reduce(np.maximum, by_row, self.bounds)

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
    in_a_name = tagging.labels.sum(axis=(1, 2)) > _LEAST_TO_RESPELL
    kept = (probability >= _LEAST_PROBABILITY) | (
        tokens.count_between(~in_a_name, matches.first, matches.last) == 0
    )
    kept |= _is_a_hashtag(matches) & (probability >= _LEAST_PROBABILITY / 10)
    first, last, _ = tagging.proposals(_LEAST_TO_RESPELL)
    known = set(zip(matches.first[kept].tolist(), matches.last[kept].tolist(), strict=True))
    accounts = np.flatnonzero((tokens.role == Role.HANDLE) | (tokens.role == Role.CASHTAG)).tolist()
    others = [
        run
        for run in zip(first.tolist() + accounts, last.tolist() + accounts, strict=True)
        if run not in known
    ]
    looked_up = [(*run, *look_up(batch.kb, tokens.text_of(*run))) for run in others]
    exact = np.stack(
        [matches.first, matches.last, matches.alias, np.full(len(matches), Reached.EXACT)], axis=1
    )
    table = np.concatenate([exact[kept], np.array(looked_up, np.int64).reshape(-1, 4)])
    table = table[table[:, 2] != NO_ALIAS]
    first, last, alias, reached = table[np.lexsort((table[:, 1], table[:, 0]))].T
    spans = Matches(batch.kb, tokens, first, last, alias)
    types = _types(tagging, spans)
    best_types = ((types.argmax(axis=1) + 1) * types.any(axis=1)).tolist()
    names = names_at(tokens, first, last, (TYPE_NAMES[best] for best in best_types))
    probability = tagging.probability(first, last)
    return Candidates(batch, tagging, spans, names, reached, probability, types, *_senses(spans, probability))


def fixed_candidates(batch: Batch, tagging: Tagging, names: list[Name]) -> Candidates:
    """The candidates of another tagger's names."""
    tokens, rows, kept = batch.tokens, [], []
    for name in names:
        first, last = tokens.covering(name.post, name.start, name.end)
        alias, reached = look_up(batch.kb, written_form(tokens, name))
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
    return Candidates(batch, tagging, spans, kept, ways, probability, types, *_senses(spans, probability))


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
