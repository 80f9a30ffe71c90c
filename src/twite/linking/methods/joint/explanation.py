"""Why a span's best sense won, from the effect of each kind of evidence on its score."""

import numpy as np

from twite.base.arrays import Bools, Floats, Ints
from twite.linking.methods.choice import choice_probabilities
from twite.linking.methods.joint.network import Network
from twite.linking.methods.joint.ranker import Ranker, Ranking
from twite.linking.national_teams import lacks_sport_in_post
from twite.linking.short_forms import Short
from twite.records import Explanation

_IN_WORDS = {
    "tagger": "how much it reads as a name here",
    "wording": "its words and their case",
    "spelling": "how the entity's name is written",
    "prior": "how often the name means this entity",
    "popularity": "how well known the entity is",
    "type": "the type of thing that fits the sentence",
    "cues": "the words next to it",
    "shortening": "a fuller name that it is short for",
    "date": "the post's date",
    "region": "the place named beside it",
    "language": "the post's language",
    "collection": "the other posts of the collection",
    "expectation": "what such a name means in such a sentence",
    "topic": "the post's topic",
    "coherence": "the post's other names",
}
_NOTABLE = 0.2


def explain(ranker: Ranker, ranking: Ranking, rows: Ints, *, linked: bool) -> Explanation:
    """`rows` are one span's senses, best first."""
    network = ranker.full.reading(ranking.evidence.names)
    features = ranking.evidence.values[rows[:2]].astype(np.float64)
    effects = _effects(network, ranking, features[0], np.where(_is_collections(ranking), 0, network.mean))
    labels = [_label(ranking, row) for row in rows[:2].tolist()]
    if not linked:
        summary = f"Not linked: the best candidate, {labels[0]}, is too unlikely"
        return Explanation(summary + _reasons({name: -effect for name, effect in effects.items()}), effects)
    summary = f"Linked to {labels[0]}" + _reasons(effects)
    if len(labels) > 1:
        summary += f" Preferred to {labels[1]}" + _reasons(
            _effects(network, ranking, features[0], features[1])
        )
    if ranking.found.batch.collection.collection.posts and not _wins_alone(network, ranker, ranking, rows):
        summary += " The collection decided: this post alone would not give that link."
    return Explanation(summary, effects)


def _wins_alone(network: Network, ranker: Ranker, ranking: Ranking, rows: Ints) -> bool:
    """Whether the best sense is still linked without the collection's evidence and candidates."""
    scores = network.scores(
        np.where(_is_collections(ranking), 0, ranking.evidence.values[rows].astype(np.float64))
    )
    scores[ranking.found.short[rows] & (Short.ADDED | Short.BY_POST) == Short.ADDED] = -np.inf
    scores[lacks_sport_in_post(ranking.evidence.rows(rows))] = -np.inf
    alone = ranker.confidences(
        choice_probabilities(scores, np.zeros(len(rows), int), np.array([0, len(rows)]))
    )
    return bool(alone.argmax() == 0 and alone[0] >= ranker.threshold)


def _is_collections(ranking: Ranking) -> Bools:
    """These columns are zero where there is no collection."""
    return np.array([name.startswith("collection.") for name in ranking.evidence.names])


def _effects(network: Network, ranking: Ranking, features: Floats, baseline: Floats) -> dict[str, float]:
    """The log-odds that are lost when each kind of evidence is replaced by the baseline's."""
    group_of_column = [name.partition(".")[0] for name in ranking.evidence.names]
    groups = list(dict.fromkeys(group_of_column))
    is_replaced = np.array(["", *groups])[:, None] == np.array(group_of_column)
    scores = network.scores(np.where(is_replaced, baseline, features))
    return {
        name: round(float(scores[0] - score), 2) + 0.0 for name, score in zip(groups, scores[1:], strict=True)
    }


def _reasons(effects: dict[str, float]) -> str:
    strongest = sorted(
        (name for name in effects if effects[name] >= _NOTABLE), key=lambda name: -effects[name]
    )[:2]
    return (", mainly for " + " and ".join(_IN_WORDS[name] for name in strongest) if strongest else "") + "."


def _label(ranking: Ranking, row: int) -> str:
    entity = ranking.found.batch.kb.entity(int(ranking.found.senses["entity"][row]))
    return f"{entity.title or entity.qid} ({ranking.probabilities[row]:.2f})"
