"""Evidence from the rest of the post: its words, and the likely entities of its other names."""

from typing import NamedTuple

import numpy as np

from twite.base.arrays import Floats, Ints, columns, expand, group_reduce, unit_rows
from twite.kb.kinds import IS_OF_SPORT, KIND_NUMBERS
from twite.linking.candidates import Candidates
from twite.linking.features.evidence import Columns, Evidence, Features

# A fixed number of neighbours on each side keeps the time linear in a post's length.
_NEIGHBOURS = 4
_PAIRS_AT_ONCE = 1024
_TOPIC_TOKENS = 40  # on each side
_LEAST_NEIGHBOUR_PROBABILITY = 0.15
_SHOWN = 0.3
_TEAM = KIND_NUMBERS["sports team"]


class InContext(NamedTuple):
    """`local` is each row's probability on local evidence alone, and `topics` its entity's topic."""

    found: Candidates
    topics: Floats
    local: Floats


CONTEXT = Features[InContext]()


def context_evidence(found: Candidates, local: Floats) -> Evidence:
    topics = unit_rows(found.batch.kb.topics(found.senses["entity"]).astype(np.float64))
    return CONTEXT.of(InContext(found, topics, local), found.owner)


@CONTEXT.add("topic")
def words(context: InContext) -> Columns:
    """How near the sense is to the words around its span, and to the span's own."""
    found, topics, local = context
    first, last, bounds = found.spans.first, found.spans.last, found.batch.tokens.bounds
    start = np.maximum(first - _TOPIC_TOKENS, bounds[found.post])
    end = np.minimum(last + 1 + _TOPIC_TOKENS, bounds[found.post + 1])
    own = found.batch.topic_between(first, last + 1)
    rest = found.batch.topic_between(start, end) - own
    to_rest = _dot(unit_rows(rest)[found.owner], topics)
    to_own = _dot(unit_rows(own)[found.owner], topics)
    amount = np.log1p(np.sqrt(_dot(rest, rest)) / 100)
    return {
        "to_rest": to_rest,
        "lead_to_rest": _lead(found, to_rest, local),
        "to_own": to_own,
        "amount": amount[found.owner],
    }


@CONTEXT.add("expectation")
def tagger(context: InContext) -> Columns:
    """How near the sense is to what the tagger expects of a name that is written so, in that sentence."""
    found, topics, local = context
    nearness = _dot(found.tagging.topics(found.spans.first, found.spans.last)[found.owner], topics)
    nearness = found.best_for_own(nearness)
    return {
        "nearness": nearness,
        "lead": _lead(found, nearness, local),
        "against_best": nearness - found.best_of_span(nearness)[found.owner],
    }


@CONTEXT.add("coherence")
def names(context: InContext) -> Columns:
    """How the sense relates to the likeliest entity of each nearby name."""
    found, topics, local = context
    kb, spans, entity = found.batch.kb, found.spans, found.senses["entity"].astype(np.int64)
    best = found.best_rows(local)
    anchors = np.flatnonzero(local[best] >= _LEAST_NEIGHBOUR_PROBABILITY)
    row, other_span = _nearby_pairs(found, anchors)
    other, span = best[other_span], found.owner[row]
    bounds = np.searchsorted(row, np.arange(len(entity) + 1))
    is_repeat = spans.alias[span] == spans.alias[other_span]
    weight = local[other] * ~is_repeat
    is_same = entity[row] == entity[other]
    links = kb.links_to(
        np.concatenate([entity[row], entity[other]]), np.concatenate([entity[other], entity[row]])
    )
    links_out, links_in = links.reshape(2, -1)
    kinds, parents = found.entities["kind"], found.entities["parent"]
    is_adjacent = (
        np.maximum(spans.first[other_span] - spans.last[span], spans.first[span] - spans.last[other_span])
        <= 2
    )
    is_within, contains = parents[row] == entity[other], parents[other] == entity[row]
    similarity = _pair_dots(topics, row, other) * ~is_same
    # A link to an obscure entity says more than one to the United States.
    rarity = np.log10(np.minimum(kb.ranks(entity[row]), kb.ranks(entity[other])).clip(10, 100_000)) / 5
    # Two countries' names cannot vouch for each other that they mean teams.
    shows_sport = np.take(IS_OF_SPORT, kinds[other]) & ~found.is_countrys_team[other]
    pairs = {
        "has_neighbour": np.ones(len(row)),
        "similarity": similarity,
        "links_out": links_out,
        "links_in": links_in,
        "rare_link": (links_out | links_in) * rarity,
        "links_both_ways": links_out & links_in,
        "same_entity": is_same,
        "within": is_within,
        "within_adjacent": is_within & is_adjacent,
        "contains": contains,
        "contains_adjacent": contains & is_adjacent,
        "same_kind": (kinds[row] == kinds[other]) & (kinds[row] > 0) & ~is_same,
        "beside_team": (kinds[other] == _TEAM) & ~is_same,
        "beside_sport": shows_sport,
    }
    strongest = group_reduce(np.maximum, columns(*pairs.values()) * weight[:, None], bounds)
    mean = group_reduce(np.add, similarity * weight, bounds) / (group_reduce(np.add, weight, bounds) + 0.3)
    of_pairs = dict(zip(pairs, strongest.T, strict=True))
    return {
        tuple(pairs): strongest,
        "team_without_sport": found.is_countrys_team * (of_pairs["beside_sport"] < _SHOWN),
        "mean_similarity": mean,
        "lead_mean_similarity": _lead(found, mean, local),
        "lead_similarity": _lead(found, of_pairs["similarity"], local),
        "lead_rare_link": _lead(found, of_pairs["rare_link"], local),
    }


def _nearby_pairs(found: Candidates, anchors: Ints) -> tuple[Ints, Ints]:
    """Each row with each anchor span that is near it, in its post, and clear of its span."""
    first, last, post = found.spans.first, found.spans.last, found.post
    middle = np.searchsorted(anchors, np.arange(len(first)))
    low = np.maximum(middle - _NEIGHBOURS, np.searchsorted(post[anchors], post))
    high = np.minimum(middle + _NEIGHBOURS + 1, np.searchsorted(post[anchors], post, "right"))
    nearby, row = expand(low[found.owner], (high - low)[found.owner])
    span, other = found.owner[row], anchors[nearby]
    is_clear = (first[other] > last[span]) | (last[other] < first[span])
    return row[is_clear], other[is_clear]


def _lead(found: Candidates, values: Floats, local: Floats) -> Floats:
    """How far each row's value is above the mean of its span's likely senses."""
    weights = local + 1e-3
    means = group_reduce(np.add, values * weights, found.bounds) / group_reduce(np.add, weights, found.bounds)
    lead: Floats = values - means[found.owner]
    return lead


def _pair_dots(vectors: Floats, left: Ints, right: Ints) -> Floats:
    """A few pairs at a time: gathering all their vectors at once takes gigabytes for a long post."""
    parts = (slice(at, at + _PAIRS_AT_ONCE) for at in range(0, len(left) + 1, _PAIRS_AT_ONCE))
    return np.concatenate([_dot(vectors[left[part]], vectors[right[part]]) for part in parts])


def _dot(left: Floats, right: Floats) -> Floats:
    products: Floats = np.einsum("ij,ij->i", left, right)
    return products
