"""A small network that scores senses."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from twite.base.arrays import Floats


@dataclass(frozen=True)
class Network:
    """Layers of weights and biases, with ReLU between, over standardised columns."""

    columns: tuple[str, ...]
    mean: Floats
    scale: Floats
    layers: list[tuple[Floats, Floats]]

    def reading(self, names: tuple[str, ...]) -> "Network":
        """The same network over these columns, which include its own. The others get no weight."""
        if names == self.columns:
            return self
        (weights, bias), *rest = self.layers
        own = [names.index(name) for name in self.columns]
        mean, scale, widened = np.zeros(len(names)), np.ones(len(names)), np.zeros((len(names), len(bias)))
        mean[own], scale[own], widened[own] = self.mean, self.scale, weights
        return Network(names, mean, scale, [(widened, bias), *rest])

    def activations(self, features: Floats) -> list[Floats]:
        """The input of each layer, and last the scores."""
        values: list[Floats] = [(features - self.mean) * self.scale]
        for number, (weights, bias) in enumerate(self.layers, 1):
            output = values[-1] @ weights
            output += bias
            values.append(output if number == len(self.layers) else np.maximum(output, 0, out=output))
        return values

    def scores(self, features: Floats) -> Floats:
        """Each sense's log-odds against leaving its span unlinked."""
        # With the rows innermost, as `Evidence` holds them, the products are nearly twice as fast.
        values: Floats = features.T.astype(np.float64, copy=False)
        for number, (weights, bias) in enumerate(self._unscaled_layers):
            values = weights.T @ (np.maximum(values, 0, out=values) if number else values)
            values += bias[:, None]
        scores: Floats = values[0]
        return scores

    @cached_property
    def _unscaled_layers(self) -> list[tuple[Floats, Floats]]:
        """With the standardising folded into the first layer."""
        (weights, bias), *rest = self.layers
        return [(weights * self.scale[:, None], bias - (self.mean * self.scale) @ weights), *rest]
