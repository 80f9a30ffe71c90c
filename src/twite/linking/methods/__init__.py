"""Methods choose the entity of each name."""

from twite.config import Config
from twite.errors import UsageError
from twite.linking.methods.decisions import Method
from twite.linking.methods.joint.method import JointMethod
from twite.linking.methods.joint.stored import load_ranker
from twite.linking.methods.prior import PriorMethod
from twite.linking.methods.tweeki import TweekiMethod
from twite.linking.taggers.names import Tagger


def load_method(config: Config, tagger: Tagger) -> Method:
    name, model = config.method, config.model
    if name == "joint":
        return JointMethod(tagger, config, load_ranker(model))
    if name == "collective":
        # Imported only here, since scikit-learn takes a second to load.
        from twite.linking.methods.collective.method import CollectiveMethod
        from twite.linking.methods.collective.weights import Weights

        return CollectiveMethod(tagger, config, Weights.load(model))
    if name not in ("tweeki", "prior"):
        raise UsageError(f"unknown method {name!r}; use joint, tweeki, collective or prior")
    if model is not None:
        raise UsageError(
            f"the {name} method takes no model; `twite train` makes models for joint and collective"
        )
    return (TweekiMethod if name == "tweeki" else PriorMethod)(tagger, config)
