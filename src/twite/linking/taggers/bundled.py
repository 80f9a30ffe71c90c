"""The tagger that ships with Twite: a small convolutional network over words and KB matches."""

from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from pathlib import Path

import numpy as np
import onnxruntime

from twite.base import packaged
from twite.base.arrays import Floats, Ints, bounds_of, expand, group_reduce, softmax
from twite.kb.kinds import KIND_NAMES
from twite.linking.batch import Batch
from twite.linking.matches import MOST_TOKENS
from twite.linking.taggers.inputs import tagger_inputs
from twite.linking.taggers.labels import BEGIN, END, INSIDE, LABEL_COUNT, SINGLE
from twite.linking.taggers.names import Name, handles_and_cashtags, names_at, without_overlap
from twite.records import TYPES
from twite.text.tokens import Role, Tokens

LEAST_NAME_PROBABILITY = 0.4


@dataclass(frozen=True)
class Tagging:
    """The network's view of each token of a batch."""

    tokens: Tokens
    logits: Floats

    @cached_property
    def labels(self) -> Floats:
        """By token, place in a name and type, the probability."""
        shares = softmax(self.logits[:, :LABEL_COUNT].astype(np.float64))[:, 1:]
        shares[self.tokens.barrier] = 0
        return shares.reshape(-1, 4, len(TYPES))

    @cached_property
    def places(self) -> Floats:
        """By token and place in a name, the probability. Names open with a word, and close with letters."""
        places: Floats = self.labels.sum(axis=2)
        places[self.tokens.role > Role.TAG_REST, BEGIN] = 0
        places[self.tokens.role > Role.TAG_REST, SINGLE] = 0
        places[~self.tokens.keyed, END] = 0
        return places

    def probability(self, first: Ints, last: Ints) -> Floats:
        """That each run of tokens is exactly one name: that of its least likely label."""
        sizes = last - first + 1
        rows, span = expand(first, sizes)
        opens, closes = rows == first[span], rows == last[span]
        place = np.where(opens, np.where(closes, SINGLE, BEGIN), np.where(closes, END, INSIDE))
        return group_reduce(np.minimum, self.places[rows, place], bounds_of(sizes))

    def types(self, first: Ints, last: Ints) -> Floats:
        """If each run is a name, the probability of each type."""
        odds = self.labels[first].sum(axis=1) + self.labels[last].sum(axis=1) + 1e-9
        shares: Floats = odds / odds.sum(axis=1, keepdims=True)
        return shares

    def kinds(self, first: Ints, last: Ints) -> Floats:
        """If each run is a name, the probability of each kind."""
        return softmax(
            (self.logits[first, LABEL_COUNT:] + self.logits[last, LABEL_COUNT:]).astype(np.float64) / 2
        )

    def proposals(self, least: float) -> tuple[Ints, Ints, Floats]:
        """The runs of tokens that are names with at least this probability. They may overlap."""
        singles, openers, closers = (
            np.flatnonzero(self.places[:, place] >= least) for place in (SINGLE, BEGIN, END)
        )
        limit = np.minimum(openers + MOST_TOKENS, self.tokens.bounds[self.tokens.post[openers] + 1])
        nearest = np.searchsorted(closers, openers + 1)
        closer, opener = expand(nearest, np.searchsorted(closers, limit) - nearest)
        first, last = (np.concatenate([singles, openers[opener]]), np.concatenate([singles, closers[closer]]))
        probability = self.probability(first, last)
        kept = (probability >= least) & self.tokens.is_whole(first, last)
        return first[kept], last[kept], probability[kept]

    def names(self) -> list[Name]:
        first, last, probability = self.proposals(LEAST_NAME_PROBABILITY)
        types = [TYPES[best] for best in self.types(first, last).argmax(axis=1).tolist()]
        names = names_at(self.tokens, first, last, types, probability.tolist())
        names.sort(key=attrgetter("probability"), reverse=True)
        return without_overlap(self.tokens, handles_and_cashtags(self.tokens) + names)


class BundledTagger:
    def __init__(self, weights: Path = packaged.TAGGER) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # More cores are put to use by more processes, which speed up the Python code too.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            str(weights), options, providers=["CPUExecutionProvider"]
        )

    def read(self, batch: Batch) -> Tagging:
        if not len(batch.tokens):
            return Tagging(batch.tokens, np.zeros((0, LABEL_COUNT + len(KIND_NAMES)), np.float32))
        if batch.is_too_large:
            return Tagging(
                batch.tokens, np.concatenate([self.read(half).logits for _, half in batch.halves()])
            )
        return Tagging(batch.tokens, self._session.run(None, tagger_inputs(batch))[0])

    def tag(self, batch: Batch) -> list[Name]:
        return self.read(batch).names()
