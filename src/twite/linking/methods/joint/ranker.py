"""The two networks of `joint`."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from twite.base.arrays import Floats
from twite.linking.candidates import Candidates
from twite.linking.features import local_evidence
from twite.linking.features.context import context_evidence
from twite.linking.features.evidence import Evidence
from twite.linking.first_names import with_first_names_doubted
from twite.linking.methods.choice import choice_probabilities
from twite.linking.methods.joint.network import Network
from twite.linking.national_teams import lacks_sport

# Below this, on local evidence, context does not rescue a sense.
_LEAST_LOCAL_PROBABILITY = 0.001


class Ranking(NamedTuple):
    """The candidates that were worth a second look, with all their evidence."""

    found: Candidates
    evidence: Evidence
    probabilities: Floats


@dataclass(frozen=True)
class Ranker:
    """`local` judges each name alone; `full` judges it again beside its neighbours' likely entities."""

    local: Network
    full: Network
    threshold: float
    # A confidence is factor * probability ** power. People's gold agrees with a link less often
    # than the training labels do.
    discount: tuple[float, float] = (1.0, 1.0)

    def rank(self, found: Candidates) -> Ranking:
        found, evidence = add_context(found, local_evidence(found), self.local)
        probabilities = with_first_names_doubted(
            found, evidence, probabilities_of(self.full, found, evidence)
        )
        return Ranking(found, evidence, self.confidences(probabilities))

    def confidences(self, probabilities: Floats) -> Floats:
        factor, power = self.discount
        return factor * probabilities**power


def probabilities_of(network: Network, found: Candidates, evidence: Evidence) -> Floats:
    scores = network.reading(evidence.names).scores(evidence.values)
    return choice_probabilities(scores, found.owner, found.bounds)


def add_context(found: Candidates, evidence: Evidence, local_network: Network) -> tuple[Candidates, Evidence]:
    """Drop the hopeless senses, apart from each span's best, and give the rest their context."""
    local = probabilities_of(local_network, found, evidence)
    # Every span keeps a sense that is no country's team, since those may go below.
    plain = local * ~found.is_countrys_team
    kept = (local >= _LEAST_LOCAL_PROBABILITY) | (plain == found.best_of_span(plain)[found.owner])
    found = found.rows(kept)
    evidence = evidence.rows(np.flatnonzero(kept)).beside(context_evidence(found, local[kept]))
    supported = ~lacks_sport(evidence)
    return found.rows(supported), evidence.rows(np.flatnonzero(supported))
