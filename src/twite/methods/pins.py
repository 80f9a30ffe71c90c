"""Aliases that the user has pinned to an entity, which hold whatever the tagger and the method say."""

import numpy as np

from twite.batch import Batch
from twite.methods.decisions import Decision
from twite.records import Explanation
from twite.taggers.names import Name, name_at, tags_and_handles, without_overlap, written_form

_PINNED = Explanation("Pinned to this entity in your own entities.", {})


def with_pins(
    batch: Batch, pins: dict[int, int], decisions: list[Decision], *, explain: bool
) -> list[Decision]:
    """A pin gives way only to a longer link around it: "United" leaves "United States" alone."""
    pinned = _pinned_names(batch, pins)
    if not pinned:
        return decisions
    by_name = {decision.name: decision for decision in decisions}
    by_name |= {
        name: Decision(name, [(entity, 1.0)], True, _PINNED if explain else None)
        for name, entity in pinned.items()
    }
    links = [*pinned, *(decision.name for decision in decisions if decision.linked)]
    longest_first = sorted(links, key=lambda name: name.start - name.end)
    return [
        by_name[name]
        for name in without_overlap([*longest_first, *(decision.name for decision in decisions)])
    ]


def _pinned_names(batch: Batch, pins: dict[int, int]) -> dict[Name, int]:
    kb, tokens, matches = batch.kb, batch.tokens, batch.matches
    if not pins:
        return {}
    found = np.flatnonzero(np.isin(matches.alias, list(pins)))
    senses, _ = kb.senses_of(matches.alias[found], 1)
    # Words may run together, as in hashtags, but "is land" is not a pinned "island".
    is_spaced = (
        1 << (matches.word_count[found].clip(1, 8) - 1) <= senses["word_counts"]
    ) | tokens.in_hashtag[matches.first[found]]
    pinned = {
        name_at(tokens, matches.first.item(at), matches.last.item(at)): pins[matches.alias.item(at)]
        for at in found[is_spaced].tolist()
    }
    for name in tags_and_handles(tokens):
        text = written_form(tokens, name)
        if (alias := kb.as_written(kb.alias_of(text), text)) in pins:
            pinned[name] = pins[alias]
    return pinned
