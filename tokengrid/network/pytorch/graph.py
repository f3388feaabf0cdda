"""A network as an ONNX graph."""

import copy
import json
import logging
import warnings
from typing import Any

import onnx
import torch
from onnx.external_data_helper import set_external_data
from torch import Tensor

from tokengrid.network.architecture import Architecture
from tokengrid.network.checkpoint import WEIGHTS
from tokengrid.network.chunks import graph_inputs, graph_outputs
from tokengrid.network.pytorch import Network
from tokengrid.network.pytorch.compact import Attention

OPSET = 18
_FUSED_OPSET = 23  # the first with an operator for attention

_TABLES = ("pieces.weight", "traits.weight")


class _FusedAttention(Attention):
    """One operator, which ONNX Runtime runs without transposing the heads."""

    def forward(self, query: Tensor, key: Tensor, value: Tensor, bias: Tensor) -> Tensor:
        mixed, *_ = torch.onnx.ops.attention(
            query, key, value, bias, q_num_heads=self.heads, kv_num_heads=self.heads
        )
        return mixed


def cpu_graph(network: Network, architecture: Architecture) -> onnx.ModelProto:
    """A checkpoint's graph. TensorRT's keeps the plain operators, which it fuses itself."""
    if architecture.kind != "compact":
        return to_onnx(network, architecture)
    network = copy.deepcopy(network)
    for name, layer in list(network.named_modules()):
        if isinstance(layer, Attention):
            network.set_submodule(name, _FusedAttention(layer.heads))
    return to_onnx(network, architecture, _FUSED_OPSET)


def to_onnx(network: Network, architecture: Architecture, opset: int = OPSET) -> onnx.ModelProto:
    """Export in the network's own precision, for any number of tiles and words."""
    specs = graph_inputs(architecture)
    sample_sizes: dict[int | str, int] = {"tiles": 2, "words": 7}
    samples = tuple(
        torch.zeros(
            [sample_sizes.get(size) or int(size) for size in spec.shape],
            dtype=getattr(torch, spec.dtype),
        )
        for spec in specs
    )
    for library in ("torch.onnx", "onnxscript"):
        logging.getLogger(library).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network.eval(),
            samples,
            input_names=[spec.name for spec in specs],
            output_names=[spec.name for spec in graph_outputs(architecture, tags=0)],
            dynamic_shapes=[
                {axis: size for axis, size in enumerate(spec.shape) if isinstance(size, str)}
                for spec in specs
            ],
            opset_version=opset,
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    # The exporter notes source paths and stack traces, which do not belong in a shipped file.
    graph = model.graph
    values = [*graph.input, *graph.output, *graph.value_info]
    parts: list[Any] = [model, graph, *graph.node, *graph.initializer, *values]
    for part in parts:
        part.ClearField("metadata_props")
    return model


def point_tables_at(weights: bytes, model: onnx.ModelProto) -> None:
    """The embedding tables are most of a checkpoint, so the graph reads them where they lie."""
    header_end = 8 + int.from_bytes(weights[:8], "little")
    header = json.loads(weights[8:header_end])
    for tensor in model.graph.initializer:
        if tensor.name in _TABLES:
            start, end = header[tensor.name]["data_offsets"]
            set_external_data(tensor, WEIGHTS, header_end + start, end - start)
            tensor.ClearField("raw_data")
