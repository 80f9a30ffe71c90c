"""How often a location model is right, and how far off it is, with intervals by resampling authors."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from twite.base.arrays import Floats, Ints
from twite.geo.examples import Example, by_author, home_of, labels_of
from twite.geo.model import Level, LocationModel, Prediction
from twite.geo.sphere import kilometres

MEASURES = ("state_accuracy", "city_accuracy", "within_161_km", "median_error_km")
_NEAR_KM = 161
_RESAMPLES = 1000


class Outcomes(NamedTuple):
    """By prediction: its author's number, whether its state and its city are right, and its error in km."""

    author: Ints
    state: Floats
    city: Floats
    error: Floats

    def measured(self, weights: Floats) -> Floats:
        """`MEASURES`, with each author counted as often as `weights` says. The rows are sorted by error."""
        weight = weights[self.author]
        total = np.cumsum(weight)
        shares = [
            100 * (weight @ each) / total[-1] for each in (self.state, self.city, self.error <= _NEAR_KM)
        ]
        return np.array([*shares, self.error[np.searchsorted(total, total[-1] / 2)]])


class Figure(msgspec.Struct):
    value: float
    interval: tuple[float, float]
    majority: float


def groups_at(examples: Sequence[Example], level: Level) -> list[list[int]]:
    return by_author(examples) if level == "author" else [[post] for post in range(len(examples))]


def outcomes_of(examples: Sequence[Example], level: Level, predictions: Iterable[Prediction]) -> Outcomes:
    groups = groups_at(examples, level)
    author_of = {post: author for author, posts in enumerate(by_author(examples)) for post in posts}
    homes = [home_of(examples[post] for post in posts) for posts in groups]
    pairs = list(zip(homes, predictions, strict=False))
    right = np.array(
        [(said.state == labels_of(home)[0], said.city == labels_of(home)[1]) for home, said in pairs], float
    )
    error = kilometres(
        np.array([home[:2] for home in homes]), np.array([(said.lat, said.lon) for _, said in pairs])
    )
    order = error.argsort()
    return Outcomes(
        np.array([author_of[posts[0]] for posts in groups])[order],
        right[order, 0],
        right[order, 1],
        error[order],
    )


def majority_of(model: LocationModel) -> Prediction:
    """The commonest state and city among the training authors."""
    state, city = (
        max(labels, key=lambda label: label.share)
        for labels in (model.description.states, model.description.cities)
    )
    return Prediction(state.name, state.share, city.name, city.share, city.lat, city.lon)


def resampled(outcomes: Outcomes) -> Floats:
    """A row of `MEASURES` for the authors as they are, then one for each resample. All calls draw alike."""
    authors, generator = int(outcomes.author.max()) + 1, np.random.default_rng(0)
    draws = (
        np.bincount(generator.integers(authors, size=authors), minlength=authors) for _ in range(_RESAMPLES)
    )
    return np.array(
        [outcomes.measured(np.ones(authors)), *(outcomes.measured(each.astype(float)) for each in draws)]
    )


def evaluate(model: LocationModel, examples: Sequence[Example], level: Level) -> dict[str, Figure]:
    groups = groups_at(examples, level)
    figures = resampled(outcomes_of(examples, level, model.predict(examples, groups, level))).round(1)
    baseline = outcomes_of(examples, level, [majority_of(model)] * len(groups))
    majority = baseline.measured(np.ones(baseline.author.max() + 1)).round(1).tolist()
    low, high = np.percentile(figures[1:], [2.5, 97.5], axis=0).round(1).tolist()
    return {
        name: Figure(figures.item(0, at), (low[at], high[at]), majority[at])
        for at, name in enumerate(MEASURES)
    }
