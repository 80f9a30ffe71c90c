"""The evidence that `joint` weighs, as named columns."""

from twite.linking.candidates import Candidates
from twite.linking.features.collection import COLLECTION
from twite.linking.features.evidence import Evidence
from twite.linking.features.local import LOCAL
from twite.linking.features.setting import SETTING

_OF_ONE_NAME = LOCAL + SETTING + COLLECTION


def local_evidence(found: Candidates) -> Evidence:
    """All that does not wait for the likely entities of the post's other names."""
    return _OF_ONE_NAME.of(found, found.owner)
