"""Ways to run the network. Each turns `Features` into a `Prediction`."""

import logging
from collections.abc import Callable
from importlib.util import find_spec
from typing import Literal, Protocol

from tokengrid.errors import PlatformError, TokengridError
from tokengrid.features.tensors import Features, Prediction
from tokengrid.network.checkpoint import Checkpoint
from tokengrid.runtimes.cpu import CpuRuntime
from tokengrid.runtimes.driver import first_gpu, has_gpu

Device = Literal["auto", "cpu", "cuda"]
# What a server's network step runs on. A TensorRT plan runs only in Triton, as the model ENGINE.
Target = Literal[Device, "tensorrt"]
ENGINE = "engine"
TENSORRT_RUNTIME = "tensorrt-fp16"

_LOG = logging.getLogger(__name__)


class Runtime(Protocol):
    """A loaded network. `name` goes into each result, as `producer.runtime`."""

    name: str

    def run(self, features: Features, after_chunk: Callable[[], None] | None = None) -> Prediction:
        """Predict for any number of tiles, including none. `after_chunk` may raise, to stop."""


def open_runtime(checkpoint: Checkpoint, target: Target, threads: int) -> Runtime:
    """Load the network. `auto` takes a GPU if there is one that works, and else the CPU."""
    if target == "tensorrt":
        from tokengrid.runtimes.tensorrt import TensorRtRuntime

        return TensorRtRuntime(checkpoint)
    if target == "cuda":
        return _open_cuda(checkpoint)
    if target == "auto" and may_use_gpu():
        try:
            return _open_cuda(checkpoint)
        except TokengridError as error:
            _LOG.warning("Using the CPU, because %s", error)
    return CpuRuntime(checkpoint, threads)


def may_use_gpu() -> bool:
    """Whether there is a GPU and PyTorch is installed. It does not import PyTorch."""
    return has_gpu() and _has_pytorch()


def require_gpu() -> None:
    """Raise `PlatformError`, naming what is missing, unless `may_use_gpu`."""
    first_gpu()
    if not _has_pytorch():
        raise PlatformError(
            "a GPU needs PyTorch. In Tokengrid's folder, run: pip install '.[cuda]'"
        )


def _has_pytorch() -> bool:
    return all(map(find_spec, ("torch", "safetensors")))


def _open_cuda(checkpoint: Checkpoint) -> Runtime:
    require_gpu()
    from tokengrid.runtimes.cuda import open_cuda

    return open_cuda(checkpoint)
