"""The network on PyTorch and a GPU, in FP16."""

import threading
from collections.abc import Iterable, Sequence

import torch

from tokengrid.arrays import Floats
from tokengrid.errors import PlatformError
from tokengrid.network.architecture import Architecture
from tokengrid.network.checkpoint import Checkpoint
from tokengrid.network.chunks import Chunk
from tokengrid.network.pytorch.base import Network
from tokengrid.network.pytorch.half import to_half
from tokengrid.network.pytorch.storage import load_network
from tokengrid.runtimes.padded import PaddedRuntime, blank_chunk, chunk_shapes
from tokengrid.runtimes.probe import check_against_cpu
from tokengrid.runtimes.pytorch import as_tensors
from tokengrid.runtimes.replay import Replay, wait


class CudaRuntime(PaddedRuntime):
    """One CUDA graph for each shape of chunk. `network` is in FP16 and is moved to `device`."""

    def __init__(
        self, network: Network, architecture: Architecture, tags: int, device: torch.device
    ) -> None:
        super().__init__(f"{device.type}-fp16", architecture, tags, self._replay_chunks)
        network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._device = device
        self._turn = threading.Lock()  # a graph has one set of inputs and outputs
        self.replays: dict[Sequence[int], Replay] = {}
        for shape in chunk_shapes(architecture):
            inputs = as_tensors(blank_chunk(architecture, shape))
            self.replays[shape] = Replay(network, [tensor.to(device) for tensor in inputs])

    def _replay_chunks(self, chunks: Iterable[Chunk]) -> list[list[Floats]]:
        with self._turn:
            pending = [self.replays[chunk["ids"].shape[:2]](as_tensors(chunk)) for chunk in chunks]
            wait(self._device)
        return [[tensor.numpy() for tensor in outputs] for outputs in pending]


def open_cuda(checkpoint: Checkpoint) -> CudaRuntime:
    """Load the network on the first GPU, and see that it works there."""
    if not torch.cuda.is_available():
        raise PlatformError(
            f"PyTorch {torch.__version__} cannot use the GPU; "
            "install a build for the CUDA version of this machine's driver"
        )
    network, tags = to_half(load_network(checkpoint)), len(checkpoint.schema.tags)
    try:
        runtime = CudaRuntime(network, checkpoint.architecture, tags, torch.device("cuda"))
        check_against_cpu(runtime, checkpoint)
    except RuntimeError as error:  # such as too little memory, or no kernels for this GPU
        raise PlatformError(f"the network does not run on this GPU: {error}") from None
    return runtime
