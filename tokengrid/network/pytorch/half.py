"""The network in FP16: one definition for the CUDA runtime and for TensorRT's graph."""

import copy
from typing import TypeVar

from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from tokengrid.network.pytorch.base import Network

_N = TypeVar("_N", bound=Network)


class _InFloat32(nn.Module):
    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        self.layer = layer

    def forward(self, values: Tensor) -> Tensor:
        result: Tensor = self.layer(values.float())
        return result.to(values.dtype)


def to_half(network: Network) -> Network:
    """A copy for inference. Layer norms stay in FP32, where their sums of squares fit."""
    network = fold_batch_norms(network)
    norms = {
        name: copy.deepcopy(layer)
        for name, layer in network.named_modules()
        if isinstance(layer, nn.LayerNorm)
    }
    network.half()
    for name, layer in norms.items():
        network.set_submodule(name, _InFloat32(layer))
    return network.requires_grad_(False).eval()


def fold_batch_norms(network: _N) -> _N:
    """A copy for inference, with each batch norm that follows a convolution folded into it."""
    network = copy.deepcopy(network).eval()
    for block in list(network.modules()):
        if isinstance(block, nn.Sequential) and isinstance(block[1], nn.BatchNorm2d):
            transposed = isinstance(block[0], nn.ConvTranspose2d)
            block[0] = fuse_conv_bn_eval(block[0], block[1], transposed)  # type: ignore[type-var]
            del block[1]
    return network
