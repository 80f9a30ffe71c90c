"""Section 4.3: fitting w and a by coordinate descent, and choosing λ on development data."""

from collections.abc import Callable, Collection, Sequence
from functools import cache, partial
from typing import Literal, NamedTuple, TypeVar

import numpy as np
from msgspec.structs import replace
from scipy.optimize import minimize_scalar

from twite.base.arrays import Bools, Floats, Ints, bounds_of, group_reduce
from twite.errors import TwiteError
from twite.kb.store import KnowledgeBase
from twite.linking.batch import Batch, batches_of
from twite.linking.methods.collective.decoding import commonest_senses, decode, scores_given
from twite.linking.methods.collective.local_features import EntityPages
from twite.linking.methods.collective.mentions import distinct_mentions
from twite.linking.methods.collective.method import WINDOW_POSTS, confidences
from twite.linking.methods.collective.problem import Problem, pose
from twite.linking.methods.collective.weights import Five, Weights
from twite.linking.taggers.given import GivenTagger
from twite.records import Post
from twite.text.tokenizer import Tokenizer

Loss = Literal["ranking", "printed"]
Cost = Callable[[Floats, Floats, float], float]
Point = TypeVar("Point")
ALPHA_1, ALPHA_2 = 1.0, 0.2
LAMBDAS = (0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95)
LIKENESSES = (1.0, 0.9, 0.8)
ALL = range(5)
_SWEEPS = 6
_SAME_AUTHOR, _SHARED_HASHTAG = 2, 3


class Window(NamedTuple):
    """A problem with its gold. `copies` counts each mention's repeats, and `wanted` the gold links."""

    problem: Problem
    is_right: Bools
    copies: Ints
    wanted: int
    has_authors: bool


def gold_windows(
    posts: Sequence[Post], kb: KnowledgeBase, least_likeness: float, *, f1_as_printed: bool = False
) -> list[Window]:
    windows, tokenize, pages = [], Tokenizer(kb.frequencies), EntityPages(kb)
    for chosen in batches_of(posts, WINDOW_POSTS):
        batch = Batch(chosen, kb, tokenize)
        if not (names := GivenTagger().tag(batch)):
            continue
        mentions = distinct_mentions(batch, names)
        problem = pose(kb, mentions, pages, least_likeness, f1_as_printed=f1_as_printed)
        gold = {
            (number, span.start, span.end): span
            for number, post in enumerate(chosen)
            for span in post.mentions
        }
        rows = zip(problem.owner.tolist(), problem.entity.tolist(), strict=True)
        is_right = np.array(
            [gold[mentions.names[owner][:3]].names_same_entity(kb.entity(entity)) for owner, entity in rows],
            bool,
        )
        wanted = sum(gold[name[:3]].linked for name in names)
        windows.append(
            Window(problem, is_right, np.bincount(mentions.of_name), wanted, any(mentions.authors))
        )
    return windows


def f1_of(windows: Sequence[Window], weights: Weights) -> float:
    right = offered = 0
    for problem, is_right, copies, *_ in windows:
        chosen = decode(problem, weights)
        right += int((is_right[chosen] * copies[problem.owner[chosen]]).sum())
        offered += int(copies[problem.owner[chosen]].sum())
    return 200 * right / max(offered + sum(window.wanted for window in windows), 1)


def split(sets: Sequence[list[Post]], development: list[Post] | None) -> tuple[list[Post], list[Post]]:
    """Training and development posts. Failing others, the last fifth of each set is for development."""
    cuts = [len(posts) if development else len(posts) - len(posts) // 5 for posts in sets]
    training = [post for posts, cut in zip(sets, cuts, strict=True) for post in posts[:cut]]
    return training, development or [
        post for posts, cut in zip(sets, cuts, strict=True) for post in posts[cut:]
    ]


def train(
    training: Sequence[Post], development: Sequence[Post], kb: KnowledgeBase, loss: Loss = "ranking"
) -> Weights:
    windows = cache(partial(gold_windows, training, kb))
    if not any(window.is_right.any() for window in windows(LIKENESSES[0])):
        raise TwiteError("no training post has a link among the KB's candidates")
    weights = fit(windows(LIKENESSES[0]), loss)
    likeness = best_likeness(windows, weights)
    weights = with_best_lambda(
        gold_windows(development, kb, likeness), replace(weights, least_likeness=likeness)
    )
    return calibrated(windows(likeness), weights)


def best_likeness(windows: Callable[[float], Sequence[Window]], weights: Weights) -> float:
    """The threshold of S(m), which the paper leaves open."""
    return max(LIKENESSES, key=lambda likeness: f1_of(windows(likeness), weights))


def fit(
    windows: Sequence[Window], loss: Loss, local: Collection[int] = ALL, similar: Collection[int] = ALL
) -> Weights:
    """Coordinate descent over the named features, with w at least 0 and a on the simplex."""
    has_authors = any(window.has_authors for window in windows)
    free = [k for k in similar if has_authors or k != _SAME_AUTHOR]
    w: Floats = np.isin(ALL, list(local)) * 0.5
    a: Floats = np.isin(ALL, free) / max(len(free), 1)
    lambda_ = Weights.untrained().lambda_ if similar else 1.0
    cost = _printed_loss(windows) if loss == "printed" else _ranking_loss(windows, lambda_)
    scale = 5.0
    for _ in range(_SWEEPS):
        w, a, scale = _sweep(cost, w, a, scale, local, free)
    if not has_authors and _SAME_AUTHOR in similar:
        # Nothing can be learned about authors, so one counts as much as the other yes-or-no feature.
        a = _share(a, _SAME_AUTHOR, a[_SHARED_HASHTAG] / (1 + a[_SHARED_HASHTAG]))
    return replace(Weights.untrained(), w=_five(w), a=_five(a), lambda_=lambda_)


def _sweep(
    cost: Cost, w: Floats, a: Floats, scale: float, local: Collection[int], free: Collection[int]
) -> tuple[Floats, Floats, float]:
    """Minimise over each coordinate in turn. `scale` turns scores into log-odds, for the ranking loss."""
    for k in local:
        w = _lowest_along(partial(_with, w, k), lambda moved: cost(moved, a, scale), 10)
    for k in free if len(free) > 1 else ():
        a = _lowest_along(partial(_share, a, k), lambda moved: cost(w, moved, scale), 0.99)
    return w, a, _lowest_along(float, partial(cost, w, a), 50)


def with_best_lambda(development: Sequence[Window], weights: Weights) -> Weights:
    """Of equally good values, the one nearest the paper's."""
    options = [replace(weights, lambda_=each) for each in sorted(LAMBDAS, key=lambda each: abs(each - 0.8))]
    return max(options, key=lambda option: f1_of(development, option))


def calibrated(windows: Sequence[Window], weights: Weights) -> Weights:
    scores = [scores_given(window.problem, weights, decode(window.problem, weights)) for window in windows]

    def cost(option: Weights) -> float:
        total = 0.0
        for (problem, is_right, *_), by_row in zip(windows, scores, strict=True):
            shares = confidences(problem, option, by_row)
            right, any_ = (group_reduce(np.add, each, problem.bounds) for each in (shares * is_right, shares))
            total -= np.log(np.where(right > 0, right, 1 - any_) + 1e-9).sum()
        return total

    for _ in range(3 * _SWEEPS):
        for name in ("sharpness", "no_link", "no_link_if_borrowed"):
            weights = _lowest_along(partial(_with_field, weights, name), cost, 30, lowest=-10)
    return weights


def _printed_loss(windows: Sequence[Window]) -> Cost:
    """Formula 7, which sees only the right answers."""
    features = np.concatenate([window.problem.features[window.is_right] for window in windows])
    similarities, related = [], []
    for problem, is_right, *_ in windows:
        has_gold = group_reduce(np.add, is_right.astype(np.int64), problem.bounds) > 0
        is_gold = is_right[problem.tie_row] & is_right[problem.tie_other]
        r = np.zeros(len(problem.similarities))
        r[problem.tie_pair[is_gold]] = problem.tie_relatedness[is_gold]
        counted = has_gold[problem.pairs].all(axis=0)
        similarities.append(problem.similarities[counted])
        related.append(r[counted])
    all_similarities, r = np.concatenate(similarities), np.concatenate(related)

    def cost(w: Floats, a: Floats, _: float) -> float:
        s = all_similarities @ a
        l1, l2 = 1 / (features @ w + 1), 1 / (r * s + 1)
        # Each pair stands for (i, j) and (j, i).
        return float(l1.mean() + ALPHA_1 * w @ w + ALPHA_2 / 2 * 2 * (s * l2).sum())

    return cost


def _ranking_loss(windows: Sequence[Window], lambda_: float) -> Cost:
    """The log loss of each right candidate against its rivals, with neighbours at their commonest sense."""
    features, pulls, is_right, sizes = [], [], [], []
    for problem, right, *_ in windows:
        is_start = np.isin(problem.tie_other, commonest_senses(problem))
        by_tie = 2 * (problem.tie_relatedness * is_start)[:, None] * problem.similarities[problem.tie_pair]
        counted = (group_reduce(np.add, right.astype(np.int64), problem.bounds) > 0) & (
            np.diff(problem.bounds) > 1
        )
        rows = counted[problem.owner]
        features.append(problem.features[rows])
        pulls.append(group_reduce(np.add, by_tie, problem.tie_bounds)[rows])
        is_right.append(right[rows])
        sizes.append(np.diff(problem.bounds)[counted])
    f, pull, right, bounds = (
        np.concatenate(features),
        np.concatenate(pulls),
        np.concatenate(is_right),
        bounds_of(np.concatenate(sizes)),
    )

    def cost(w: Floats, a: Floats, scale: float) -> float:
        odds = np.exp(scale * (lambda_ * f @ w + (1 - lambda_) * pull @ a).clip(max=12))
        loss = np.log(group_reduce(np.add, odds, bounds) / group_reduce(np.add, odds * right, bounds)).sum()
        # The paper keeps every a above 0. This barrier does, where the data says little.
        return float(loss + 0.01 * scale**2 * (w @ w + 1) - np.log(a[a > 0]).sum())

    return cost


def _lowest_along(
    line: Callable[[float], Point], cost: Callable[[Point], float], highest: float, lowest: float = 0.0
) -> Point:
    found = minimize_scalar(
        lambda value: cost(line(value)), bounds=(lowest, highest), options={"xatol": 1e-3}
    )
    return line(float(found.x))


def _with_field(weights: Weights, name: str, value: float) -> Weights:
    return replace(weights, **{name: round(value, 4)})


def _with(vector: Floats, k: int, value: float) -> Floats:
    return np.where(np.arange(len(vector)) == k, value, vector)


def _share(a: Floats, k: int, value: float) -> Floats:
    """With `a[k]` set to `value`, and the rest scaled to keep their sum at 1."""
    rest = _with(a, k, 0)
    return _with(rest * (1 - value) / rest.sum(), k, value)


def _five(vector: Floats) -> Five:
    first, second, third, fourth, fifth = vector.round(4).tolist()
    return first, second, third, fourth, fifth
