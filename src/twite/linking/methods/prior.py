"""The commonest sense of each name that the tagger finds."""

from twite.base.arrays import Array, Floats
from twite.config import Config
from twite.kb.store import KnowledgeBase
from twite.linking.batch import Batch
from twite.linking.methods.decisions import NO_CANDIDATES, Decision
from twite.linking.taggers.names import Name, Tagger, written_form
from twite.records import Explanation


class PriorMethod:
    window: int | None = None

    def __init__(self, tagger: Tagger, config: Config) -> None:
        self._tagger = tagger
        self._config = config

    def decide(self, batch: Batch) -> list[Decision]:
        return [
            self._decide(batch.kb, name, written_form(batch.tokens, name)) for name in self._tagger.tag(batch)
        ]

    def weigh(self, kb: KnowledgeBase, name: Name, senses: Array) -> Floats:
        """The probability of each sense: here, p(entity | alias) as the KB has it."""
        prior: Floats = senses["prior"]
        return prior

    def _decide(self, kb: KnowledgeBase, name: Name, text: str) -> Decision:
        # A handle has one sense, the KB's entity with that handle, which stands in for its name.
        senses = kb.lookup(text)
        if not len(senses):
            return Decision(name, explanation=NO_CANDIDATES if self._config.explain else None)
        weights = self.weigh(kb, name, senses)
        order = (-weights).argsort(kind="stable")[: 1 + self._config.candidates]
        ranked = list(zip(senses["entity"][order].tolist(), weights[order].tolist(), strict=True))
        linked = round(ranked[0][1], 3) >= (self._config.min_confidence or 0)
        if not self._config.explain:
            return Decision(name, ranked, linked)
        kept = int((weights > 0).sum())
        summary = f"The commonest of {len(senses)} senses"
        if kept < len(senses):
            summary = f"The commonest of the {kept} senses, out of {len(senses)}, that can be {name.type}"
        summary += "." if linked else " is below the least confidence."
        return Decision(
            name, ranked, linked, Explanation(summary, {"prior": round(float(senses["prior"][order[0]]), 3)})
        )
