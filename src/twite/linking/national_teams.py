"""A country's name means its team only where something else shows that the post is about sport."""

from twite.base.arrays import Bools
from twite.linking.features.evidence import Evidence

# Below this share of sport among a collection's entities, the team is meant about once in forty times.
_SPORTING_COLLECTION = 0.3


def lacks_sport_in_post(evidence: Evidence) -> Bools:
    """By row, whether it is a country's team with no athlete, club or competition beside it."""
    lacks: Bools = evidence.column("coherence.names.team_without_sport") > 0
    return lacks


def lacks_sport(evidence: Evidence) -> Bools:
    """The same, where the collection is not about sport either."""
    lacks: Bools = evidence.column("collection.topic.countrys_team") < _SPORTING_COLLECTION
    return lacks & lacks_sport_in_post(evidence)
