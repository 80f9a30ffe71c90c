"""From ranked candidates to the mentions of each post."""

import numpy as np

from twite.base.arrays import Floats, Ints
from twite.config import Config
from twite.linking.batch import Batch
from twite.linking.candidates import Candidates, fixed_candidates, open_candidates
from twite.linking.collection import Collection
from twite.linking.methods.decisions import NO_CANDIDATES, Decision, decided_in_halves
from twite.linking.methods.joint.explanation import explain
from twite.linking.methods.joint.ranker import Ranker, Ranking
from twite.linking.methods.joint.selection import best_disjoint
from twite.linking.observation import observed
from twite.linking.taggers.bundled import BundledTagger
from twite.linking.taggers.names import Name, Tagger, without_overlap

_MOST_ROWS = 20_000


class JointMethod:
    window: int | None = None

    def __init__(self, tagger: Tagger, config: Config, ranker: Ranker) -> None:
        self._tagger = tagger
        # Another tagger fixes the spans, and the bundled one still gives its evidence about them.
        self._bundled = tagger if isinstance(tagger, BundledTagger) else BundledTagger()
        self._config = config
        self._ranker = ranker

    def decide(self, batch: Batch) -> list[Decision]:
        found, names = self._candidates(batch)
        if len(found.senses) > _MOST_ROWS and len(batch.posts) > 1:
            return decided_in_halves(self, batch)
        return self.choose(self._ranker.rank(found), names)

    def observe(self, batch: Batch) -> Collection:
        found, _ = self._candidates(batch)
        if len(found.senses) > _MOST_ROWS and len(batch.posts) > 1:
            return Collection.of(self.observe(half) for _, half in batch.halves())
        found, _, probabilities = self._ranker.rank(found)
        return observed(found, probabilities)

    def _candidates(self, batch: Batch) -> tuple[Candidates, list[Name]]:
        tagging = self._bundled.read(batch)
        if self._tagger is self._bundled:
            return open_candidates(batch, tagging), tagging.names()
        names = self._tagger.tag(batch)
        return fixed_candidates(batch, tagging, names), names

    def choose(self, ranking: Ranking, tagged: list[Name]) -> list[Decision]:
        """The best links, and between them the `tagged` names, unlinked."""
        found, probabilities = ranking.found, ranking.probabilities
        rows = np.lexsort((-probabilities, found.owner))
        best = rows[found.bounds[:-1]]
        links = self._best_links(found, probabilities[best].round(3))
        names = found.names(links)
        ranked = zip(
            found.senses["entity"][best[links]].tolist(), probabilities[best[links]].tolist(), strict=True
        )
        linked = {name[:3]: Decision(name, [pair], True) for name, pair in zip(names, ranked, strict=True)}
        others = [name for name in tagged if name[:3] not in linked]
        decisions = [
            linked.get(name[:3]) or Decision(name)
            for name in without_overlap(found.batch.tokens, names + others)
        ]
        if not (self._config.candidates or self._config.explain):
            return decisions
        span_at = {name[:3]: span for span, name in enumerate(found.names(np.arange(len(found.spans))))}
        spans = (span_at.get(decision.name[:3]) for decision in decisions)
        return [
            self._detailed(
                ranking, decision, rows[:0] if span is None else rows[slice(*found.bounds[span : span + 2])]
            )
            for decision, span in zip(decisions, spans, strict=True)
        ]

    def _best_links(self, found: Candidates, confidence: Floats) -> Ints:
        least = self._config.min_confidence
        # Spans compete at the model's own threshold, so a higher one only ever takes links away.
        spans = np.flatnonzero(confidence >= min(self._ranker.threshold, 1 if least is None else least))
        # Squaring lets one sure span beat two doubtful ones inside it.
        runs = (
            found.spans.first[spans].tolist(),
            found.spans.last[spans].tolist(),
            (confidence[spans] ** 2 + 1e-9).tolist(),
        )
        winners = spans[best_disjoint(list(zip(*runs, strict=True)))]
        return winners[confidence[winners] >= (least or 0)]

    def _detailed(self, ranking: Ranking, decision: Decision, rows: Ints) -> Decision:
        """With its runners-up and its explanation. `rows` are its span's senses, best first."""
        entities, shown = ranking.found.senses["entity"], rows[: 1 + self._config.candidates].tolist()
        ranked = [(entities.item(row), ranking.probabilities.item(row)) for row in shown]
        explanation = None
        if self._config.explain:
            explanation = (
                explain(self._ranker, ranking, rows, linked=decision.linked) if ranked else NO_CANDIDATES
            )
        return Decision(decision.name, ranked, decision.linked, explanation)
