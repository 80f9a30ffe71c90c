"""The tagger that ships with Twite: a small convolutional network over words and KB matches."""

from dataclasses import dataclass
from functools import cache, cached_property, reduce
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from twite.base import packaged
from twite.base.arrays import Floats, Ints, bounds_of, expand, group_reduce, softmax, unit_rows
from twite.linking.batch import Batch
from twite.linking.matches import MOST_TOKENS
from twite.linking.taggers.inputs import inputs_in_parts
from twite.linking.taggers.labels import (
    BEGIN,
    END,
    INSIDE,
    KIND_COLUMNS,
    LABEL_COUNT,
    OUTPUT_WIDTH,
    SINGLE,
    TOPIC_COLUMNS,
)
from twite.linking.taggers.names import Name, handles_and_cashtags, names_at, without_overlap
from twite.records import TYPES
from twite.text.tokens import Role, Tokens

LEAST_NAME_PROBABILITY = 0.4
_LEAST_PROPOSED = 0.05
TAGGER = "tagger.onnx"


@dataclass(frozen=True)
class Tagging:
    """The network's view of each token of a batch."""

    tokens: Tokens
    logits: Floats

    @cached_property
    def _shares(self) -> Floats:
        """By place in a name, type and token, the probability. NumPy is fastest with tokens innermost."""
        odds = np.exp(np.ascontiguousarray(self.logits[:, :LABEL_COUNT].T).clip(-40, 40))
        # Row by row, since NumPy adds in another order where there is only one token.
        shares: Floats = odds[1:] * (~self.tokens.barrier / reduce(np.add, odds))
        return shares.reshape(4, len(TYPES), -1)

    @cached_property
    def in_a_name(self) -> Floats:
        probability: Floats = reduce(np.add, self._by_type)
        return probability.astype(np.float64)

    @cached_property
    def _by_type(self) -> Floats:
        by_type: Floats = reduce(np.add, self._shares)
        return by_type

    @cached_property
    def places(self) -> Floats:
        """By token and place in a name, the probability. Names open with a word, and close with letters."""
        places: Floats = reduce(np.add, self._shares.swapaxes(0, 1)).astype(np.float64).T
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
        odds = np.ascontiguousarray((self._by_type[:, first] + self._by_type[:, last]).T, np.float64) + 1e-9
        shares: Floats = odds / odds.sum(axis=1, keepdims=True)
        return shares

    def kinds(self, first: Ints, last: Ints) -> Floats:
        """If each run is a name, the probability of each kind."""
        return softmax(self._at_ends(first, last, KIND_COLUMNS) / 2)

    def topics(self, first: Ints, last: Ints) -> Floats:
        """If each run is a name, the direction in which its entity's topic should lie."""
        return unit_rows(self._at_ends(first, last, TOPIC_COLUMNS))

    def _at_ends(self, first: Ints, last: Ints, outputs: slice) -> Floats:
        sums: Floats = (self.logits[first, outputs] + self.logits[last, outputs]).astype(np.float64)
        return sums

    def proposals(self, least: float) -> tuple[Ints, Ints, Floats]:
        """The runs of tokens that are names with at least this probability. They may overlap."""
        first, last, probability = self._proposals
        kept = probability >= least
        return first[kept], last[kept], probability[kept]

    @cached_property
    def _proposals(self) -> tuple[Ints, Ints, Floats]:
        least = _LEAST_PROPOSED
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
    """Each batch is read by the network of its language, unless `weights` names one."""

    def __init__(self, weights: Path | None = None) -> None:
        self._weights = weights

    def read(self, batch: Batch) -> Tagging:
        if not len(batch.tokens):
            return Tagging(batch.tokens, np.zeros((0, OUTPUT_WIDTH), np.float32))
        session = _session(self._weights or (batch.language.models or packaged.DATA) / TAGGER)
        return Tagging(
            batch.tokens, np.concatenate([session.run(None, part)[0] for part in inputs_in_parts(batch)])
        )

    def tag(self, batch: Batch) -> list[Name]:
        return self.read(batch).names()


@cache
def _session(weights: Path) -> Any:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # More cores are put to use by more processes, which speed up the Python code too.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
