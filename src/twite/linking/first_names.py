"""A bare first name is more often a friend's than the networks learn from posts on public topics."""

import numpy as np

from twite.base.arrays import Floats
from twite.kb.layout import Flag
from twite.linking.candidates import Candidates
from twite.linking.features.evidence import Evidence

_VOUCHING = (
    "shortening.form.by_post",
    "coherence.names.links_out",
    "coherence.names.links_in",
    "coherence.names.same_entity",
    "collection.entity.is_named_otherwise",
)
_VOUCHED = 0.3


def with_first_names_doubted(found: Candidates, evidence: Evidence, probabilities: Floats) -> Floats:
    """Squared, for a first name or nickname that neither its post nor its collection ties to the person."""
    is_bare = evidence.column("shortening.form.is_first_name_or_nickname") > 0
    is_bare &= found.senses["flags"] & (Flag.CORE_MAIN | Flag.SHORT_TITLE) == 0
    for name in _VOUCHING:
        is_bare &= evidence.column(name) < _VOUCHED
    return np.where(is_bare, probabilities**2, probabilities)
