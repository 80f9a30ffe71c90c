"""Which pairs of mentions enter Formula 1's second sum: a bounded number for each mention."""

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import DamerauLevenshtein, LCSseq

from twite.base.arrays import Bools, Floats, Ints, bounds_of, expand
from twite.linking.methods.collective.mentions import Mentions
from twite.linking.methods.collective.similarity import s5_edit_distance
from twite.text.folding import without_padding

MOST_NEIGHBOURS = 16
_IN_OWN_POST = 3  # on each side
_SIMILAR_POSTS, _FROM_EACH_POST, _SAME_SPELLING = 6, 3, 2
_LENDERS, _LEAST_OVERLAP = 3, 70
_SHORTEST_MISSPELT, _SHORTEST_OPENING = 7, 7


def similarities(mentions: Mentions, posts: Floats, left: Ints, right: Ints) -> Floats:
    """s1 to s5 for each pair of mentions."""
    post = np.array(mentions.post, np.int64)
    keys, key_of = np.unique(np.array(mentions.keys, str), return_inverse=True)
    s5 = s5_edit_distance(keys.tolist(), key_of[left], key_of[right])
    return np.column_stack([*posts[:, post[left], post[right]], s5]).astype(np.float64)


def likely_pairs(mentions: Mentions, posts: Floats) -> tuple[Ints, Ints]:
    """Each mention with those beside it, those of the most similar posts, and the next with its spelling."""
    post, own = np.array(mentions.post, np.int64), np.arange(len(mentions))
    by_post = np.argsort(post, kind="stable")
    by_key = np.argsort(np.array(mentions.keys, str), kind="stable")
    _, key_of = np.unique(np.array(mentions.keys, str), return_inverse=True)
    pairs = [_nearby(by_post, post, step) for step in range(1, _IN_OWN_POST + 1)]
    pairs += [_nearby(by_key, key_of, step) for step in range(1, _SAME_SPELLING + 1)]
    overall = posts.sum(axis=0)
    np.fill_diagonal(overall, 0)
    bounds = bounds_of(np.bincount(post, minlength=len(overall)))
    for _ in range(_SIMILAR_POSTS if len(overall) > 1 else 0):
        nearest = overall.argmax(axis=1)
        is_similar = overall[np.arange(len(overall)), nearest] > 0
        overall[np.arange(len(overall)), nearest] = 0
        sizes = np.minimum(np.diff(bounds), _FROM_EACH_POST)[nearest] * is_similar
        others, mention = expand(bounds[nearest][post], sizes[post])
        pairs.append(np.stack([own[mention], by_post[others]]))
    return _distinct(np.concatenate(pairs, axis=1), len(mentions))


def strongest(left: Ints, right: Ints, strength: Floats) -> Bools:
    """The pairs that are among the strongest few of both their mentions, so that no mention is a hub."""
    ends, both = np.concatenate([left, right]), np.concatenate([strength, strength])
    order = np.lexsort((-both, ends))
    rank = np.empty(len(ends), np.int64)
    rank[order] = np.arange(len(ends)) - np.searchsorted(ends[order], ends[order])
    kept: Bools = np.maximum(rank[: len(left)], rank[len(left) :]) < MOST_NEIGHBOURS
    return kept


def lenders(mentions: Mentions, is_known: Bools) -> tuple[Ints, Ints]:
    """S(m) of section 4.1, before its threshold: each unknown mention with the known ones most like it."""
    keys = mentions.keys
    first_known = {keys[each]: each for each in reversed(np.flatnonzero(is_known).tolist())}
    # Abbreviations and misspellings keep their first letters, and longer forms hold the shorter whole.
    by_opening: dict[str, list[str]] = {}
    for key in first_known:
        by_opening.setdefault(key[:2], []).append(key)
    alike: dict[str, list[str]] = {}
    pairs = []
    for unknown in np.flatnonzero(~is_known).tolist():
        key = keys[unknown]
        if key not in alike:
            options = dict.fromkeys(
                other for at in range(min(len(key) // 2, 8)) for other in by_opening.get(key[at : at + 2], ())
            )
            found = process.extract(
                key, list(options), scorer=fuzz.partial_ratio, score_cutoff=_LEAST_OVERLAP, limit=None
            )
            alike[key] = [other for other, *_ in found if _may_lend(other, key)][:_LENDERS]
        pairs += [(unknown, first_known[other]) for other in alike[key]]
    borrowers, lending = np.array(pairs, np.int64).reshape(-1, 2).T
    return borrowers, lending


def _may_lend(known: str, unknown: str) -> bool:
    """Only a misspelling, a padded name or an abbreviation borrows: "Cleveland Police" is not Cleveland."""
    if len(unknown) >= _SHORTEST_MISSPELT and DamerauLevenshtein.distance(known, unknown) == 1:
        return True
    if len(unknown) >= len(known):
        return known in (unknown, without_padding(unknown))
    is_abbreviation = LCSseq.similarity(known, unknown) == len(unknown) > 2 and known[:3] == unknown[:3]
    # A short opening, such as a first name, could go on in too many ways.
    return is_abbreviation and (not known.startswith(unknown) or len(unknown) >= _SHORTEST_OPENING)


def _nearby(order: Ints, group: Ints, step: int) -> Ints:
    pairs = np.stack([order[: max(len(order) - step, 0)], order[step:]])
    kept: Ints = pairs[:, group[pairs[0]] == group[pairs[1]]]
    return kept


def _distinct(pairs: Ints, count: int) -> tuple[Ints, Ints]:
    left, right = np.divmod(np.unique(pairs.min(axis=0) * count + pairs.max(axis=0)), max(count, 1))
    return left, right
