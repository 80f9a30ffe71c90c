"""Formula 1, the objective, and Algorithm 1, which climbs it."""

import heapq

import numpy as np

from twite.base.arrays import Bools, Floats, Ints
from twite.linking.methods.collective.problem import Problem
from twite.linking.methods.collective.weights import Weights

_LEAST_GAIN = 1e-9


def local_scores(problem: Problem, weights: Weights) -> Floats:
    """By row, λ w·f(e, m)."""
    scores: Floats = weights.lambda_ * (problem.features * weights.w).sum(axis=1)
    return scores


def tie_scores(problem: Problem, weights: Weights) -> Floats:
    """By tie, (1 - λ) r(e, e') s(m, m'), where s is Formula 6."""
    s = (problem.similarities * weights.a).sum(axis=1)
    scores: Floats = (1 - weights.lambda_) * problem.tie_relatedness * s[problem.tie_pair]
    return scores


def objective(problem: Problem, weights: Weights, chosen: Ints) -> float:
    """Formula 1, for one chosen row a mention."""
    is_chosen = _marked(problem, chosen)
    ties = tie_scores(problem, weights)[is_chosen[problem.tie_row] & is_chosen[problem.tie_other]]
    return float(local_scores(problem, weights)[chosen].sum() + ties.sum())


def scores_given(problem: Problem, weights: Weights, chosen: Ints) -> Floats:
    """What each row would add to the objective, with every other mention at its chosen row."""
    # The sum over i ≠ j meets each pair twice.
    pulls = 2 * tie_scores(problem, weights) * _marked(problem, chosen)[problem.tie_other]
    scores: Floats = local_scores(problem, weights) + np.bincount(problem.tie_row, pulls, len(problem.owner))
    return scores


def commonest_senses(problem: Problem) -> Ints:
    """Lines 1 to 3."""
    return problem.best_rows(problem.features[:, 0])


def decode(problem: Problem, weights: Weights) -> Ints:
    """Algorithm 1: make the single best change until none gains. A change rescores only its neighbours."""
    start = commonest_senses(problem)
    chosen = dict(zip(problem.owner[start].tolist(), start.tolist(), strict=True))
    scores, pulls = scores_given(problem, weights, start), 2 * tie_scores(problem, weights)
    bounds, tie_bounds = problem.bounds, problem.tie_bounds

    def best_change(mention: int) -> tuple[float, int, int]:
        row = int(bounds[mention] + scores[bounds[mention] : bounds[mention + 1]].argmax())
        return scores.item(chosen[mention]) - scores.item(row), mention, row

    restless = start[scores[problem.best_rows(scores)] > scores[start]]
    changes = sorted(map(best_change, problem.owner[restless].tolist()))
    while changes and changes[0][0] < -_LEAST_GAIN:
        change = _, mention, row = heapq.heappop(changes)
        if change != best_change(mention):
            continue  # a neighbour has changed since, and has queued this mention afresh
        touched = set()
        for changed, sign in ((chosen[mention], -1), (row, 1)):
            ties = slice(tie_bounds[changed], tie_bounds[changed + 1])
            scores[problem.tie_other[ties]] += sign * pulls[ties]
            touched.update(problem.owner[problem.tie_other[ties]].tolist())
        chosen[mention] = row
        for neighbour in touched:
            heapq.heappush(changes, best_change(neighbour))
    return np.array(list(chosen.values()), np.int64)


def _marked(problem: Problem, rows: Ints) -> Bools:
    is_chosen = np.zeros(len(problem.owner), bool)
    is_chosen[rows] = True
    return is_chosen
