"""Formula 1 for one window of posts: its candidates, its pairs, and their features."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from twite.base.arrays import Array, Floats, Ints, expand
from twite.kb.store import KnowledgeBase
from twite.linking.methods.collective import local_features as f
from twite.linking.methods.collective.mentions import Mentions
from twite.linking.methods.collective.neighbours import lenders, likely_pairs, similarities, strongest
from twite.linking.methods.collective.relatedness import relatedness
from twite.linking.methods.collective.similarity import post_similarities

MOST_CANDIDATES = 8
_LEAST_PRIOR = 0.005


@dataclass(frozen=True)
class Problem:
    """Candidates are rows, grouped by mention. A tie joins rows of a pair of mentions, both ways."""

    mention_count: int
    owner: Ints
    entity: Ints
    features: Floats  # f1 to f5, by row
    lender: Ints  # the mention that a row was borrowed from, or -1
    pairs: Ints  # the two mentions of each pair, as two rows
    similarities: Floats  # s1 to s5, by pair
    tie_row: Ints  # ascending
    tie_other: Ints
    tie_pair: Ints
    tie_relatedness: Floats

    @cached_property
    def bounds(self) -> Ints:
        return np.searchsorted(self.owner, np.arange(self.mention_count + 1))

    @cached_property
    def tie_bounds(self) -> Ints:
        return np.searchsorted(self.tie_row, np.arange(len(self.owner) + 1))

    def best_rows(self, by_row: Floats) -> Ints:
        """The best row of each mention that has any."""
        return np.lexsort((-by_row, self.owner))[self.bounds[:-1][np.diff(self.bounds) > 0]]


def pose(
    kb: KnowledgeBase,
    mentions: Mentions,
    pages: f.EntityPages,
    least_likeness: float,
    *,
    f1_as_printed: bool = False,
) -> Problem:
    posts = post_similarities(mentions.words, mentions.authors, mentions.hashtags)
    senses, owner = kb.senses_of(np.array(mentions.aliases, np.int64), MOST_CANDIDATES)
    is_likely = (senses["prior"] >= _LEAST_PRIOR) | (np.diff(owner, prepend=-1) > 0)
    senses, owner = senses[is_likely], owner[is_likely]
    is_known = np.bincount(owner, minlength=len(mentions)) > 0

    borrower, lending = lenders(mentions, is_known)
    is_alike = similarities(mentions, posts, borrower, lending)[:, 4] >= least_likeness
    borrower, lending = borrower[is_alike], lending[is_alike]
    senses, owner, lender = _with_borrowed(senses, owner, borrower, lending)
    bounds = np.searchsorted(owner, np.arange(len(mentions) + 1))

    left, right = likely_pairs(mentions, posts)
    left, right = np.unique(np.sort([np.append(left, borrower), np.append(right, lending)], axis=0), axis=1)
    sizes = np.diff(bounds)
    # A pair matters only if both mentions have candidates, and one of them has a choice.
    matters = sizes[left] * sizes[right] > 1
    left, right = left[matters], right[matters]
    similar = similarities(mentions, posts, left, right)
    kept = strongest(left, right, similar.sum(axis=1))

    entity = senses["entity"].astype(np.int64)
    prior = f.f1_prior(kb, senses, owner, bounds, as_printed=f1_as_printed)
    features = np.column_stack([prior, _text_features(mentions, pages, owner, entity)])
    ties = _ties(kb, entity, bounds, left[kept], right[kept])
    return Problem(
        len(mentions), owner, entity, features, lender, np.stack([left, right])[:, kept], similar[kept], *ties
    )


def _with_borrowed(senses: Array, owner: Ints, borrower: Ints, lending: Ints) -> tuple[Array, Ints, Ints]:
    """Section 4.1: an unknown mention's candidates are the union of its similar mentions'."""
    starts = np.searchsorted(owner, lending)
    rows, loan = expand(starts, np.searchsorted(owner, lending, "right") - starts)
    _, firsts = np.unique(borrower[loan] * (1 << 32) + senses["entity"][rows], return_index=True)
    rows, loan = rows[firsts], loan[firsts]
    owners = np.concatenate([owner, borrower[loan]])
    order = np.argsort(owners, kind="stable")
    lender = np.concatenate([np.full(len(owner), -1), lending[loan]])
    return np.concatenate([senses, senses[rows]])[order], owners[order], lender[order]


def _text_features(mentions: Mentions, pages: f.EntityPages, owner: Ints, entity: Ints) -> Floats:
    post_words = [frozenset(words) for words in mentions.words]
    rows = []
    for mention, number in zip(owner.tolist(), entity.tolist(), strict=True):
        key, post, (title, page_words) = mentions.keys[mention], mentions.post[mention], pages.of(number)
        rows.append(
            (
                f.f2_context(post_words[post], mentions.lengths[post], page_words),
                f.f3_abbreviation(key, title),
                f.f4_contains_title(key, title),
                f.f5_in_title(key, title),
            )
        )
    return np.array(rows, np.float64).reshape(-1, 4)


def _ties(
    kb: KnowledgeBase, entity: Ints, bounds: Ints, left: Ints, right: Ints
) -> tuple[Ints, Ints, Ints, Floats]:
    """Each candidate of a pair's one mention with each of its other, where they are related."""
    sizes = np.diff(bounds)
    rows, pair = expand(bounds[left], sizes[left])
    others, tie = expand(bounds[right][pair], sizes[right][pair])
    rows, pair = rows[tie], pair[tie]
    related = relatedness(kb, entity[rows], entity[others])
    kept = related > 0
    rows, others, pair, related = rows[kept], others[kept], pair[kept], related[kept]
    order = np.argsort(np.concatenate([rows, others]), kind="stable")
    return (
        np.concatenate([rows, others])[order],
        np.concatenate([others, rows])[order],
        np.tile(pair, 2)[order],
        np.tile(related, 2)[order],
    )
