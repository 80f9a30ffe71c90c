"""From scores to the probabilities of a mention's candidates."""

import numpy as np

from twite.base.arrays import Floats, Ints, group_reduce


def choice_probabilities(scores: Floats, owner: Ints, bounds: Ints) -> Floats:
    """A softmax over each span's senses and "no link", which scores zero."""
    odds = np.exp(np.minimum(scores, 40))
    probabilities: Floats = odds / (1 + group_reduce(np.add, odds, bounds))[owner]
    return probabilities
