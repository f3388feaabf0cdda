"""The FP16 graph that TensorRT builds, and a way to run it on the CPU."""

import torch
from torch import Tensor

from tokengrid.features.lexicon import TRAIT_BUCKETS
from tokengrid.network.architecture import Architecture
from tokengrid.network.checkpoint import Checkpoint
from tokengrid.network.pytorch.base import Network
from tokengrid.network.pytorch.graph import to_onnx
from tokengrid.resources import usable_cores
from tokengrid.runtimes import Runtime
from tokengrid.runtimes.onnx import import_onnxruntime
from tokengrid.runtimes.padded import PaddedRuntime


class _Bounded(Network):
    """Clamps every index. Any client can call `engine`, and TensorRT's Gather checks none."""

    def __init__(self, network: Network, architecture: Architecture) -> None:
        super().__init__()
        self.network = network
        self._pieces_per_word = architecture.pieces_per_word

    def forward(
        self, ids: Tensor, geometry: Tensor, grid: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        count = self._pieces_per_word
        pieces = ids[..., :count].clamp(0, self.network.pieces.num_embeddings - 1)
        traits = ids[..., count:].clamp(0, TRAIT_BUCKETS - 1)
        if grid is not None:
            grid = grid.clamp(0, ids.shape[1] * count)
        return self.network.forward(torch.cat([pieces, traits], dim=-1), geometry, grid)


def fp16_graph(half: Network, architecture: Architecture) -> bytes:
    """The content of an `.onnx` file that holds all its weights."""
    graph: bytes = to_onnx(_Bounded(half, architecture), architecture).SerializeToString()
    return graph


def graph_runtime(checkpoint: Checkpoint, graph: bytes) -> Runtime:
    """The FP16 graph on the CPU, given the very chunks that its plan will get."""
    onnxruntime = import_onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = usable_cores()
    options.log_severity_level = 3  # it warns of each FP16 constant that it cannot fold
    session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    return PaddedRuntime(
        "the FP16 graph on ONNX Runtime",
        checkpoint.architecture,
        len(checkpoint.schema.tags),
        lambda chunks: [session.run(None, chunk) for chunk in chunks],
    )
