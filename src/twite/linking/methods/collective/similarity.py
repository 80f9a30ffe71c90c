"""Section 4.2.3: how similar two mentions are, s1 to s5."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer, TfidfTransformer

from twite.base.arrays import Floats, Ints, unit_rows

TOPICS = 50
STOP_WORDS = ENGLISH_STOP_WORDS | {"rt", "via", "s", "im", "u"}
_SHORTEST_ABBREVIATION = 3


def post_similarities(
    words: Sequence[list[str]], authors: Sequence[str | None], hashtags: Sequence[list[str]]
) -> Floats:
    """s1 to s4 for every pair of posts, as an array of 4 by posts by posts."""
    similar = np.zeros((4, len(words), len(words)), np.float32)
    if len(words) > 1:
        if (counts := _counts(words)) is not None:
            similar[0], similar[1] = s1_tf_idf(counts), s2_topics(counts)
        similar[2], similar[3] = s3_same_author(authors), s4_shared_hashtag(hashtags)
    # A post is like itself in every way, with or without an author or a hashtag.
    similar[:, np.arange(len(words)), np.arange(len(words))] = 1
    return similar


def s1_tf_idf(counts: Any) -> Floats:
    vectors = TfidfTransformer().fit_transform(counts)
    cosines: Floats = (vectors @ vectors.T).toarray()
    return cosines


def s2_topics(counts: Any) -> Floats:
    """The topics are those of the posts at hand. A post without words has none."""
    model = LatentDirichletAllocation(TOPICS, max_iter=3, max_doc_update_iter=5, random_state=0)
    # Only words that posts share can make a topic.
    shared = counts[:, np.flatnonzero(counts.getnnz(axis=0) > 1)].astype(np.float32)
    if not shared.nnz:
        return np.zeros((counts.shape[0],) * 2)
    vectors = unit_rows(model.fit_transform(shared)) * (shared.getnnz(axis=1) > 0)[:, None]
    cosines: Floats = vectors @ vectors.T
    return cosines


def s3_same_author(authors: Sequence[str | None]) -> Floats:
    return _share_any([[author] if author else [] for author in authors])


def s4_shared_hashtag(hashtags: Sequence[list[str]]) -> Floats:
    return _share_any(hashtags)


def s5_edit_distance(keys: Sequence[str], left: Ints, right: Ints) -> Floats:
    """Formula 5, on folded mentions. Its first case, a subsequence, must look like an abbreviation."""
    codes, pair_of = np.unique(left * len(keys) + right, return_inverse=True)
    pairs = [sorted((keys[code // len(keys)], keys[code % len(keys)]), key=len) for code in codes.tolist()]
    shorter, longer = ([pair[side] for pair in pairs] for side in (0, 1))
    distance = process.cpdist(shorter, longer, scorer=Levenshtein.distance) if pairs else np.zeros(0)
    short, long = (np.array([len(key) for key in side], np.int64) for side in (shorter, longer))
    similar = 1 - distance / np.maximum(long, 1)
    for at in np.flatnonzero((short + distance == long) & (short >= _SHORTEST_ABBREVIATION)).tolist():
        if shorter[at][:2] == longer[at][:2] or shorter[at] in longer[at]:
            similar[at] = 1
    by_pair: Floats = similar[pair_of]
    return by_pair


def _counts(documents: Sequence[list[str]]) -> Any:
    return CountVectorizer(analyzer=list).fit_transform(documents) if any(documents) else None


def _share_any(items: Sequence[list[str]]) -> Floats:
    counts = _counts(items)
    shared: Floats = np.zeros((len(items),) * 2) if counts is None else (counts @ counts.T).toarray() > 0
    return shared
