"""Link F1 and calibration on posts that neither the tagger nor the ranker has seen."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from training import datasets
from training.chunks import Chunk, Observer, groups_of
from training.datasets import Example
from twite.config import Config
from twite.evaluation.calibration import calibration_error
from twite.evaluation.scores import Score, bare_span, is_handle
from twite.kb.store import KnowledgeBase
from twite.linking.candidates import Candidates
from twite.linking.methods.joint.method import JointMethod
from twite.linking.methods.joint.ranker import Ranker
from twite.linking.taggers.bundled import BundledTagger
from twite.records import Span

RECENT, OTHER = "Recent English", "Other languages"
_OLDER = {"neel2016": "NEEL", "brian": "Brian", "geotext-train": "GeoText", "ner-linked": "NER sets"}
# As on their test sets.
_WITH_HANDLES = ("NEEL",)
_THRESHOLDS = (0.35, 0.4, 0.45)
Judged = tuple[float, bool]


class Validation:
    """Each set is linked as a file of its own would be. The recent ones are also linked in other settings."""

    def __init__(self, examples: Sequence[Example], kb: KnowledgeBase, observer: Observer) -> None:
        groups = groups_of([example for example in examples if example.validation], kb)
        recent = [group for group in groups if group[0].source in datasets.collections()]
        chunks: dict[str, list[Chunk]] = defaultdict(list)
        for group in recent:
            if group[0].post.lang:
                chunks[OTHER].append(observer.whole(group))
                continue
            others = [each[0] for each in recent if each is not group]
            chunks[RECENT].append(observer.whole(group))
            chunks["posts apart"].append(Chunk(group, kb))
            # A few posts at a time, so that their own topic is a small part of the file.
            parts = (group[at : at + 50] for at in range(0, len(group), 50))
            chunks["among unrelated posts"] += [observer.whole(part, unrelated=others) for part in parts]
        for group in groups:
            if group[0].source in _OLDER:
                chunks[_OLDER[group[0].source]].append(observer.whole(group))
        self.sets = {name: [chunk.candidates() for chunk in each] for name, each in chunks.items()}

    def calibrated(self, ranker: Ranker) -> Ranker:
        """With the discount that suits recent posts, and then the threshold that suits all."""
        ranker = replace(ranker, threshold=0.3, discount=(1.0, 1.0))
        judged = [self.judged(ranker, name) for name in (RECENT, "posts apart")]

        def worst_error(discount: tuple[float, float]) -> float:
            factor, power = discount
            return max(
                calibration_error([(factor * p**power, right) for p, right in each]) or 0 for each in judged
            )

        # A power below 1 would let a name's candidates add up to more than 1.
        grid = product(
            np.arange(0.9, 1.001, 0.01).round(2).tolist(), np.arange(1, 1.5, 0.05).round(2).tolist()
        )
        ranker = replace(ranker, discount=min(grid, key=worst_error))
        options = [replace(ranker, threshold=threshold) for threshold in _THRESHOLDS]
        return max(options, key=lambda option: sum(self.score(option, name).f1 for name in self.sets))

    def links(self, ranker: Ranker, found: Candidates, name: str) -> Iterator[tuple[int, Span, float, bool]]:
        """Each scored link's post, span and confidence, and whether it is right."""
        method = JointMethod(BundledTagger(), Config(), ranker)
        for (at, start, end, *_), [(number, confidence)], *_ in method.choose(ranker.rank(found), []):
            post, entity = found.batch.posts[at], found.batch.kb.entity(number)
            if name in _WITH_HANDLES or not is_handle(post.text, start, end):
                place = bare_span(post.text, start, end)
                is_right = any(
                    gold.names_same_entity(entity) and bare_span(post.text, gold.start, gold.end) == place
                    for gold in post.mentions
                )
                yield at, Span(start, end, title=entity.title), confidence, is_right

    def judged(self, ranker: Ranker, name: str) -> list[Judged]:
        return [link[2:] for found in self.sets[name] for link in self.links(ranker, found, name)]

    def score(self, ranker: Ranker, name: str) -> Score:
        judged = self.judged(ranker, name)
        wanted = sum(
            span.linked and (name in _WITH_HANDLES or not is_handle(post.text, span.start, span.end))
            for found in self.sets[name]
            for post in found.batch.posts
            for span in post.mentions
        )
        return Score.of(sum(is_right for _, is_right in judged), len(judged), wanted)

    def table_header(self) -> str:
        return f"| | {' | '.join(self.sets)} |\n" + "| --- " * (len(self.sets) + 1) + "|"

    def table_row(self, label: str, ranker: Ranker) -> str:
        return f"| {label} | {' | '.join(f'{self.score(ranker, name).f1:.1f}' for name in self.sets)} |"
