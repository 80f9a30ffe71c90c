"""Evidence from the rest of the collection. Without one, every column is zero."""

import numpy as np

from twite.base.arrays import Floats, group_reduce
from twite.kb.kinds import IS_OF_SPORT
from twite.linking.candidates import Candidates
from twite.linking.features.evidence import Columns, Features

COLLECTION = Features[Candidates]()


@COLLECTION.add("collection", by_span=True)
def spelling(found: Candidates) -> Columns:
    """How the collection uses this spelling."""
    index, keys = found.batch.collection, found.spans.keys
    seen, capitalised, named, linked, of_strangers = index.of_keys(index.key_numbers(keys)).T
    return {
        "size": np.full(len(keys), np.log10(1 + index.collection.posts) / 3),
        "uses": np.log1p(seen),
        "capitalised": capitalised / (seen + 1),
        "is_name": named / (seen + 1),
        "is_no_name": (seen - named) / (seen + 1),
        "is_linked": linked / (seen + 1),
        "names_a_stranger": np.log1p(of_strangers),
    }


@COLLECTION.add("collection", by_span=True)
def relevance(found: Candidates) -> Columns:
    """Whether the collection has a topic, and whether the post is on it. If not, it should count little."""
    direction = found.batch.collection.direction
    focus = np.sqrt((direction**2).sum())
    fit = (found.batch.topics * direction).sum(axis=1)[found.post]
    return {
        "focus": np.full(len(fit), 3 * focus),
        "post_fit": 5 * fit,
        "post_direction": 2 * fit / (focus + 0.01),
    }


@COLLECTION.add("collection")
def entity(found: Candidates) -> Columns:
    """Whether the collection names this entity. Other spellings count apart: none may vouch for itself."""
    index, entities = found.batch.collection, found.senses["entity"]
    keys = index.key_numbers(found.spans.keys)[found.owner]
    (likely, sure), of_key = index.of_pairs(keys, entities).T, index.of_keys(keys)[:, 3]
    otherwise = index.sure_links(entities) - sure
    return {
        "by_this_spelling": np.log1p(likely),
        "share_of_spelling": likely / (of_key + 1),
        "is_named_otherwise": otherwise > 0,
        "by_other_spellings": np.log1p(otherwise),
        "rate_by_other_spellings": np.log1p(otherwise / (index.collection.posts + 50) * 1000),
        "share_of_rivals": otherwise / (group_reduce(np.add, otherwise, found.bounds)[found.owner] + 1),
        "rivals_by_other_spellings": np.log1p(found.best_of_span(otherwise)[found.owner] - otherwise),
    }


@COLLECTION.add("collection")
def topic(found: Candidates) -> Columns:
    """Whether the entity belongs with those that the collection names."""
    index, entities = found.batch.collection, found.senses["entity"]
    mean, nearest = index.nearness(entities).T
    links, kind = np.log1p(index.link_strength(entities)), index.kind_shares[found.entities["kind"]]
    return {
        "mean_similarity": 3 * mean,
        "nearest_similarity": 3 * nearest,
        "links": links,
        "kind_share": np.sqrt(kind),
        "countrys_team": found.is_countrys_team * index.kind_shares[IS_OF_SPORT].sum(),
        "mean_against_best": 3 * _against_best(found, mean),
        "nearest_against_best": 3 * _against_best(found, nearest),
        "links_against_best": _against_best(found, links),
    }


def _against_best(found: Candidates, values: Floats) -> Floats:
    behind: Floats = values - found.best_of_span(values)[found.owner]
    return behind
