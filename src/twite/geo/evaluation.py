"""How often a location model is right, and how far off it is, with intervals by resampling authors."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import msgspec
import numpy as np

from twite.base.arrays import Bools, Floats, Ints
from twite.geo.examples import Example, Level, by_author, groups_at, labels_of, usual_origin
from twite.geo.model import LocationModel, Prediction
from twite.geo.sphere import kilometres, points_of

MEASURES = ("state_accuracy", "city_accuracy", "within_161_km", "median_error_km")
_NEAR_KM = 161
_RESAMPLES = 1000


class Outcomes(NamedTuple):
    """By prediction: its author's number, whether its state and its city are right, and its error in km."""

    author: Ints
    state: Bools
    city: Bools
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


class Evaluation(msgspec.Struct):
    """`training_authors` counts those of the input that the model knows, if it has a record of them."""

    posts: int
    authors: int
    per_post: dict[str, Figure]
    per_author: dict[str, Figure]
    training_authors: int | None
    scored_on_training_authors: bool


def outcomes_of(examples: Sequence[Example], level: Level, predictions: Iterable[Prediction]) -> Outcomes:
    groups = groups_at(examples, level)
    author_of = {post: author for author, posts in enumerate(by_author(examples)) for post in posts}
    origins = [usual_origin(examples[post] for post in posts) for posts in groups]
    said = list(predictions)
    right = np.array(list(map(labels_of, origins))) == np.array([(each.state, each.city) for each in said])
    error = kilometres(points_of(origins), points_of(said))
    author, order = np.array([author_of[posts[0]] for posts in groups]), error.argsort()
    return Outcomes(author[order], right[order, 0], right[order, 1], error[order])


def majority_of(model: LocationModel) -> Prediction:
    """The commonest state and city among the training authors."""
    state = max(model.description.states, key=lambda label: label.share)
    city = max(model.description.cities, key=lambda label: label.share)
    return Prediction(state.name, state.share, city.name, city.share, city.lat, city.lon)


def resampled(outcomes: Outcomes) -> Floats:
    """A row of `MEASURES` for the authors as they are, then one for each resample. All calls draw alike."""
    authors, generator = int(outcomes.author.max()) + 1, np.random.default_rng(0)
    draws = (generator.integers(authors, size=authors) for _ in range(_RESAMPLES))
    weights = chain([np.ones(authors)], (np.bincount(each, minlength=authors) for each in draws))
    return np.array([outcomes.measured(each.astype(float)) for each in weights])


def evaluate(model: LocationModel, examples: Sequence[Example]) -> Evaluation:
    """On the authors that the model was not trained on or, if there are none, on those that it was."""
    about = model.description
    trained_on = set(about.trained_on or ())
    unseen = [each for each in examples if about.fingerprint(each) not in trained_on]
    known = None if about.trained_on is None else len(by_author(examples)) - len(by_author(unseen))
    scored = unseen or examples
    figures = _figures(model, scored, "post"), _figures(model, scored, "author")
    return Evaluation(len(scored), len(by_author(scored)), *figures, known, not unseen)


def _figures(model: LocationModel, examples: Sequence[Example], level: Level) -> dict[str, Figure]:
    groups = groups_at(examples, level)
    figures = resampled(outcomes_of(examples, level, model.predict(examples, groups, level))).round(1)
    baseline = outcomes_of(examples, level, [majority_of(model)] * len(groups))
    majority = baseline.measured(np.ones(baseline.author.max() + 1)).round(1).tolist()
    low, high = np.percentile(figures[1:], [2.5, 97.5], axis=0).round(1).tolist()
    return {
        name: Figure(figures.item(0, at), (low[at], high[at]), majority[at])
        for at, name in enumerate(MEASURES)
    }
