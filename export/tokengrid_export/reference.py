"""The network on PyTorch and the CPU: the gate's reference, and its stand-in for a GPU."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from tokengrid.document import Document
from tokengrid.features.tensors import Features, Prediction
from tokengrid.runtimes.pytorch import PyTorchRuntime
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


class ReferenceRuntime(PyTorchRuntime):
    """PyTorch on the CPU, with a GPU's way to multiply FP16."""

    def run(self, features: Features, after_chunk: Callable[[], None] | None = None) -> Prediction:
        with TensorCores():
            return super().run(features, after_chunk)
