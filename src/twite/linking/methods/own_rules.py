"""What the user's own entities decide, whatever the method says."""

import numpy as np

from twite.config import Config
from twite.kb.overlay import Overlay
from twite.linking.batch import Batch
from twite.linking.methods.decisions import Decision
from twite.linking.taggers.names import Name, handles_and_cashtags, names_at, without_overlap, written_form
from twite.records import Explanation

_ADDED = Explanation("A name of one of your own entities, which nothing else fitted.", {})
_PINNED = Explanation("Pinned to this entity in your own entities.", {})


def with_own_rules(batch: Batch, kb: Overlay, decisions: list[Decision], config: Config) -> list[Decision]:
    decisions = [each if each.linked else _as_new_entity(batch, kb, each, config) for each in decisions]
    return _with_pins(batch, kb.pins, decisions, explain=config.explain)


def _as_new_entity(batch: Batch, kb: Overlay, unlinked: Decision, config: Config) -> Decision:
    """A method knows too little of a new entity to rule it out, so an unlinked name of one links to it."""
    text = written_form(batch.tokens, unlinked.name)
    entity, prior = kb.additions.get(kb.as_written(kb.alias_of(text), text), (None, 0.0))
    confidence = prior * unlinked.name.probability
    if entity is None or round(confidence, 3) < (config.min_confidence or 0):
        return unlinked
    others = [each for each in unlinked.ranked if each[0] != entity]
    return Decision(unlinked.name, [(entity, confidence), *others], True, _ADDED if config.explain else None)


def _with_pins(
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
        for name in without_overlap(
            batch.tokens, [*longest_first, *(decision.name for decision in decisions)]
        )
    ]


def _pinned_names(batch: Batch, pins: dict[int, int]) -> dict[Name, int]:
    kb, tokens, matches = batch.kb, batch.tokens, batch.matches
    if not pins:
        return {}
    found = np.flatnonzero([alias in pins for alias in matches.alias.tolist()])
    senses, _ = kb.senses_of(matches.alias[found], 1)
    # Words may run together, as in hashtags, but "is land" is not a pinned "island".
    is_spaced = (
        1 << (matches.word_count[found].clip(1, 8) - 1) <= senses["word_counts"]
    ) | tokens.in_hashtag[matches.first[found]]
    found = found[is_spaced]
    names = names_at(tokens, matches.first[found], matches.last[found])
    pinned = {name: pins[alias] for name, alias in zip(names, matches.alias[found].tolist(), strict=True)}
    for name in handles_and_cashtags(tokens):
        text = written_form(tokens, name)
        if (alias := kb.as_written(kb.alias_of(text), text)) in pins:
            pinned[name] = pins[alias]
    return pinned
