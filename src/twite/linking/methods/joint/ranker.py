"""The two networks of `joint`, and the model file that holds them."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np

from twite.base import packaged
from twite.base.arrays import Floats, columns
from twite.linking.candidates import Candidates
from twite.linking.features.context import context_evidence
from twite.linking.features.local import Evidence, local_evidence
from twite.linking.methods.choice import choice_probabilities
from twite.linking.methods.joint.network import Network
from twite.linking.methods.model_files import ModelFile, model_file

MODEL_VERSION = 1
MODEL_FORMAT = "twite-joint-model"
# Below this, on local evidence, context does not rescue a sense.
_LEAST_LOCAL_PROBABILITY = 0.001


class Ranking(NamedTuple):
    """The candidates that were worth a second look, with all their evidence."""

    found: Candidates
    evidence: Evidence
    probabilities: Floats


class _StoredNetwork(msgspec.Struct):
    mean: list[float]
    scale: list[float]
    layers: list[tuple[list[list[float]], list[float]]]


class _StoredRanker(ModelFile):
    threshold: float
    discount: tuple[float, float]
    local: _StoredNetwork
    full: _StoredNetwork


@dataclass(frozen=True)
class Ranker:
    """`local` judges each name alone; `full` judges it again beside its neighbours' likely entities."""

    local: Network
    full: Network
    threshold: float
    # A confidence is factor * probability ** power. People's gold agrees with a link less often
    # than the training labels do.
    discount: tuple[float, float] = (1.0, 1.0)

    def rank(self, found: Candidates) -> Ranking:
        found, evidence = add_context(found, local_evidence(found), self.local)
        factor, power = self.discount
        return Ranking(found, evidence, factor * probabilities_of(self.full, found, evidence) ** power)

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None) -> Self:
        path = packaged.RANKER if path is None else Path(path)
        with model_file(path, _StoredRanker, MODEL_FORMAT, MODEL_VERSION) as stored:
            ranker = cls(_restored(stored.local), _restored(stored.full), stored.threshold, stored.discount)
            if path != packaged.RANKER and ranker._shapes() != cls.load()._shapes():
                raise ValueError("its layers have the wrong sizes")
        return ranker

    def to_json(self) -> bytes:
        stored = _StoredRanker(
            MODEL_FORMAT,
            MODEL_VERSION,
            self.threshold,
            self.discount,
            _stored(self.local),
            _stored(self.full),
        )
        return msgspec.json.encode(stored)

    def _shapes(self) -> list[tuple[int, ...]]:
        arrays = [
            array
            for net in (self.local, self.full)
            for layer in ((net.mean, net.scale), *net.layers)
            for array in layer
        ]
        return [array.shape for array in arrays]


def probabilities_of(network: Network, found: Candidates, evidence: Evidence) -> Floats:
    return choice_probabilities(network.scores(columns(*evidence.values())), found.owner, found.bounds)


def add_context(found: Candidates, evidence: Evidence, local_network: Network) -> tuple[Candidates, Evidence]:
    """Drop the hopeless senses, apart from each span's best, and give the rest their context."""
    local = probabilities_of(local_network, found, evidence)
    kept = (local >= _LEAST_LOCAL_PROBABILITY) | (local == found.best_of_span(local)[found.owner])
    found = replace(found, senses=found.senses[kept], owner=found.owner[kept])
    return found, {name: block[kept] for name, block in evidence.items()} | context_evidence(
        found, local[kept]
    )


def _stored(network: Network) -> _StoredNetwork:
    layers = [(_rounded(weights), _rounded(bias)) for weights, bias in network.layers]
    return _StoredNetwork(_rounded(network.mean), _rounded(network.scale), layers)


def _rounded(array: Floats) -> Any:
    return array.astype(np.float64).round(5).tolist()


def _restored(stored: _StoredNetwork) -> Network:
    # Double precision: the rounding of matrix products varies with the batch, and must not reach a result.
    layers: list[tuple[Floats, Floats]] = [
        (np.array(weights), np.array(bias)) for weights, bias in stored.layers
    ]
    return Network(np.array(stored.mean), np.array(stored.scale), layers)
