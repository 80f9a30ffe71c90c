import itertools
import json
import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.tables import write_tables
from twite import Linker, Post, Span
from twite.kb.store import KnowledgeBase
from twite.kb_build.compile import compile_kb
from twite.linking.methods.collective import local_features as f
from twite.linking.methods.collective.decoding import decode, objective
from twite.linking.methods.collective.problem import Problem
from twite.linking.methods.collective.relatedness import relatedness
from twite.linking.methods.collective.similarity import post_similarities, s5_edit_distance
from twite.linking.methods.collective.weights import Weights

TITLES = [
    "Manchester United F.C.", "Liverpool", "Liverpool F.C.", "Luke Bryan", "Nickelodeon (movie theater)",
    "Nickelodeon (TV channel)", "Yo Gabba Gabba!", *(f"Page {number}" for number in range(60)),
]  # fmt: skip


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    """The paper's entities, without the aliases "ManU" and "LukeBryanOnline"."""
    folder = tmp_path_factory.mktemp("paper")
    entities = [{"id": number, "title": title} for number, title in enumerate(TITLES)]
    anchors = [
        (0, "Manchester United", 9),
        (1, "Liverpool", 50),
        (2, "Liverpool", 45),
        (4, "Nickelodeon", 55),
        (5, "Nickelodeon", 45),
    ]
    linking = {
        0: range(10, 20),
        1: range(20, 30),
        2: range(12, 21),
        4: range(30, 35),
        5: range(40, 50),
        6: range(41, 48),
    }
    links = [(source, target) for target, sources in linking.items() for source in sources]
    aliases = [(entity, alias, "anchor", count) for entity, alias, count in anchors]
    compile_kb(write_tables(folder / "tables", entities, aliases, links, []), folder / "kb", core_list=None)
    return KnowledgeBase(folder / "kb")


def marked(text, author=None):
    """A post whose mentions are in square brackets."""
    spans = [
        Span(m.start() - 2 * n, m.end() - 2 * n - 2) for n, m in enumerate(re.finditer(r"\[.*?\]", text))
    ]
    return Post(text.replace("[", "").replace("]", ""), author=author, mentions=spans)


def titles(kb, *posts, method="collective"):
    return [
        [m.title for m in post.mentions]
        for post in Linker(kb, method=method, tagger="given").link_many(posts)
    ]


FOOTBALL = [
    marked("I love monday night futbol #EnglishPremierLeague [ManU] vs [Liverpool]", "A"),
    marked("[Manchester United] 3 - [Liverpool] 2 #EnglishPremierLeague GLORY, GLORY", "A"),
]


def test_manu_borrows_and_both_liverpools_are_the_club(kb):
    assert titles(kb, *FOOTBALL, method="prior") == [
        [None, "Liverpool"],
        ["Manchester United F.C.", "Liverpool"],
    ]
    assert titles(kb, *FOOTBALL) == [["Manchester United F.C.", "Liverpool F.C."]] * 2


def test_an_unknown_mention_borrows_only_from_a_similar_one(kb):
    posts = marked("see [LukeBryanOnline] for dates"), marked("[LukeBryan] tonight with [Zorblax]")
    assert titles(kb, *posts) == [["Luke Bryan"], ["Luke Bryan", None]]
    assert titles(kb, posts[0]) == [[None]]


def test_nickelodeon_beside_its_show(kb):
    assert titles(kb, marked("a special appearance on [Nickelodeon]")) == [["Nickelodeon (movie theater)"]]
    post = marked("BOH will make a special appearance on [Nickelodeon]'s '[Yo Gabba Gabba]' tomorrow")
    assert titles(kb, post) == [["Nickelodeon (TV channel)", "Yo Gabba Gabba!"]]


def test_retweets_and_copies_count_once(kb):
    linker = Linker(kb, method="collective", tagger="given")
    copies = [marked(f"RT @fan{n}: the docks of [Liverpool] http://t.co/{n}") for n in range(50)]
    once, many = (
        [post.mentions for post in linker.link_many([*FOOTBALL, *each])] for each in (copies[:1], copies)
    )
    assert many[:3] == once


def test_explanations_name_the_posts(kb):
    manu = next(Linker(kb, method="collective", tagger="given", explain=True).link_many(FOOTBALL)).mentions
    assert 'borrowed from "Manchester United" in post 2' in manu[0].explanation.summary
    assert manu[1].explanation.posts == ["2"]
    assert all(0 < mention.confidence < 1 for mention in manu)


def test_local_features():
    assert f.f2_context({"a", "b"}, 4, {"b", "c"}) == 0.25
    assert f.f3_abbreviation("ms", "microsoft")
    assert not f.f3_abbreviation("it", "microsoft")
    assert (f.f4_contains_title("lukebryanonline", "lukebryan"), f.f5_in_title("luke", "lukebryan")) == (
        True,
        True,
    )


def test_relatedness_is_formula_4(kb):
    united, city, club, luke = map(kb.by_title, TITLES[:4])
    printed = (math.log(8) - math.log(10)) / (math.log(len(TITLES)) - math.log(9))
    left, right = np.array([united, club, united, luke, luke]), np.array([club, united, city, luke, city])
    assert relatedness(kb, left, right).tolist() == pytest.approx([1 + printed, 1 + printed, 0, 1, 0])


def test_mention_similarities():
    keys = ["manu", "manchesterunited", "kitten", "sitting", "an"]
    assert s5_edit_distance(keys, np.array([0, 2, 4]), np.array([1, 3, 1])).tolist() == pytest.approx(
        [1, 4 / 7, 1 / 8]
    )
    s1, s2, s3, s4 = post_similarities(
        [["a", "b"], ["b", "a"], ["c"]], ["ann", None, "ann"], [["x"], ["x", "y"], []]
    )
    assert np.array([s1[0], s2[0], s3[0], s4[0]]) == pytest.approx(
        np.array([[1, 1, 0], [1, 1, 0], [1, 0, 1], [1, 1, 0]]), abs=1e-5
    )


def random_case(seed):
    """A problem, and Formula 1 for it written out plainly."""
    random = np.random.default_rng(seed)
    sizes = random.integers(1, 4, size=random.integers(1, 6))
    owner = np.arange(len(sizes)).repeat(sizes)
    features, r = random.random((len(owner), 5)), np.triu(random.random((len(owner),) * 2) - 0.3).clip(0)
    r += r.T
    pairs = [pair for pair in itertools.combinations(range(len(sizes)), 2) if random.random() < 0.8]
    s = random.random((len(pairs), 5))
    weights = replace(
        Weights.untrained(),
        w=tuple(random.random(5)),
        a=tuple(random.dirichlet([1] * 5)),
        lambda_=random.random(),
    )
    number = {ends: n for n, pair in enumerate(pairs) for ends in (pair, pair[::-1])}
    ties = [
        (x, y, number[owner[x], owner[y]]) for x, y in np.argwhere(r > 0) if (owner[x], owner[y]) in number
    ]
    row, other, pair = np.array(ties, int).reshape(-1, 3).T
    problem = Problem(
        len(sizes),
        owner,
        np.arange(len(owner)),
        features,
        owner * 0 - 1,
        np.array(pairs).T,
        s,
        row,
        other,
        pair,
        r[row, other],
    )

    def score(rows):
        local = sum(np.dot(weights.w, features[row]) for row in rows)
        coherence = sum(r[rows[i], rows[j]] * np.dot(weights.a, s[n]) for (i, j), n in number.items())
        return weights.lambda_ * local + (1 - weights.lambda_) * coherence

    return (
        problem,
        weights,
        [np.flatnonzero(owner == mention).tolist() for mention in range(len(sizes))],
        score,
    )


@given(st.integers(0, 10**6))
def test_the_objective_agrees_with_brute_force(seed):
    problem, weights, candidates, score = random_case(seed)
    for rows in itertools.product(*candidates):
        assert objective(problem, weights, np.array(rows)) == pytest.approx(score(rows))


@given(st.integers(0, 10**6))
def test_the_fast_decoder_agrees_with_algorithm_1_as_printed(seed):
    problem, weights, candidates, score = random_case(seed)
    current = [max(rows, key=lambda row: problem.features[row, 0]) for rows in candidates]
    while True:
        best = max(
            ([*current[:i], row, *current[i + 1 :]] for i, rows in enumerate(candidates) for row in rows),
            key=score,
        )
        if score(best) <= score(current):
            break
        current = best
    assert decode(problem, weights).tolist() == current


@pytest.mark.parametrize("text", ["", "the", "Paris", "@a @b @c", "Paris " * 3000])
def test_any_single_post(builtin_kb, text):
    mentions = Linker(builtin_kb, method="collective", tagger="dictionary").link(text).mentions
    assert [mention.text for mention in mentions] == [word for word in text.split() if word != "the"]


def test_every_run_gives_the_same_result(twite, tmp_path):
    teams = ["Liverpool", "Chelsea", "Paris", "Washington", "Texas", "Jordan", "Chicago"]
    posts = [
        f"{a} and {b} on day {day} #{c}" for a, b, c, day in itertools.product(teams, teams, teams, range(7))
    ]
    (tmp_path / "posts.txt").write_text("\n".join(posts))
    alone = twite("link", "posts.txt", "--method", "collective", "--workers", 1).stdout
    assert (
        alone == twite("link", "-", "--method", "collective", "--workers", 2, stdin="\n".join(posts)).stdout
    )
    assert len(alone.splitlines()) == len(posts)


@pytest.mark.parametrize("loss", ["ranking", "printed"])
def test_training(kb, twite, tmp_path, loss):
    club = [{"start": 0, "end": 9, "title": "Liverpool F.C."}, {"start": 12, "end": 29, "title": TITLES[0]}]
    city = [{"start": 0, "end": 9, "title": "Liverpool"}]
    gold = [{"text": f"Liverpool v Manchester United match{n}", "mentions": club} for n in range(10)]
    gold += [{"text": f"Liverpool docks view{n}", "mentions": city} for n in range(10)]
    (tmp_path / "gold.jsonl").write_text("\n".join(map(json.dumps, gold[::2] + gold[1::2])))
    options = ["--method", "collective", "--kb", kb.folder]
    assert twite("train", "gold.jsonl", *options, "--loss", loss, "-o", "model.json").returncode == 0
    weights = Weights.load(tmp_path / "model.json")
    assert sum(weights.a) == pytest.approx(1, abs=1e-3)
    assert min(weights.a + weights.w) >= 0
    assert weights.a[2] == weights.a[3]
    report = twite("eval", "gold.jsonl", *options, "--tagger", "given", "--model", "model.json").stdout
    # The printed loss never sees a rival candidate, so it need only match the prior: 2 right of 3.
    assert json.loads(report)["links"]["f1"] >= {"ranking": 99, "printed": 66.6}[loss]
    assert weights.w != Weights.untrained().w
    assert "check --method" in twite("link", "--text", "a", "--model", "model.json").stderr


def test_a_window_has_a_thousand_posts_of_full_length(kb):
    posts = [Post("x" * 280)] * 2500
    assert [len(window) for window in Linker(kb, method="collective").batches(posts)] == [1000, 1000, 500]
