import json
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from twite import Linker
from twite.base.arrays import bounds_of
from twite.linking.methods.choice import choice_probabilities
from twite.linking.methods.joint.fitting import LabelledRows, _gradients, random_network
from twite.linking.methods.joint.selection import best_disjoint

AWKWARD = [
    json.loads(line) for line in Path(__file__).with_name("awkward.jsonl").read_text("utf-8").splitlines()
]


def links(linker, text):
    return {mention.text: mention.title for mention in linker.link(text).mentions if mention.linked}


@pytest.mark.parametrize("case", AWKWARD, ids=lambda case: case["kind"])
def test_awkward_posts(linker, case):
    assert links(linker, case["text"]) == case["must"]


@pytest.mark.parametrize(
    ("text", "name", "title"),
    [
        ("Liverpool beat Arsenal 2-0", "Liverpool", "Liverpool F.C."),
        ("train from Leeds to Liverpool is delayed", "Liverpool", "Liverpool"),
        ("stuck at JFK waiting for my Delta flight", "JFK", "John F. Kennedy International Airport"),
        ("JFK and Nixon debated on TV in 1960", "JFK", "John F. Kennedy"),
        ("moving to Portland, Maine next week", "Portland", "Portland, Maine"),
        ("just landed in Barcellona", "Barcellona", "Barcelona"),
    ],
)
def test_context_and_spelling(linker, text, name, title):
    assert links(linker, text)[name] == title


@pytest.mark.parametrize(
    ("text", "name"),
    [("lunch with Sarah today", "Sarah"), ("my neighbour Gerald Obama fixed the fence", "Gerald Obama")],
)
def test_unknown_people_are_mentions_without_a_link(linker, text, name):
    assert [(m.text, m.type, m.title, m.qid) for m in linker.link(text).mentions] == [
        (name, "PER", None, None)
    ]


def test_a_higher_least_confidence_only_takes_links_away(builtin_kb):
    text = "Syracuse and Pitt in the #ACC, says Barack Obama in Washington"
    found = [links(Linker(builtin_kb, min_confidence=least), text).items() for least in (0.4, 0.6, 0.8, 1)]
    assert all(fewer <= more for more, fewer in pairwise(found))
    assert len(found[0]) > len(found[2]) > 0


def test_runners_up_and_explanations_change_no_link(builtin_kb, linker):
    text = "Liverpool beat Arsenal 2-0"
    detailed = Linker(builtin_kb, candidates=4, explain=True)
    assert links(detailed, text) == links(linker, text)
    mention = detailed.link(text).mentions[0]
    assert "Liverpool" in [each.title for each in mention.candidates]
    assert mention.confidence + sum(each.confidence for each in mention.candidates) <= 1.002
    assert f"Preferred to {mention.candidates[0].title} (" in mention.explanation.summary
    assert {"tagger", "prior", "coherence"} <= mention.explanation.evidence.keys()


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 3), st.integers(1, 9)), max_size=7))
def test_the_chosen_spans_are_the_best_disjoint_set(triples):
    runs = [(first, first + extra, value) for first, extra, value in triples]

    def value_of(chosen):
        is_disjoint = all(a[1] < b[0] for a, b in pairwise(sorted(chosen)))
        return sum(run[2] for run in chosen) if is_disjoint else -1

    best = max(value_of(chosen) for size in range(len(runs) + 1) for chosen in combinations(runs, size))
    assert value_of([runs[index] for index in best_disjoint(runs)]) == best


def test_scores_are_the_last_activations():
    features = np.random.default_rng(0).normal(3, 2, size=(5, 4))
    network = random_network(tuple("abcd"), features, [6, 3])
    assert network.scores(features) == pytest.approx(network.activations(features)[-1][:, 0])


def test_gradients_agree_with_finite_differences():
    features, sizes = np.random.default_rng(0).normal(size=(5, 4)), np.array([3, 2])
    lessons = LabelledRows(features, np.array([0, 1, 0, 0, 0], bool), sizes, np.ones(2))
    network = random_network(tuple("abcd"), features, [6])

    def loss():
        shares = choice_probabilities(
            network.activations(features)[-1][:, 0], np.arange(2).repeat(sizes), bounds_of(sizes)
        )
        return -(np.log(shares[1]) + np.log(1 - shares[3:].sum())) / 2

    gradient, before = _gradients(network, lessons, bounds_of(sizes), np.arange(2))[0], loss()
    network.layers[0][0][:] += 1e-6
    assert (loss() - before) / 1e-6 == pytest.approx(gradient.sum(), rel=1e-3)
