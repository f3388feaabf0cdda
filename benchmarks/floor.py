"""The least time that a network can take: its operations over the machine's matrix rate."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from onnx import TensorProto, helper, numpy_helper
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.arrangements import open_session
from tokengrid.document import Document, Page
from tokengrid.features.tensors import Features
from tokengrid.network.checkpoint import Checkpoint
from tokengrid.network.chunks import Chunk, pad_chunk
from tokengrid.network.pytorch import build_network
from tokengrid.pipeline import Preprocessor

_SIDE = 1024
_PRODUCTS = 4  # of each core in one try


def matrix_gflops(cores: int, seconds: float) -> float:
    """The best FP32 rate of a large matrix product on each core, on ONNX Runtime."""
    matrix = np.random.default_rng(0).standard_normal((_SIDE, _SIDE), np.float32)
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, matrix.shape) for name in "xy")
    product = helper.make_node("MatMul", ["x", "w"], ["y"])
    graph = helper.make_graph([product], "", [x], [y], [numpy_helper.from_array(matrix, "w")])
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 18)])
    session = open_session(model.SerializeToString(), threads=1)
    times: list[float] = []
    with ThreadPoolExecutor(cores) as pool:
        while sum(times) < seconds:
            started = time.perf_counter()
            list(pool.map(lambda _: session.run(None, {"x": matrix}), range(_PRODUCTS * cores)))
            times.append(time.perf_counter() - started)
    return 2 * _SIDE**3 * _PRODUCTS * cores / min(times) / 1e9


def count_gflop(work: Callable[[], object]) -> float:
    """The operations in PyTorch's matrix products and convolutions, two for a multiply-add."""
    # The counter does not know the CPU's fused attention.
    with sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as counter:
        work()
    return float(counter.get_total_flops()) / 1e9


def tile_chunks(checkpoint: Checkpoint, features: Features) -> list[Chunk]:
    """The graph's inputs for each tile, as the CPU runtime gives them."""
    return [
        pad_chunk(checkpoint.architecture, features, [tile], (1, tile.stop - tile.start))
        for tile in features.tiles()
    ]


def network_gflop(checkpoint: Checkpoint, pages: Sequence[Page]) -> float:
    """Of a page, on average. Only shapes are computed."""
    vocabulary, tags = checkpoint.tokenizer().get_vocab_size(), len(checkpoint.schema.tags)
    network = build_network(checkpoint.architecture, vocabulary, tags).eval().to("meta")
    features = Preprocessor(checkpoint).prepare([Document([page]) for page in pages]).features
    inputs = [
        [torch.from_numpy(array).to("meta") for array in chunk.values()]
        for chunk in tile_chunks(checkpoint, features)
    ]
    return count_gflop(lambda: [network(*tensors) for tensors in inputs]) / len(pages)
