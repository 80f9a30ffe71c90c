"""The bundled tagger's network, in PyTorch for training and as an ONNX graph for shipping."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn
from torch.nn import functional

from twite.linking.taggers.inputs import DILATIONS
from twite.linking.taggers.labels import OUTPUT_WIDTH
from twite.text.pieces import PIECE_COUNT, TOPIC_WIDTH
from twite.text.word_ids import HASH_BUCKETS, HASH_SLOTS, PIECE_SLOTS

_DROPOUT = 0.1
_RUNTIME = "com.microsoft"


class Shape(NamedTuple):
    width: int
    dilations: tuple[int, ...]  # one for each layer


class Network(nn.Module):
    """Residual convolutions over a flat run of tokens, so that no post needs padding."""

    pretrained: torch.Tensor

    def __init__(self, pretrained: torch.Tensor, feature_count: int, shape: Shape) -> None:
        super().__init__()
        width, self.dilations = shape
        self.register_buffer("pretrained", pretrained)
        self.from_pretrained = nn.Sequential(
            nn.Linear(pretrained.shape[1], 256), nn.GELU(), nn.Linear(256, width)
        )
        self.learned = nn.Embedding(PIECE_COUNT + HASH_BUCKETS, width, sparse=True)
        nn.init.zeros_(self.learned.weight)
        self.from_features = nn.Linear(feature_count, width)
        self.from_topic = nn.Linear(TOPIC_WIDTH, width, bias=False)
        self.layers = nn.ModuleList(nn.Linear(3 * width, width) for _ in self.dilations)
        self.head = nn.Linear(width, OUTPUT_WIDTH)

    def embeddings(self, ids: torch.Tensor) -> torch.Tensor:
        """For ascending ids, so pieces first and then hashes."""
        pieces = self.from_pretrained(self.pretrained[ids[ids < PIECE_COUNT]])
        vectors: torch.Tensor = self.learned(ids) + functional.pad(pieces, (0, 0, 0, len(ids) - len(pieces)))
        return vectors / PIECE_SLOTS

    def forward(self, inputs: dict[str, torch.Tensor]) -> torch.Tensor:
        distinct, places = torch.unique(inputs["ids"].long(), return_inverse=True)
        words = functional.embedding_bag(places, self.embeddings(distinct), mode="sum")
        if self.training:
            # Hiding some words teaches the network to go by context and by the KB.
            words = words * (torch.rand(len(words), 1) > _DROPOUT)
        state = (
            words + self.from_features(inputs["features"]) + self.from_topic(inputs["topics"])[inputs["post"]]
        )
        for layer, step in zip(self.layers, self.dilations, strict=True):
            padded = functional.pad(functional.layer_norm(state, state.shape[1:]), (0, 0, 0, 1))
            window = padded.index_select(0, inputs[f"window{step}"].flatten() % len(padded))
            change = functional.relu(layer(window.view(len(state), -1)))
            # Whole channels are dropped, which needs far fewer random numbers.
            state = state + change * functional.dropout(torch.ones(change.shape[1]), _DROPOUT, self.training)
        logits: torch.Tensor = self.head(functional.layer_norm(state, state.shape[1:]))
        return logits


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"v{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, value: Any) -> str:
        array = value.detach().numpy() if isinstance(value, torch.Tensor) else np.asarray(value)
        self.constants.append(numpy_helper.from_array(array.copy(), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def linear(self, value: str, layer: Any) -> str:
        return self("Gemm", value, layer.weight.T, *([] if layer.bias is None else [layer.bias]))

    def normalised(self, value: str, width: int) -> str:
        return self("LayerNormalization", value, np.ones(width, np.float32))


# A normalised activation lies within this many standard deviations, all but always.
_ACTIVATION_STEP = np.float32(5.5 / 127)


def export(network: Network, path: Path) -> None:
    """Integer layers use fixed scales, never the batch's, so a post's result is its own."""
    graph = _Graph()
    table = network.embeddings(torch.arange(PIECE_COUNT + HASH_BUCKETS)).detach().numpy()
    step = np.float32(np.quantile(np.abs(table), 0.99999) / 127)
    rows = graph("Gather", np.round(table / step).clip(-127, 127).astype(np.int8), "ids")
    words = graph("ReduceSum", graph("DequantizeLinear", rows, step), [1], keepdims=0)
    state = graph("Add", words, graph.linear("features", network.from_features))
    state = graph("Add", state, graph("Gather", graph.linear("topics", network.from_topic), "post"))
    for layer, dilation in zip(network.layers, network.dilations, strict=True):
        change = _integer_layer(graph, graph.normalised(state, network.head.in_features), layer, dilation)
        state = graph("Add", state, graph("Relu", change))
    logits = _integer_layer(graph, graph.normalised(state, network.head.in_features), network.head)
    inputs = {
        "ids": (TensorProto.INT32, ["tokens", PIECE_SLOTS + HASH_SLOTS]),
        "features": (TensorProto.FLOAT, ["tokens", network.from_features.in_features]),
        "topics": (TensorProto.FLOAT, ["posts", TOPIC_WIDTH]),
        "post": (TensorProto.INT64, ["tokens"]),
        **{f"window{each}": (TensorProto.INT64, ["tokens", 3]) for each in DILATIONS},
    }
    body = helper.make_graph(
        graph.nodes,
        "twite-tagger",
        [helper.make_tensor_value_info(name, type_, shape) for name, (type_, shape) in inputs.items()],
        [helper.make_tensor_value_info(logits, TensorProto.FLOAT, ["tokens", network.head.out_features])],
        graph.constants,
    )
    onnx.save(
        helper.make_model(
            body, opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)], ir_version=8
        ),
        path,
    )


def _integer_layer(graph: _Graph, value: str, layer: Any, dilation: int | None = None) -> str:
    zero = np.uint8(128)
    weights = layer.weight.detach().numpy().T
    # Seven bits, since processors without VNNI would overflow on eight.
    steps = np.abs(weights).max(axis=0) / 63
    rows = graph("QuantizeLinear", value, _ACTIVATION_STEP, zero)
    if dilation:
        padded = graph("Concat", rows, np.full((1, layer.out_features), zero), axis=0)
        rows = graph("Reshape", graph("Gather", padded, f"window{dilation}"), [-1, layer.in_features])
    whole = np.round(weights / steps).astype(np.int8)
    # ONNX Runtime's own operator, which scales the product and adds the bias in the same pass.
    return graph(
        "MatMulIntegerToFloat", rows, whole, _ACTIVATION_STEP, steps, zero, "", layer.bias, domain=_RUNTIME
    )
