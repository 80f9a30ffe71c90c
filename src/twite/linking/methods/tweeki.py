"""Tweeki (Harandizadeh and Singh 2020): the commonest sense among those of the tagger's type."""

from twite.base.arrays import Array, Floats
from twite.kb.kinds import TYPE_NUMBERS
from twite.kb.store import KnowledgeBase
from twite.linking.methods.prior import PriorMethod
from twite.linking.taggers.names import Name


class TweekiMethod(PriorMethod):
    def weigh(self, kb: KnowledgeBase, name: Name, senses: Array) -> Floats:
        """Section 2.4: senses of another type get zero, and the rest are renormalised."""
        prior = super().weigh(kb, name, senses)
        types = kb.records(senses["entity"])["type"]
        has_type = types == TYPE_NUMBERS[name.type]
        # Footnote 3: no filter where no candidate has the type.
        if name.type is None or not has_type.any():
            return prior
        kept = prior * (has_type | (types == TYPE_NUMBERS[None]))
        renormalised: Floats = kept / kept.sum()
        return renormalised
