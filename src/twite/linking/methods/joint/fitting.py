"""Fitting the ranker to gold links, from nothing or from the shipped weights."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from twite.base.arrays import Bools, Floats, Ints, bounds_of, expand, group_reduce
from twite.linking.candidates import Candidates
from twite.linking.features.evidence import Evidence
from twite.linking.methods.choice import choice_probabilities
from twite.linking.methods.joint.network import Network
from twite.records import Span
from twite.text.tokens import Role

_BATCH_SPANS = 256


class LabelledRows(NamedTuple):
    """Rows of evidence grouped by span. A span with no right row should stay unlinked."""

    features: Floats
    is_right: Bools
    sizes: Ints
    weights: Floats


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float
    # How hard the weights are pulled: to zero from a random start, else back to where they began.
    pull: float


def labelled_rows(found: Candidates, evidence: Evidence, *, labels_handles: Sequence[bool]) -> LabelledRows:
    """Label each row by its post's own mentions. Handles count only in posts that label them."""
    batch, tokens = found.batch, found.batch.tokens
    gold: dict[tuple[int, int], list[Span]] = {}
    for number, post in enumerate(batch.posts):
        for span in post.mentions:
            first, last = tokens.covering(number, span.start, span.end)
            while first < last and tokens.role[first] in (Role.HASH, Role.SYMBOL):
                first += 1
            while first < last and not tokens.keyed[last]:
                last -= 1
            gold.setdefault((first, last), []).append(span)
    is_right = np.zeros(len(found.senses), bool)
    for number, run in enumerate(zip(found.spans.first.tolist(), found.spans.last.tolist(), strict=True)):
        for row in range(*found.bounds[number : number + 2]) if run in gold else ():
            entity = batch.kb.entity(int(found.senses["entity"][row]))
            is_right[row] = any(span.names_same_entity(entity) for span in gold[run])
    is_silent = (tokens.role[found.spans.first] == Role.HANDLE) & ~np.array(labels_handles, bool)[found.post]
    return LabelledRows(evidence.values, is_right, np.diff(found.bounds), (~is_silent).astype(np.float32))


def joined(parts: Iterable[LabelledRows]) -> LabelledRows:
    return LabelledRows(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


def random_network(names: tuple[str, ...], features: Floats, widths: Sequence[int], seed: int = 0) -> Network:
    generator = np.random.default_rng(seed)
    sizes = [features.shape[1], *widths, 1]
    layers: list[tuple[Floats, Floats]] = [
        (generator.normal(0, inputs**-0.5, (inputs, outputs)), np.zeros(outputs))
        for inputs, outputs in itertools.pairwise(sizes)
    ]
    spread = features.std(axis=0, dtype=np.float64)
    return Network(names, features.mean(axis=0, dtype=np.float64), (spread > 0) / (spread + 0.1), layers)


def fit(
    start: Network, labelled: LabelledRows, schedule: Schedule, *, is_fresh: bool = False, seed: int = 0
) -> Network:
    """Minimise the log loss of each span's choice, by Adam."""
    generator = np.random.default_rng(seed)
    layers: list[tuple[Floats, Floats]] = [
        (w.astype(np.float32), b.astype(np.float32)) for w, b in start.layers
    ]
    network = Network(start.columns, start.mean.astype(np.float32), start.scale.astype(np.float32), layers)
    parameters = [array for layer in layers for array in layer]
    starting_points = [array * (not is_fresh) for array in parameters]
    momenta, squares = ([np.zeros_like(array) for array in parameters] for _ in range(2))
    bounds, taught = bounds_of(labelled.sizes), np.flatnonzero(labelled.weights)
    for step in range(1, schedule.steps + 1):
        gradients = _gradients(network, labelled, bounds, generator.choice(taught, _BATCH_SPANS))
        rate = schedule.rate * min(step / 50, 1 - step / (schedule.steps + 1))
        for array, origin, gradient, momentum, square in zip(
            parameters, starting_points, gradients, momenta, squares, strict=True
        ):
            momentum += 0.1 * (gradient - momentum)
            square += 0.01 * (gradient**2 - square)
            array -= rate * (
                momentum / (np.sqrt(square / (1 - 0.99**step)) + 1e-6) + schedule.pull * (array - origin)
            )
    return Network(
        start.columns,
        start.mean,
        start.scale,
        [(w.astype(np.float64), b.astype(np.float64)) for w, b in layers],
    )


def _gradients(network: Network, labelled: LabelledRows, all_bounds: Ints, spans: Ints) -> list[Floats]:
    rows, owner = expand(all_bounds[spans], labelled.sizes[spans])
    bounds = bounds_of(labelled.sizes[spans])
    *inputs, scores = network.activations(labelled.features[rows])
    predicted = choice_probabilities(scores[:, 0], owner, bounds)
    # Where a KB holds an entity twice, its rows share the credit.
    right = (predicted + 1e-9) * labelled.is_right[rows]
    wanted = right / np.maximum(group_reduce(np.add, right, bounds), 1e-12)[owner]
    error = ((predicted - wanted) * labelled.weights[spans][owner] / len(spans))[:, None]
    gradients: list[Floats] = []
    for (weights, _), layer_input in zip(reversed(network.layers), reversed(inputs), strict=True):
        gradients[:0] = [layer_input.T @ error, error.sum(axis=0)]
        if layer_input is not inputs[0]:
            error = (error @ weights.T) * (layer_input > 0)
    return gradients
