"""What an account's display name says about a handle that the KB does not list.

Many people share a famous name, so a display name only weighs entities that the handle itself spells.
"""

import numpy as np

from twite.config import Config
from twite.kb.kinds import TYPE_NUMBERS
from twite.kb.respelling import Reached, look_up
from twite.kb.store import NO_ALIAS, KnowledgeBase
from twite.linking.batch import Batch
from twite.linking.methods.decisions import Decision
from twite.linking.taggers.names import written_form
from twite.records import Explanation
from twite.text.folding import fold

# How often the entity is right when a handle and a different display name both spell it. An estimate.
_IF_BOTH_AGREE = 0.85
_LEAST_CONFIDENCE = 0.5
_AGREES = Explanation("The handle and the account's display name both spell this entity.", {})
_DISAGREES = Explanation("Not linked: the account's display name is not this entity's.", {})


def with_display_names(batch: Batch, decisions: list[Decision], config: Config) -> list[Decision]:
    if not any(post.display_names for post in batch.posts):
        return decisions
    weighed = []
    for decision in decisions:
        handle = written_form(batch.tokens, decision.name)
        shown = batch.posts[decision.name.post].display_names.get(handle[1:].lower(), "")
        is_telling = handle[0] in "@＠" and fold(shown) not in ("", fold(handle))
        weighed.append(_weigh(batch.kb, decision, handle, shown, config) if is_telling else decision)
    return weighed


def _weigh(kb: KnowledgeBase, decision: Decision, handle: str, shown: str, config: Config) -> Decision:
    alias, reached = look_up(kb, handle)
    if alias == NO_ALIAS or reached == Reached.ACCOUNT:
        return decision
    named = kb.lookup(shown.lstrip("@＠$"))
    agreed = named[np.isin(named["entity"], kb.senses_of(np.array([alias]))[0]["entity"])]
    chosen = decision.ranked[0][0] if decision.linked else None
    if chosen in agreed["entity"].tolist():
        return decision
    if len(agreed):
        entity, confidence = int(agreed["entity"][0]), _IF_BOTH_AGREE * float(agreed["prior"][0])
        is_person = kb.records(agreed["entity"][:1])["type"][0] in (TYPE_NUMBERS["PER"], TYPE_NUMBERS[None])
        least = max(_LEAST_CONFIDENCE, config.min_confidence or 0)
        if not is_person and round(confidence, 3) >= least:
            others = [each for each in decision.ranked if each[0] != entity]
            return Decision(
                decision.name, [(entity, confidence), *others], True, _AGREES if config.explain else None
            )
    # "Starbucks Coffee" only adds to its handle, while "Paris Hilton" is the name of someone else.
    only_adds = not len(named) and chosen is not None and _holds_name(kb, chosen, handle, fold(shown))
    if chosen is None or only_adds:
        return decision
    return Decision(decision.name, decision.ranked, False, _DISAGREES if config.explain else None)


def _holds_name(kb: KnowledgeBase, entity: int, handle: str, shown: str) -> bool:
    title = (kb.entity(entity).title or handle).partition(" (")[0]
    return fold(handle) in shown or fold(title) in shown
