"""The model file of `joint`. It names its columns, so that it outlives new features."""

import os
from itertools import pairwise
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from twite.base import packaged
from twite.base.arrays import Floats
from twite.linking.methods.joint.network import Network
from twite.linking.methods.joint.ranker import Ranker
from twite.linking.methods.model_files import ModelFile, model_file

MODEL_FORMAT, MODEL_VERSION = "twite-joint-model", 2


class _StoredNetwork(msgspec.Struct, kw_only=True):
    columns: tuple[str, ...] = ()
    mean: list[float]
    scale: list[float]
    layers: list[tuple[list[list[float]], list[float]]]


class _StoredRanker(ModelFile):
    threshold: float
    discount: tuple[float, float]
    local: _StoredNetwork
    full: _StoredNetwork


def load_ranker(path: str | os.PathLike[str] | None = None) -> Ranker:
    """Another model is laid out over the shipped one's columns, which are all that there are."""
    with model_file(Path(path or packaged.RANKER), _StoredRanker, MODEL_FORMAT, MODEL_VERSION) as stored:
        if stored.version == 1:
            names = tuple(packaged.VERSION_1_COLUMNS.read_text().split())
            stored.local.columns, stored.full.columns = names[: len(stored.local.mean)], names
        local, full = _restored(stored.local), _restored(stored.full)
        if path is not None:
            shipped = load_ranker()
            local, full = _laid_over(local, shipped.local), _laid_over(full, shipped.full)
    return Ranker(local, full, stored.threshold, stored.discount)


def ranker_json(ranker: Ranker) -> bytes:
    networks = _stored(ranker.local), _stored(ranker.full)
    return msgspec.json.encode(
        _StoredRanker(MODEL_FORMAT, MODEL_VERSION, ranker.threshold, ranker.discount, *networks)
    )


def _laid_over(network: Network, shipped: Network) -> Network:
    if unknown := set(network.columns) - set(shipped.columns):
        raise ValueError(f"it needs the feature {min(unknown)}, which this Twite lacks")
    return network.reading(shipped.columns)


def _stored(network: Network) -> _StoredNetwork:
    layers = [(_rounded(weights), _rounded(bias)) for weights, bias in network.layers]
    return _StoredNetwork(
        columns=network.columns, mean=_rounded(network.mean), scale=_rounded(network.scale), layers=layers
    )


def _rounded(array: Floats) -> Any:
    return array.astype(np.float64).round(5).tolist()


def _restored(stored: _StoredNetwork) -> Network:
    # Double precision: the rounding of matrix products varies with the batch, and must not reach a result.
    layers: list[tuple[Floats, Floats]] = [
        (np.array(weights), np.array(bias)) for weights, bias in stored.layers
    ]
    widths = [len(stored.columns), *(len(bias) for _, bias in layers)]
    is_sound = [weights.shape for weights, _ in layers] == list(pairwise(widths))
    if not (is_sound and layers and widths[-1] == 1 and widths[0] == len(stored.mean) == len(stored.scale)):
        raise ValueError("its layers have the wrong sizes")
    return Network(stored.columns, np.array(stored.mean), np.array(stored.scale), layers)
