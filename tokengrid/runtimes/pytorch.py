"""The network on plain PyTorch: what training predicts with, and what exports are compared with."""

from collections.abc import Iterable
from functools import partial

import torch

from tokengrid.arrays import Floats
from tokengrid.network.architecture import Architecture
from tokengrid.network.chunks import Chunk
from tokengrid.network.pytorch.base import Network
from tokengrid.runtimes.tiles import TiledRuntime


class PyTorchRuntime(TiledRuntime):
    """Predicts with the weights as they are at the time, on their device and in their precision."""

    def __init__(self, name: str, network: Network, architecture: Architecture, tags: int) -> None:
        super().__init__(name, architecture, tags, partial(_forward, network))


def as_tensors(chunk: Chunk) -> list[torch.Tensor]:
    """A chunk as the arguments of `Network.forward`."""
    return [torch.from_numpy(array) for array in chunk.values()]


@torch.inference_mode()
def _forward(network: Network, chunks: Iterable[Chunk]) -> list[list[Floats]]:
    if network.training:
        network.eval()
    device = next(network.parameters()).device
    results = (network(*(tensor.to(device) for tensor in as_tensors(chunk))) for chunk in chunks)
    return [[output.cpu().numpy() for output in outputs] for outputs in results]
