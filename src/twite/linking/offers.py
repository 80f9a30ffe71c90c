"""Candidates that the KB does not list for a span, but that the post or the collection suggests."""

import numpy as np

from twite.base.arrays import Array, Floats, Ints
from twite.kb.kinds import TYPE_NUMBERS
from twite.kb.layout import SENSE
from twite.linking.batch import Batch
from twite.linking.profiles import Matches
from twite.linking.short_forms import Short

# By post and key, entities with their `Short` bits.
PostOffers = dict[tuple[int, str], dict[int, int]]
_LEAST_FOR_A_FULL_NAME = 0.5


def offers_of_posts(spans: Matches, probability: Floats) -> PostOffers:
    """A person who is named in full may go by either name in the rest of the post."""
    full = np.flatnonzero((spans.last > spans.first) & (probability >= _LEAST_FOR_A_FULL_NAME))
    senses, owner = spans.kb.senses_of(spans.alias[full], 1)
    is_person = spans.kb.records(senses["entity"])["type"] == TYPE_NUMBERS["PER"]
    full, tokens = full[owner[is_person]], spans.tokens
    posts, people = tokens.post[spans.first[full]].tolist(), senses["entity"][is_person].tolist()
    offers: PostOffers = {}
    for at, form in ((spans.first[full], Short.FIRST_NAME), (spans.last[full], Short.LAST_NAME)):
        for post, key, entity in zip(posts, tokens.keys_of(at, at), people, strict=True):
            offers.setdefault((post, key), {})[entity] = form | Short.BY_POST
    return offers


def with_offers(
    batch: Batch, spans: Matches, by_post: PostOffers, senses: Array, owner: Ints
) -> tuple[Array, Ints, Ints]:
    """The senses with the offered ones after each span's own, their spans, and their `Short` bits."""
    by_collection, posts = batch.collection.offers, batch.tokens.post[spans.first].tolist()
    # A user's own rule for a spelling is the last word on it.
    is_open = (spans.alias < len(batch.kb.aliases)).tolist()
    offered: list[int] = []
    for span, (post, key) in enumerate(zip(posts, spans.keys, strict=True)):
        if (key in by_collection or (post, key) in by_post) and is_open[span]:
            for entity, form in (by_collection.get(key, {}) | by_post.get((post, key), {})).items():
                offered += span, entity, form
    span_of, entities, forms = np.array(offered, np.int64).reshape(-1, 3).T
    listed, codes = owner << 32 | senses["entity"], span_of << 32 | entities
    order = np.argsort(listed)
    at = np.append(order, -1)[np.searchsorted(listed[order], codes)]
    is_listed = np.append(listed, -1)[at] == codes
    short = np.zeros(len(senses), np.int64)
    short[at[is_listed]] = forms[is_listed]
    added = np.zeros(np.count_nonzero(~is_listed), SENSE)
    added["entity"], added["prior"] = entities[~is_listed], 1e-4
    owners = np.concatenate([owner, span_of[~is_listed]])
    order = np.argsort(owners, kind="stable")
    short = np.concatenate([short, forms[~is_listed] | Short.ADDED])
    return np.concatenate([senses, added])[order], owners[order], short[order]
