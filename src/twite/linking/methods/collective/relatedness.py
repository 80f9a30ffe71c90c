"""Section 4.2.2: how related two entities are, by the pages that link to both."""

from itertools import pairwise

import numpy as np

from twite.base.arrays import Floats, Ints
from twite.kb.store import KnowledgeBase

# Of a longer list of in-links, an even sample stands for the whole.
_MOST_COMPARED = 1_000


def relatedness(kb: KnowledgeBase, left: Ints, right: Ints) -> Floats:
    """Formula 4, as max(0, 1 + printed): 0 without a shared in-link, and 1 for the same entity."""
    entities, numbers = np.unique(np.concatenate([left, right]), return_inverse=True)
    in_links = [kb.in_links(entity) for entity in entities.tolist()]
    sizes = np.array([len(each) for each in in_links], np.int64)
    one, other = numbers.reshape(2, -1)
    swap = (sizes[one] < sizes[other]) | ((sizes[one] == sizes[other]) & (one > other))
    codes = np.where(swap, other, one) * len(entities) + np.where(swap, one, other)
    is_open = (one != other) & (sizes[one] > 0) & (sizes[other] > 0)
    pairs, pair_of = np.unique(codes[is_open], return_inverse=True)
    larger, smaller = np.divmod(pairs, max(len(entities), 1))
    shared = _shared_in_links(in_links, larger, smaller, len(kb.entities))
    with np.errstate(divide="ignore"):
        printed = (np.log(shared) - np.log(sizes[larger])) / (
            np.log(len(kb.entities)) - np.log(sizes[smaller])
        )
    related: Floats = (one == other).astype(np.float64)
    related[is_open] = np.maximum(0, 1 + printed)[pair_of]
    return related


def _shared_in_links(in_links: list[Ints], larger: Ints, smaller: Ints, total: int) -> Floats:
    """Pairs come sorted by their larger side, whose in-links are marked once for all its pairs."""
    samples = [each[:: -(-len(each) // _MOST_COMPARED) or 1] for each in in_links]
    sampled = np.array([len(each) for each in samples], np.int64)
    is_marked, shared = np.zeros(total, bool), np.zeros(len(larger))
    partners = smaller.tolist()
    for start, end in pairwise([*np.flatnonzero(np.diff(larger, prepend=-1)).tolist(), len(larger)]):
        marked = in_links[larger[start]]
        is_marked[marked] = True
        hits = is_marked.take(np.concatenate([samples[each] for each in partners[start:end]]))
        sizes = sampled[smaller[start:end]]
        shared[start:end] = np.add.reduceat(hits, sizes.cumsum() - sizes, dtype=np.int32)
        is_marked[marked] = False
    estimate: Floats = shared * np.array([len(each) for each in in_links])[smaller] / sampled[smaller]
    return estimate
