"""Methods choose the entity of each name."""

import os

from twite.errors import UsageError
from twite.kb.store import KnowledgeBase
from twite.methods.decisions import Method, Settings
from twite.methods.joint.method import JointMethod
from twite.methods.joint.ranker import Ranker
from twite.methods.prior import PriorMethod
from twite.methods.tweeki import TweekiMethod
from twite.taggers.names import Tagger


def load_method(
    name: str, kb: KnowledgeBase, tagger: Tagger, settings: Settings, model: str | os.PathLike[str] | None
) -> Method:
    if name == "joint":
        return JointMethod(tagger, settings, Ranker.load(model))
    if name == "collective":
        # Imported only here, since scikit-learn takes a second to load.
        from twite.methods.collective.method import CollectiveMethod
        from twite.methods.collective.weights import Weights

        return CollectiveMethod(kb, tagger, settings, Weights.load(model))
    if name not in ("tweeki", "prior"):
        raise UsageError(f"unknown method {name!r}; use joint, tweeki, collective or prior")
    if model is not None:
        raise UsageError(
            f"the {name} method takes no model; `twite train` makes models for joint and collective"
        )
    return (TweekiMethod if name == "tweeki" else PriorMethod)(kb, tagger, settings)
