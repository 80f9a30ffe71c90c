"""Link F1 on the validation sets, for choosing between models."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import msgspec
import numpy as np

from training import datasets
from training.datasets import Example
from training.paths import SAMPLE_KB
from twite.base import packaged
from twite.base.arrays import Bools
from twite.config import Config
from twite.evaluation.calibration import calibration_error
from twite.evaluation.gold import GoldPost
from twite.evaluation.links import compare, is_match
from twite.evaluation.scores import Score, is_handle, links_handles
from twite.kb.kinds import KIND_NUMBERS
from twite.kb.layout import Flag
from twite.kb.respelling import Reached
from twite.kb.store import KnowledgeBase
from twite.linking.batch import Batch
from twite.linking.candidates import Candidates, open_candidates
from twite.linking.methods.joint.method import JointMethod
from twite.linking.methods.joint.ranker import Ranker, Ranking
from twite.linking.profiles import is_guessed
from twite.linking.taggers.bundled import BundledTagger
from twite.records import Post, Span
from twite.text.tokens import Tokenizer

SETS = {
    "neel2016": "NEEL",
    "brian": "Brian",
    "geotext-train": "GeoText",
    "ner-linked": "NER sets",
    "stocknet": "StockNet",
}
# StockNet's is too small, and too easy, to have a say.
DECIDING = ("neel2016", "brian", "geotext-train", "ner-linked")


def with_kb_titles(example: Example, kb: KnowledgeBase) -> Example:
    """With titles as the KB has them, and without links to common nouns: the product links names."""
    spans = []
    for span in example.post.mentions:
        number = _entity_titled(kb, span.title) if span.title else None
        if number is None:
            spans.append(span)
        elif not (
            datasets.is_public_gold(example)
            and _is_common_noun(kb, number, example.post.text[span.start : span.end])
        ):
            spans.append(Span(span.start, span.end, span.type, None, kb.text("title", number)))
    return replace(example, post=msgspec.structs.replace(example.post, mentions=spans))


def _entity_titled(kb: KnowledgeBase, title: str) -> int | None:
    """The sample KB keeps some redirects as entities: prefer the core entity that they lead to."""
    number, senses = kb.by_title(title), kb.lookup(title)
    redirected = senses["entity"][
        (senses["flags"] & Flag.REDIRECT > 0) & (kb.entities["fame"][senses["entity"]] > 0)
    ]
    is_stray = number is not None and not kb.entities["fame"][number] and not kb.entities["qid"][number]
    return int(redirected[0]) if is_stray and len(redirected) else number


def _is_common_noun(kb: KnowledgeBase, entity: int, text: str) -> bool:
    senses = kb.lookup(kb.text("title", entity))
    is_lower = (senses["lower_case"][senses["entity"] == entity] > 40).any()
    is_concept = kb.entities["kind"][entity] == KIND_NUMBERS["concept"]
    return bool(not kb.entities["fame"][entity] and (is_lower or (is_concept and text.islower())))


def validation_sets() -> dict[str, list[Post]]:
    kb = KnowledgeBase(SAMPLE_KB)
    examples = [with_kb_titles(example, kb) for example in datasets.labelled() if example.validation]
    return {source: [example.post for example in examples if example.source == source] for source in SETS}


class Validation:
    MUTABLE = ("surnames, initials and parts", "plurals and near spellings", "names inside hashtags")

    def __init__(self, kb: KnowledgeBase, tagger: Path = packaged.TAGGER) -> None:
        self._tagger = BundledTagger(tagger)
        batches = {
            source: Batch(posts, kb, Tokenizer(kb.frequencies)) for source, posts in validation_sets().items()
        }
        self._found = {
            source: open_candidates(batch, self._tagger.read(batch)) for source, batch in batches.items()
        }

    def calibrated(self, ranker: Ranker) -> Ranker:
        """With the discount that leaves the worst-calibrated set best off, and then the best threshold."""
        ranker = replace(ranker, threshold=0.4, discount=(1.0, 1.0))
        judged = [self._judged(ranker, self._found[source]) for source in DECIDING]

        def worst_error(discount: tuple[float, float]) -> float:
            factor, power = discount
            return max(
                calibration_error([(factor * p**power, right) for p, right in each]) or 0 for each in judged
            )

        grid = product(
            np.arange(0.85, 1.001, 0.01).round(2).tolist(), np.arange(1, 1.6, 0.05).round(2).tolist()
        )
        return self._with_best_threshold(replace(ranker, discount=min(grid, key=worst_error)))

    def _judged(self, ranker: Ranker, found: Candidates) -> list[tuple[float, bool]]:
        posts, handles = found.batch.posts, links_handles(found.batch.posts)
        return [
            (confidence, any(is_match(posts[post].text, gold, link) for gold in posts[post].mentions))
            for post, link, confidence in self._links(ranker, ranker.rank(found))
            if handles or not is_handle(posts[post].text, link.start, link.end)
        ]

    def _links(self, ranker: Ranker, ranking: Ranking) -> Iterator[tuple[int, Span, float]]:
        for name, [(number, confidence)], *_ in JointMethod(self._tagger, Config(), ranker).choose(
            ranking, []
        ):
            entity = ranking.found.batch.kb.entity(number)
            yield name.post, Span(name.start, name.end, None, entity.qid, entity.title), confidence

    def _with_best_threshold(self, ranker: Ranker) -> Ranker:
        rankings = [ranker.rank(self._found[source]) for source in DECIDING]
        options = [replace(ranker, threshold=threshold) for threshold in (0.25, 0.3, 0.35, 0.4, 0.45)]
        return max(options, key=lambda option: sum(self._score(option, ranking).f1 for ranking in rankings))

    def scores(self, ranker: Ranker, muted: str = "") -> dict[str, Score]:
        rankings = {source: ranker.rank(found) for source, found in self._found.items()}
        return {
            source: self._score(
                ranker, each._replace(probabilities=each.probabilities * ~self._muted(each.found, muted))
            )
            for source, each in rankings.items()
        }

    def table_header(self) -> str:
        return (
            f"| | {' | '.join(SETS.values())} | Mean of the first four |\n" + "| --- " * (len(SETS) + 2) + "|"
        )

    def table_row(self, name: str, ranker: Ranker, muted: str = "") -> str:
        scores = self.scores(ranker, muted)
        figures: Sequence[float] = [
            *(score.f1 for score in scores.values()),
            np.mean([scores[s].f1 for s in DECIDING]),
        ]
        return f"| {name} | {' | '.join(f'{figure:.1f}' for figure in figures)} |"

    def _score(self, ranker: Ranker, ranking: Ranking) -> Score:
        batch = ranking.found.batch
        predicted = [Post(post.text, mentions=[]) for post in batch.posts]
        for post, link, _ in self._links(ranker, ranking):
            predicted[post].mentions.append(link)
        handles = links_handles(batch.posts)
        counts = [
            compare(GoldPost(gold), post, handles=handles).counts
            for gold, post in zip(batch.posts, predicted, strict=True)
        ]
        return Score.of(*np.sum(counts, axis=0).tolist())

    def _muted(self, found: Candidates, muted: str) -> Bools:
        rows = (
            is_guessed(found.senses),
            (found.reached >= Reached.TRIMMED)[found.owner],
            found.spans.cuts_a_hashtag[found.owner],
        )
        return dict(zip(self.MUTABLE, rows, strict=True)).get(muted, np.zeros(len(found.owner), bool))
