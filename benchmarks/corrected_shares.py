"""How often the intervals of `twite report --gold` hold the true share, in corpora whose truth is known.

    python -m benchmarks.corrected_shares

With ppi-python installed, it also compares them with that package's intervals on the same samples.
"""

from importlib.util import find_spec
from typing import NamedTuple

import numpy as np

from benchmarks.running import print_markdown
from twite.report.intervals import Stratum, corrected_share

# The four kinds of post: linked rightly, linked wrongly, missed, and rightly not linked.
TRUTH, LINKED = np.array([1, 0, 1, 0]), np.array([1, 1, 0, 0])


class Group(NamedTuple):
    posts: int
    share: float
    precision: float
    recall: float

    def kinds(self):
        true = round(self.posts * self.share)
        right = round(true * self.recall)
        wrong = round(right / self.precision - right)
        return [right, wrong, true - right, self.posts - true - wrong]


class Scenario(NamedTuple):
    """In a sparse one, a group's sample mostly holds no error at all. `dropped` is of the linked posts."""

    name: str
    groups: list[Group]
    labels: int
    is_sparse: bool = False
    dropped: float = 0


SCENARIOS = [
    Scenario("Good linker", [Group(20_000, 0.3, 0.96, 0.93)], 500),
    Scenario("Poor linker", [Group(20_000, 0.2, 0.7, 0.5)], 300),
    Scenario(
        "Errors differ by group", [Group(10_000, 0.2, 0.95, recall) for recall in (0.9, 0.7, 0.45)], 600
    ),
    Scenario("Few labels", [Group(5000, 0.25, 0.9, recall) for recall in (0.8, 0.55)], 100),
    Scenario("A third of the posts labelled", [Group(600, 0.2, 0.9, recall) for recall in (0.85, 0.6)], 400),
    Scenario("Linked posts dropped more", [Group(20_000, 0.2, 0.85, 0.7)], 400, dropped=0.4),
    Scenario("Uncommon entity (3%)", [Group(20_000, 0.03, 0.9, 0.6)], 500),
    Scenario("Rare entity (0.3%)", [Group(20_000, 0.003, 0.9, 0.6)], 300, is_sparse=True),
    Scenario("Small groups (5 labels each)", [Group(100, 0.2, 0.9, 0.65)] * 40, 200, is_sparse=True),
]


class Outcome(NamedTuple):
    coverage: float
    width: float
    least_width: float
    gold_width: float


def draw(scenario, runs):
    """The kinds of post in each group, and in each run's one random sample of the whole corpus."""
    random = np.random.default_rng(0)
    kinds = np.array([group.kinds() for group in scenario.groups])
    drawn = random.multivariate_hypergeometric(kinds.ravel(), scenario.labels, runs).reshape(runs, -1, 4)
    return kinds, random.binomial(drawn, 1 - scenario.dropped * LINKED)


def estimate(kinds, drawn):
    def stratum(part):
        labelled = drawn[..., part].sum(-1)
        return Stratum(kinds[:, part].sum(-1), labelled, drawn[..., part.start], labelled)

    return corrected_share(stratum(slice(0, 2)), stratum(slice(2, 4)))


def simulate(scenario, runs):
    kinds, drawn = draw(scenario, runs)
    truth, (_, low, high) = kinds @ TRUTH / kinds.sum(1), estimate(kinds, drawn)
    # With a linker that links nothing, the same formula gives the interval of the gold alone.
    unlinked = np.array([[0, 0, 1, 0], [0, 0, 0, 1]] * 2)
    alone = estimate(kinds @ unlinked, drawn @ unlinked)
    covered = (low <= truth + 1e-12) & (truth <= high + 1e-12)
    return Outcome(covered.mean(), (high - low).mean(), (high - low).min(), (alone.high - alone.low).mean())


def by_ppi_python(kinds, drawn):
    from ppi_py import ppi_mean_ci

    columns = (np.repeat(TRUTH, drawn), np.repeat(LINKED, drawn), np.repeat(LINKED, kinds - drawn))
    return np.ravel(ppi_mean_ci(*(column.astype(float) for column in columns), alpha=0.05))


def compared(scenario, runs):
    """ppi-python's coverage and width, and how far its estimate is from ours, in the last group."""
    kinds, drawn = draw(scenario, runs)
    has_labels = drawn[:, -1].sum(-1) > 1
    theirs = np.array([by_ppi_python(kinds[-1], each) for each in drawn[has_labels, -1]])
    truth, ours = kinds[-1] @ TRUTH / kinds[-1].sum(), estimate(kinds, drawn).share[has_labels, -1]
    coverage = np.mean((theirs[:, 0] <= truth) & (truth <= theirs[:, 1]))
    return (
        100 * coverage,
        100 * np.nanmean(np.diff(theirs)),
        f"{100 * np.nanmedian(abs(theirs.mean(1) - ours)):.2f}",
    )


def main():
    outcomes = ((each.name, simulate(each, 10_000)) for each in SCENARIOS)
    print_markdown(
        "Percent, over 10,000 samples",
        ("Scenario", "Coverage", "Width", "Width from the gold alone"),
        ((name, 100 * each.coverage, 100 * each.width, 100 * each.gold_width) for name, each in outcomes),
    )
    if find_spec("ppi_py"):
        print_markdown(
            "ppi-python, in the last group, over 1,000 samples",
            ("Scenario", "Coverage", "Width", "Median distance between the estimates"),
            ((each.name, *compared(each, 1000)) for each in SCENARIOS),
        )


if __name__ == "__main__":
    main()
