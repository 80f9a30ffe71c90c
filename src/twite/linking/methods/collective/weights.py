"""The trained parameters of the collective method."""

import os
from pathlib import Path
from typing import Annotated

import msgspec

from twite.base import packaged
from twite.linking.methods.model_files import ModelFile, model_file

MODEL_FORMAT, MODEL_VERSION = "twite-collective-model", 1
Five = tuple[float, float, float, float, float]


class Weights(ModelFile):
    """`w`, `a` and `lambda_` are the paper's. The last three turn its scores into confidences."""

    w: Five = (1, 0, 0, 0, 0)
    a: Five = (0.2, 0.2, 0.2, 0.2, 0.2)
    lambda_: Annotated[float, msgspec.Meta(gt=0, le=1)] = 0.8
    # The least s5 at which a mention lends its candidates to an unknown one. Above 1, none does.
    least_likeness: float = 1.0
    sharpness: float = 5.0
    no_link: float = 0.0
    no_link_if_borrowed: float = 0.0

    @classmethod
    def untrained(cls) -> "Weights":
        return cls(MODEL_FORMAT, MODEL_VERSION)

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None) -> "Weights":
        path = packaged.COLLECTIVE_WEIGHTS if path is None else Path(path)
        with model_file(path, Weights, MODEL_FORMAT, MODEL_VERSION) as weights:
            return weights

    def to_json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"
