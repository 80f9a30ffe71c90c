"""The collective method: from a window's names to their links."""

from functools import lru_cache

import numpy as np

from twite.base.arrays import Floats
from twite.config import Config
from twite.linking.batch import Batch
from twite.linking.methods.choice import choice_probabilities
from twite.linking.methods.collective.decoding import decode, scores_given
from twite.linking.methods.collective.explanation import Explainer
from twite.linking.methods.collective.local_features import EntityPages
from twite.linking.methods.collective.mentions import distinct_mentions
from twite.linking.methods.collective.problem import Problem, pose
from twite.linking.methods.collective.weights import Weights
from twite.linking.methods.decisions import Decision, decided_in_halves
from twite.linking.taggers.names import Name, Tagger

WINDOW_POSTS = 1_000
# A window that is far denser than real posts is halved, to bound its memory.
_MOST_TOKENS, _MOST_NAMES = 70_000, 4_500
_MOST_TOKENS_TAGGED = 16_000


def confidences(problem: Problem, weights: Weights, scores: Floats) -> Floats:
    """The paper gives none, so these are a softmax over a mention's scores and "no link"."""
    no_link = np.where(problem.lender < 0, weights.no_link, weights.no_link_if_borrowed)
    return choice_probabilities(weights.sharpness * scores - no_link, problem.owner, problem.bounds)


class CollectiveMethod:
    window: int | None = WINDOW_POSTS

    def __init__(self, tagger: Tagger, config: Config, weights: Weights) -> None:
        self._tagger = tagger
        self._config = config
        self._weights = weights
        self._pages = lru_cache(1)(EntityPages)

    def _names(self, batch: Batch) -> list[Name]:
        """A window is tagged in parts, which takes less memory."""
        if len(batch.tokens) <= _MOST_TOKENS_TAGGED or len(batch.posts) == 1:
            return self._tagger.tag(batch)
        halves = batch.halves()
        return [name._replace(post=first + name.post) for first, half in halves for name in self._names(half)]

    def decide(self, batch: Batch) -> list[Decision]:
        if len(batch.tokens) > _MOST_TOKENS and len(batch.posts) > 1:
            return decided_in_halves(self, batch)
        names = self._names(batch)
        if len(names) > _MOST_NAMES and len(batch.posts) > 1:
            return decided_in_halves(self, batch)
        if not names:
            return []
        mentions = distinct_mentions(batch, names)
        problem = pose(batch.kb, mentions, self._pages(batch.kb), self._weights.least_likeness)
        chosen = decode(problem, self._weights)
        probabilities = confidences(problem, self._weights, scores_given(problem, self._weights, chosen))
        is_chosen = np.isin(np.arange(len(problem.owner)), chosen)
        rows = np.lexsort((-probabilities, ~is_chosen, problem.owner))
        explainer = (
            Explainer(batch, mentions, problem, self._weights, is_chosen) if self._config.explain else None
        )
        decisions = []
        for name, mention in zip(names, mentions.of_name, strict=True):
            own = rows[problem.bounds[mention] : problem.bounds[mention + 1]]
            shown = own[: 1 + self._config.candidates].tolist()
            ranked = [(problem.entity.item(row), probabilities.item(row)) for row in shown]
            linked = bool(ranked) and round(ranked[0][1], 3) >= (self._config.min_confidence or 0)
            decisions.append(
                Decision(name, ranked, linked, explainer.explain(own, linked) if explainer else None)
            )
        return decisions
