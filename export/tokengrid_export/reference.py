"""The network on PyTorch and the CPU: the gate's reference, and its stand-in for a GPU."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from tokengrid.document import Document
from tokengrid.features.tensors import Features, Prediction
from tokengrid.network.architecture import Architecture
from tokengrid.network.chunks import pad_chunk
from tokengrid.network.pytorch.base import Network
from tokengrid.runtimes.cuda import as_tensors
from tokengrid.training.generator import generate

_PRODUCTS = {
    torch.conv1d,
    torch.conv2d,
    torch.conv_transpose2d,
    torch.nn.functional.linear,
    Tensor.matmul,
}


def sample_documents(count: int) -> list[Document]:
    """Generated invoices. Training takes its seeds from 10**9 up, so it saw none of them."""
    return [generate(seed).document for seed in range(count)]


class TensorCores(TorchFunctionMode):
    """Within it, a CPU multiplies FP16 as a GPU does: it adds in FP32 and rounds the result.

    PyTorch's own FP16 products are 20 times slower on a CPU that lacks the instructions.
    """

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: object,
        args: Sequence[Any] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> object:
        call = partial(func, **kwargs or {})
        dtypes = {value.dtype for value in args if isinstance(value, Tensor)}
        if func in _PRODUCTS and dtypes == {torch.half}:
            return call(*(v.float() if isinstance(v, Tensor) else v for v in args)).half()
        return call(*args)


class TorchRuntime:
    """Runs each tile alone and unpadded, in the network's own precision."""

    def __init__(self, name: str, network: Network, architecture: Architecture) -> None:
        self.name = name
        self._network = network
        self._architecture = architecture

    def run(self, features: Features) -> Prediction:
        """Predict for one or more tiles."""
        outputs = []
        with torch.no_grad(), TensorCores():
            for tile in features.tiles():
                chunk = pad_chunk(self._architecture, features, [tile], (1, tile.stop - tile.start))
                outputs.append([output[0] for output in self._network(*as_tensors(chunk))])
        probabilities, heatmaps = zip(*outputs, strict=True)
        return Prediction(np.concatenate(probabilities), np.stack(heatmaps))
