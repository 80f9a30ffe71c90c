"""Ridge regression on the words of each author's posts, with rare words weighted up."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy import sparse

from twite.base.arrays import Floats
from twite.geo.scorers import Tokens, TrainingPosts, vocabulary

_PENALTY = 0.5
# Up to this many authors, the exact solution is the quicker one.
_MOST_FOR_EXACT = 8000


class LinearScorer:
    def __init__(self, words: list[str], arrays: dict[str, Floats], width: int) -> None:
        if arrays["weights"].shape != (len(words), width) or arrays["rarity"].shape != (len(words),):
            raise ValueError("the weights do not fit the words and labels")
        self.words, self.arrays = words, arrays
        self._index = {word: number for number, word in enumerate(words)}

    @classmethod
    def fit(cls, data: TrainingPosts, width: int) -> Self:
        from sklearn.linear_model import Ridge

        # An author who posts from two cities is two examples.
        by_place = defaultdict(list)
        for author, posts in enumerate(data.authors):
            for post in posts:
                by_place[author, *data.columns[post].tolist()].append(post)
        groups, words = list(by_place.values()), vocabulary(data)
        arrays = {
            "rarity": np.ones(len(words), np.float32),
            "weights": np.zeros((len(words), width), np.float32),
        }
        scorer = cls(words, arrays, width)
        users = scorer._features(data.tokens, groups).getnnz(axis=0)
        arrays["rarity"][:] = np.log((len(groups) + 1) / users) ** 2
        targets = np.zeros((len(groups), width), np.float32)
        np.put_along_axis(targets, data.columns[[posts[0] for posts in groups]], 1, axis=1)
        is_small = min(len(groups), len(words)) <= _MOST_FOR_EXACT
        ridge = Ridge(_PENALTY, fit_intercept=False, solver="cholesky" if is_small else "sparse_cg", tol=1e-2)
        if words:
            ridge.fit(scorer._features(data.tokens, groups), targets - targets.mean(axis=0))
            arrays["weights"][:] = ridge.coef_.T
        return scorer

    def scores(self, tokens: Tokens, groups: Sequence[Sequence[int]]) -> Floats:
        """An author's posts are pooled as one text."""
        scores: Floats = self._features(tokens, groups) @ self.arrays["weights"]
        return scores

    def _features(self, tokens: Tokens, groups: Sequence[Sequence[int]]) -> sparse.csr_matrix:
        """By group: the log of the number of posts that have each word, times its rarity, at unit length."""
        index = self._index
        found = [
            [index[word] for post in posts for word in set(tokens[post]) if word in index] for posts in groups
        ]
        columns = np.fromiter((number for row in found for number in row), np.int32)
        bounds = np.cumsum([0, *map(len, found)])
        counts = sparse.csr_matrix(
            (np.ones(len(columns), np.float32), columns, bounds), (len(groups), len(index))
        )
        counts.sum_duplicates()
        counts.data = (1 + np.log(counts.data)) * self.arrays["rarity"][counts.indices]
        lengths = np.sqrt(np.asarray(counts.multiply(counts).sum(axis=1)).ravel())
        counts.data /= np.repeat(lengths, np.diff(counts.indptr))
        return counts
