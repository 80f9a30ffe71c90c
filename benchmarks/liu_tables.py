"""Tables 1 to 4 of Liu et al. 2013 on the Meij set, and the same rows on NEEL 2016 and TweekiGold.

python -m benchmarks.liu_tables

On the Meij set, weights are fitted under the paper's protocol: 55 posts for development, and
five-fold cross-validation on the rest. On the others they are fitted on the training gold.
No weights from here are shipped.
"""

import random
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from benchmarks.meij_spans import with_spans
from benchmarks.running import print_markdown
from training.collective import training_posts
from training.paths import SAMPLE_KB, SHARED
from twite import Linker
from twite.base.arrays import Ints
from twite.evaluation.gold import GoldPost, read_gold
from twite.evaluation.links import compare
from twite.evaluation.report import as_prediction
from twite.evaluation.scores import Score, links_handles
from twite.kb.store import KnowledgeBase
from twite.linking.batch import Batch
from twite.linking.methods.collective.decoding import decode
from twite.linking.methods.collective.local_features import EntityPages
from twite.linking.methods.collective.mentions import distinct_mentions
from twite.linking.methods.collective.problem import Problem, pose
from twite.linking.methods.collective.training import (
    ALL,
    Loss,
    Window,
    best_likeness,
    fit,
    gold_windows,
    with_best_lambda,
)
from twite.linking.methods.collective.weights import Weights
from twite.linking.taggers.given import GivenTagger
from twite.records import Post, Span
from twite.text.folding import fold
from twite.text.tokenizer import Tokenizer

KB = KnowledgeBase(SAMPLE_KB)
NO_BORROWING = 2.0
DEVELOPMENT_POSTS, FOLDS, RESAMPLES = 55, 5, 2000


class Setting(NamedTuple):
    local: Sequence[int] = ALL
    similar: Sequence[int] = ALL
    borrows: bool = False
    loss: Loss = "ranking"
    f1_as_printed: bool = False


FULL, LOCAL, PRIOR, WIKIFY = (
    "Full method",
    "+ f4 and f5 (all local features)",
    "`prior`",
    "Wikify!-style baseline",
)
SETTINGS = {
    "f1 alone": Setting((0,), ()),
    "+ f2": Setting((0, 1), ()),
    "+ f3": Setting((0, 1, 2), ()),
    LOCAL: Setting(ALL, ()),
    "+ s3, s4 and s5": Setting(similar=(2, 3, 4)),
    "+ s3, s4, s5 and s1": Setting(similar=(0, 2, 3, 4)),
    "+ s3, s4, s5 and s2": Setting(similar=(1, 2, 3, 4)),
    "+ s1 to s5 (unknown mentions ignored)": Setting(),
    FULL: Setting(borrows=True),
    "Full, Formula 7 as printed": Setting(borrows=True, loss="printed"),
    "Full, f1 as printed": Setting(borrows=True, f1_as_printed=True),
    "f1 as printed, alone": Setting((0,), (), f1_as_printed=True),
}


class Posts:
    """Posts with given mentions, whose problems are posed once for all the settings that share them."""

    def __init__(self, posts: Sequence[Post]) -> None:
        self.posts = posts
        self.windows: Callable[[float, bool], list[Window]] = cache(
            lambda likeness, as_printed: gold_windows(posts, KB, likeness, f1_as_printed=as_printed)
        )
        self.batch = Batch(posts, KB, Tokenizer(KB.frequencies))

    def linked(
        self, choose: Callable[[Problem], Ints], likeness: float = NO_BORROWING, as_printed: bool = False
    ) -> list[Post]:
        names = GivenTagger().tag(self.batch)
        mentions = distinct_mentions(self.batch, names)
        problem = pose(KB, mentions, EntityPages(KB), likeness, f1_as_printed=as_printed)
        rows = choose(problem)
        chosen = dict(zip(problem.owner[rows].tolist(), problem.entity[rows].tolist(), strict=True))
        linked = [Post(post.text, mentions=[]) for post in self.posts]
        for name, mention in zip(names, mentions.of_name, strict=True):
            if mention in chosen:
                entity = KB.entity(chosen[mention])
                linked[name.post].mentions.append(Span(name.start, name.end, None, entity.qid, entity.title))
        return linked


@cache
def fitted(setting: Setting, training: Posts, development: Posts) -> Weights:
    local, similar, borrows, loss, as_printed = setting
    weights = fit(training.windows(1.0 if borrows else NO_BORROWING, as_printed), loss, local, similar)
    likeness = (
        best_likeness(lambda each: training.windows(each, as_printed), weights) if borrows else NO_BORROWING
    )
    weights = replace(weights, least_likeness=likeness)
    return with_best_lambda(development.windows(likeness, as_printed), weights) if similar else weights


def wikified(test: Posts, development: Posts) -> list[Post]:
    """Keep the mentions that are often links, then take the sense with most words in common with the post."""

    def link(posts: Posts, least: float) -> list[Post]:
        linked = posts.linked(
            lambda problem: problem.best_rows(problem.features[:, 1] + 1e-6 * problem.features[:, 0])
        )
        for post in linked:
            post.mentions = [
                span for span in post.mentions if link_odds(post.text[span.start : span.end]) >= least
            ]
        return linked

    def link_odds(text: str) -> float:
        anchors = KB.lookup(text)["anchors"].sum() + 0.5
        rarest = min((KB.frequencies.zipf(fold(word)) for word in text.split()), default=0)
        return float(np.log10(anchors / KB.manifest.anchors) + 9 - rarest)

    gold = [GoldPost(post) for post in development.posts]
    return link(
        test, max((-9, -2, -1, 0, 1), key=lambda least: f1(counts_of(gold, link(development, least))))
    )


def predictions(training: Posts, development: Posts, test: Posts) -> dict[str, list[Post]]:
    linked = {
        WIKIFY: wikified(test, development),
        PRIOR: list(map(as_prediction, Linker(KB, method="prior", tagger="given").link_many(test.posts))),
    }
    for name, setting in SETTINGS.items():
        weights = fitted(setting, training, development)
        linked[name] = test.linked(
            partial(decode, weights=weights), weights.least_likeness, setting.f1_as_printed
        )
    return linked


def counts_of(gold: Sequence[GoldPost], linked: Sequence[Post]) -> Ints:
    handles = links_handles(each.post for each in gold)
    return np.array([compare(*pair, handles=handles).counts for pair in zip(gold, linked, strict=True)])


def f1(counts: Ints) -> float:
    return Score.of(*counts.sum(axis=0).tolist()).f1


def meij() -> dict[str, Ints]:
    gold = read_gold(SHARED / "gold/test/meij.jsonl", KB)
    random.Random(0).shuffle(gold)
    posts = with_spans(gold, KB)
    placed, wanted = sum(len(post.mentions) for post in posts), sum(len(each.entities or ()) for each in gold)
    print(f"Meij: {1 - placed / wanted:.1%} of the {wanted} gold entities match no span")
    development, rest = Posts(posts[:DEVELOPMENT_POSTS]), range(DEVELOPMENT_POSTS, len(posts))
    counts: dict[str, list[Ints]] = {}
    for fold_number in range(FOLDS):
        held_out = rest[fold_number::FOLDS]
        training, test = (
            Posts([posts[at] for at in rest if at not in held_out]),
            Posts([posts[at] for at in held_out]),
        )
        for name, linked in predictions(training, development, test).items():
            counts.setdefault(name, []).append(counts_of([gold[at] for at in held_out], linked))
    return {name: np.concatenate(parts) for name, parts in counts.items()}


def difference(counts: Ints, baseline: Ints) -> str:
    """By paired bootstrap over posts: the gain in F1, its 95% interval, and the two-sided p."""
    draws = np.random.default_rng(0).integers(len(counts), size=(RESAMPLES, len(counts)))
    gains = np.array([f1(counts[draw]) - f1(baseline[draw]) for draw in draws])
    low, high = np.percentile(gains, [2.5, 97.5])
    p = min(1, 2 * (1 + min((gains <= 0).sum(), (gains >= 0).sum())) / (RESAMPLES + 1))
    return f"{f1(counts) - f1(baseline):+.1f} ({low:+.1f} to {high:+.1f}; p = {p:.3f})"


def main() -> None:
    results = {"Meij": meij()}
    training, development = map(Posts, training_posts(KB))
    for name, file in (("NEEL 2016", "neel2016"), ("TweekiGold", "tweekigold")):
        gold = read_gold(SHARED / f"gold/test/{file}.jsonl", KB)
        linked = predictions(training, development, Posts([each.post for each in gold]))
        results[name] = {setting: counts_of(gold, posts) for setting, posts in linked.items()}
    scores = {
        name: [Score.of(*each[name].sum(axis=0).tolist()) for each in results.values()]
        for name in results["Meij"]
    }
    print_markdown(
        "P / R / F1, with given mentions",
        ("", *results),
        (
            [name, *(f"{s.precision:.1f} / {s.recall:.1f} / {s.f1:.1f}" for s in row)]
            for name, row in scores.items()
        ),
    )
    ignoring = "+ s1 to s5 (unknown mentions ignored)"
    pairs = {
        "Full method over the Wikify!-style baseline": (FULL, WIKIFY),
        "Full method over `prior`": (FULL, PRIOR),
        "Full method over local features": (FULL, LOCAL),
        "All local features over f1": (LOCAL, "f1 alone"),
        "s1 to s5 over local features": (ignoring, LOCAL),
        "Borrowing over ignoring": (FULL, ignoring),
        "Ranking loss over Formula 7": (FULL, "Full, Formula 7 as printed"),
    }
    print_markdown(
        "Differences in F1",
        ("", *results),
        (
            [name, *(difference(each[one], each[other]) for each in results.values())]
            for name, (one, other) in pairs.items()
        ),
    )


if __name__ == "__main__":
    main()
