"""The network family in PyTorch."""

from tokengrid.network.architecture import Architecture
from tokengrid.network.pytorch.base import Network
from tokengrid.network.pytorch.compact import CompactNetwork
from tokengrid.network.pytorch.paper import PaperNetwork
from tokengrid.network.pytorch.unet import PlateIqNetwork

__all__ = ["Network", "build_network"]


def build_network(architecture: Architecture, vocabulary: int, tags: int) -> Network:
    """An untrained network, its frozen embeddings still zero."""
    if architecture.kind == "compact":
        return CompactNetwork(architecture, vocabulary, tags)
    kind = PlateIqNetwork if architecture.backbone == "u-net" else PaperNetwork
    return kind(architecture, vocabulary, tags)
