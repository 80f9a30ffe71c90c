"""Fitting a location model. A fifth of the authors are held out to set the blend of its terms."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from twite.base.arrays import Floats, Ints
from twite.base.extras import import_extra
from twite.errors import TwiteError
from twite.geo.examples import Example, Level, by_author, labels_of, usual_origin
from twite.geo.linear import LinearScorer
from twite.geo.locating import Whereabouts
from twite.geo.model import FORMAT, FORMAT_VERSION, Description, Label, Learner, LocationModel, PlaceUse
from twite.geo.scorers import Scorer, TrainingPosts

_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.2, 10_000
_FEWEST_TO_HOLD_OUT = 50
# Where the blend starts from, and stays if there are too few authors to fit it.
_USUAL_BLEND = {"linear": (8.0, 0.5, 1.0, 0.0, 0.0), "bilstm": (2.0, 1.0, 1.0, 0.0, 0.0)}
_PULL_TO_USUAL = 0.02


def train(
    examples: Sequence[Example],
    learner: Learner,
    places: PlaceUse,
    seed: int,
    tell: Callable[[str], None] = lambda _: None,
) -> LocationModel:
    """Every example must have an origin in the United States."""
    authors = by_author(examples)
    about = Description(FORMAT, FORMAT_VERSION, learner, places, *_labels(examples, authors))
    if len(about.cities) < 2:
        raise TwiteError("training needs posts from near at least two large US cities")
    # A salt that comes from the posts keeps training repeatable, and differs between collections.
    about.salt = hashlib.sha256(repr([each.text for each in examples[:1000]]).encode()).hexdigest()[:16]
    about.trained_on = sorted({about.fingerprint(examples[posts[0]]) for posts in authors})
    column_of = {label.name: column for column, label in enumerate([*about.states, *about.cities])}
    columns = np.array(
        [[column_of[name] for name in labels_of(each.origin)] for each in examples if each.origin]
    )
    generator = np.random.default_rng(seed)
    shuffled = [authors[place] for place in generator.permutation(len(authors))]
    count = min(int(_HELD_OUT_SHARE * len(authors)), _MOST_HELD_OUT) * (len(authors) >= _FEWEST_TO_HOLD_OUT)
    everyone = TrainingPosts(about.tokens_of(examples), authors, columns)
    held_out, rest = everyone._replace(authors=shuffled[:count]), everyone._replace(authors=shuffled[count:])
    states = len(about.states)
    scorer: Scorer
    if learner == "linear":
        scorer = LinearScorer.fit(rest, len(column_of))
    else:
        import_extra("torch", "geo")
        from twite.geo.bilstm import BilstmScorer

        scorer = BilstmScorer.fit(rest, held_out, states, len(column_of), seed, tell)
    model = LocationModel(about, scorer)
    posts = generator.permutation([post for each in held_out.authors for post in each])[:_MOST_HELD_OUT]
    levels: dict[Level, Sequence[Sequence[int]]] = {
        "post": [[post] for post in posts.tolist()],
        "author": held_out.authors,
    }
    for level, groups in levels.items():
        usual = np.array(_USUAL_BLEND[learner])
        about.blend[level] = [usual.tolist()] * 2
        if groups:
            names = (labels_of(usual_origin(examples[post] for post in group)) for group in groups)
            right = np.array([(column_of[state], column_of[city] - states) for state, city in names])
            terms = model.terms(examples, groups)
            about.blend[level] = [_blend(*each, usual) for each in zip(terms, right.T, strict=True)]
    if learner == "linear" and count:
        model.scorer = LinearScorer.fit(everyone, len(column_of))
    return model


def _labels(examples: Sequence[Example], authors: list[list[int]]) -> tuple[list[Label], list[Label]]:
    """Each author weighs the same, however much they post."""
    weighted: tuple[dict[str, list[tuple[Whereabouts, float]]], ...] = (defaultdict(list), defaultdict(list))
    for posts in authors:
        for origin in filter(None, (examples[post].origin for post in posts)):
            for by_label, name in zip(weighted, labels_of(origin), strict=True):
                by_label[name].append((origin, 1 / len(posts) / len(authors)))
    states, cities = [], []
    for name, found in sorted(weighted[0].items()):
        lat, lon = np.median([(origin.lat, origin.lon) for origin, _ in found], axis=0).round(1).tolist()
        states.append(Label(name, lat, lon, sum(weight for _, weight in found)))
    for name, found in sorted(weighted[1].items()):
        city = found[0][0].city or found[0][0]
        cities.append(Label(name, city.lat, city.lon, sum(weight for _, weight in found)))
    return states, cities


def _blend(terms: Floats, right: Ints, usual: Floats) -> list[float]:
    """The weights under which the right labels are likeliest."""
    rows = np.arange(len(right))

    def loss(weights: Floats) -> tuple[float, Floats]:
        likelihoods = log_softmax(terms @ weights.astype(np.float32), axis=1)
        expected = np.exp(likelihoods).ravel() @ terms.reshape(-1, len(weights))
        gradient = expected - terms[rows, right].sum(axis=0) + 2 * _PULL_TO_USUAL * (weights - usual)
        penalty = _PULL_TO_USUAL * ((weights - usual) ** 2).sum()
        return penalty - likelihoods[rows, right].sum(dtype=float), gradient

    fitted = minimize(loss, usual, jac=True, method="L-BFGS-B", options={"maxiter": 60})
    return list(fitted.x.round(4).tolist())
