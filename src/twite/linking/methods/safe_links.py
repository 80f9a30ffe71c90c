"""The links that are safe in a language that Twite has no model for.

The models take that language's ordinary words for names, so only a name's form can vouch for it.
"""

import numpy as np

from twite.kb.kinds import KIND_NUMBERS
from twite.kb.layout import ATTESTED
from twite.kb.respelling import Reached
from twite.linking.batch import Batch
from twite.linking.methods.decisions import Decision
from twite.linking.taggers.names import names_at, without_overlap, written_form
from twite.text.tokens import Case, Role

_LEAST_PRIOR = 0.6
_FAMOUS = 3
_PLACES = [KIND_NUMBERS["city"], KIND_NUMBERS["country"]]
# A place that only the KB vouches for needs this prior, and gets this part of it as its confidence.
_SURE_PRIOR, _UNTAGGED = 0.8, 0.6
_SHORTEST_WORD = 4
# In a post with a larger share of capitalised words, a capital says nothing.
_MOST_CAPITALISED = 0.7


def safe_links(batch: Batch, decisions: list[Decision], posts: set[int]) -> list[Decision]:
    """Handles and cashtags stay as mentions, linked or not. Other doubtful names are dropped."""
    kept = []
    for decision in [*decisions, *_untagged_places(batch, decisions, posts)]:
        first, last = batch.tokens.covering(*decision.name[:3])
        if decision.linked and _is_safe(batch, decision, first, last):
            kept.append(decision)
        elif batch.tokens.role[first] in (Role.HANDLE, Role.CASHTAG):
            kept.append(Decision(decision.name, decision.ranked))
    return kept


def _untagged_places(batch: Batch, decisions: list[Decision], posts: set[int]) -> list[Decision]:
    """The tagger cannot read these posts, and so passes over some of their cities and countries."""
    matches = batch.matches
    senses, at = batch.kb.senses_of(matches.alias, 1)
    kept = np.isin(batch.kb.records(senses["entity"])["kind"], _PLACES) & (senses["prior"] >= _SURE_PRIOR)
    kept &= (matches.case[at] == Case.TITLE) & np.isin(batch.tokens.post[matches.first[at]], list(posts))
    names = names_at(batch.tokens, matches.first[at[kept]], matches.last[at[kept]])
    places = {
        name: Decision(name, [(entity, prior * _UNTAGGED)], True)
        for name, (entity, prior) in zip(names, senses[kept][["entity", "prior"]].tolist(), strict=True)
    }
    tagged = [decision.name for decision in decisions]
    free = without_overlap(batch.tokens, [*tagged, *sorted(places, key=lambda name: name.start - name.end)])
    return [places[name] for name in sorted({*free} - {*tagged}, key=lambda name: name[:2])]


def _is_safe(batch: Batch, decision: Decision, first: int, last: int) -> bool:
    tokens, entity, text = batch.tokens, decision.ranked[0][0], written_form(batch.tokens, decision.name)
    if batch.respeller.look_up(text)[1] == Reached.ACCOUNT:
        return True
    senses = batch.kb.lookup(text)
    own = senses[(senses["entity"] == entity) & (senses["flags"] & ATTESTED > 0)]
    if not len(own) or tokens.role[first] > Role.HASH:
        return False
    words = [at for at in range(first, last + 1) if tokens.keyed[at]]
    is_capitalised = tokens.case[words[0]] > Case.LOWER and tokens.case[words[-1]] != Case.LOWER
    if len(words) > 1 and own["word_counts"][0] > 1 and (is_capitalised or tokens.role[first] == Role.HASH):
        return True
    if own["prior"][0] < _LEAST_PRIOR or batch.kb.records(own["entity"])["fame"][0] < _FAMOUS:
        return False
    if tokens.role[first] == Role.HASH:
        return len(text) > _SHORTEST_WORD or text.isupper()
    lower, title, upper = tokens.case_shares[decision.name.post]
    if tokens.case[first] == Case.UPPER:
        return bool(len(text) > 2 and (upper <= _MOST_CAPITALISED or not _has_cased_neighbours(batch, first)))
    if not is_capitalised or len(text) < _SHORTEST_WORD or tokens.role[first] != Role.WORD:
        return False
    if not _has_cased_neighbours(batch, first):
        return True
    follows_a_word = tokens.position[first] > 0 and (
        tokens.keyed[first - 1] or tokens.words[first - 1].text == ","
    )
    return bool(follows_a_word and title + upper <= _MOST_CAPITALISED and lower)


def _has_cased_neighbours(batch: Batch, token: int) -> bool:
    """Among Arabic or Chinese words, a word in Latin letters cannot be an ordinary one."""
    tokens = batch.tokens
    low, high = tokens.bounds[tokens.post[token] :][:2]
    words = [word.text for word in tokens.words[low:high] if word.role == Role.WORD and word.text.isalpha()]
    return 2 * sum(word.lower() != word.upper() for word in words) > len(words)
