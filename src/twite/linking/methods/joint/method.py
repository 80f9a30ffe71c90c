"""From ranked candidates to the mentions of each post."""

import numpy as np

from twite.base.arrays import Ints, group_reduce
from twite.config import Config
from twite.linking.batch import Batch
from twite.linking.candidates import fixed_candidates, open_candidates
from twite.linking.methods.decisions import NO_CANDIDATES, Decision, decided_in_halves
from twite.linking.methods.joint.explanation import explain
from twite.linking.methods.joint.ranker import Ranker, Ranking
from twite.linking.methods.joint.selection import best_disjoint
from twite.linking.taggers.bundled import BundledTagger
from twite.linking.taggers.names import Name, Tagger, without_overlap
from twite.records import LONGEST_POST

# A name whose probability is split between a few entities, such as one school's teams, gets the best of them.
_SURELY_IN_THE_KB, _LEAST_IF_SPLIT = 0.75, 0.25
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
        tagging = self._bundled.read(batch)
        if self._tagger is self._bundled:
            names, found = tagging.names(), open_candidates(batch, tagging)
        else:
            names = self._tagger.tag(batch)
            found = fixed_candidates(batch, tagging, names)
        if len(found.senses) > _MOST_ROWS and len(batch.posts) > 1:
            return decided_in_halves(self, batch)
        return self.choose(self._ranker.rank(found), names)

    def choose(self, ranking: Ranking, tagged: list[Name]) -> list[Decision]:
        """The best links, and between them the `tagged` names, unlinked."""
        names = ranking.found.names
        links = self._best_links(ranking)
        span_at = {name[:3]: span for span, name in enumerate(names)}
        rows = np.lexsort((-ranking.probabilities, ranking.found.owner))
        bounds = ranking.found.bounds.tolist()
        decisions = []
        for name in without_overlap(ranking.found.batch.tokens, [*(names[span] for span in links), *tagged]):
            span = span_at.get(name[:3])
            own_rows = rows[:0] if span is None else rows[bounds[span] : bounds[span + 1]]
            decisions.append(self._decision(ranking, name, own_rows, span in links))
        return decisions

    def _best_links(self, ranking: Ranking) -> set[int]:
        found, least = ranking.found, self._config.min_confidence
        confidence = [round(best, 3) for best in found.best_of_span(ranking.probabilities).tolist()]
        is_split = group_reduce(np.add, ranking.probabilities, found.bounds) >= _SURELY_IN_THE_KB
        # Spans compete at the model's own threshold, so a higher one only ever takes links away.
        floors = np.where(is_split, _LEAST_IF_SPLIT, self._ranker.threshold).clip(
            max=1 if least is None else least
        )
        contenders = np.flatnonzero(confidence >= floors).tolist()
        runs = []
        for span in contenders:
            post, start, end, *_ = ranking.found.names[span]
            # Squaring lets one sure span beat two doubtful ones inside it.
            value = confidence[span] ** 2 + 1e-9
            runs.append((post * LONGEST_POST + start, post * LONGEST_POST + end - 1, value))
        winners = (contenders[index] for index in best_disjoint(runs))
        return {span for span in winners if confidence[span] >= (least or 0)}

    def _decision(self, ranking: Ranking, name: Name, rows: Ints, linked: bool) -> Decision:
        entities, shown = ranking.found.senses["entity"], rows[: 1 + self._config.candidates].tolist()
        ranked = [(entities.item(row), ranking.probabilities.item(row)) for row in shown]
        if not self._config.explain:
            return Decision(name, ranked, linked)
        explanation = explain(self._ranker.full, ranking, rows, linked=linked) if ranked else NO_CANDIDATES
        return Decision(name, ranked, linked, explanation)
