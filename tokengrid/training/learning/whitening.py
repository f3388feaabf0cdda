"""Steers a network's changes into the directions that ordinary pages do not use.

A change to a layer moves its answers on every page whose inputs lie in the same direction, and a
few directions hold most of all inputs. With steps taken as if the inputs were white, those change
least, and what sets the corrected pages apart changes most.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from tokengrid.network.pytorch import Network
from tokengrid.training.learning.samples import Batch

_DAMPING = 0.03  # of the inputs' mean square; it bounds the gain of a direction that none has


class Whitening:
    """For each linear layer, a whitening of its inputs on the `ordinary` pages."""

    def __init__(self, network: Network, ordinary: Iterable[Batch]) -> None:
        moments = _second_moments(network, ordinary)
        self._layers = [(layer.weight, _whitener(moment)) for layer, moment in moments.items()]

    @contextmanager
    def stepping(self) -> Iterator[None]:
        """An optimiser's step inside this is the one that it would take on white inputs."""
        starts = [weight.detach().clone() for weight, _ in self._layers]
        for weight, whitener in self._layers:
            if weight.grad is not None:
                weight.grad = weight.grad @ whitener
        yield
        with torch.no_grad():
            for (weight, whitener), start in zip(self._layers, starts, strict=True):
                weight.copy_(start + (weight - start) @ whitener)


@torch.no_grad()
def _second_moments(network: Network, batches: Iterable[Batch]) -> dict[nn.Linear, Tensor]:
    sums: dict[nn.Linear, Tensor] = defaultdict(lambda: torch.zeros(()))

    def note(layer: nn.Linear, inputs: tuple[Tensor, ...]) -> None:
        rows = inputs[0].reshape(-1, layer.in_features)
        sums[layer] = sums[layer] + rows.T @ rows

    layers = [module for module in network.modules() if isinstance(module, nn.Linear)]
    hooks = [layer.register_forward_pre_hook(note) for layer in layers]
    network.eval()
    for batch in batches:
        network.logits(batch.ids, batch.geometry, batch.grid, batch.image)
    for hook in hooks:
        hook.remove()
    return sums


def _whitener(moment: Tensor) -> Tensor:
    """The damped inverse root, scaled so that the inputs keep their mean square."""
    squares, directions = torch.linalg.eigh(moment.double())
    squares = squares.clamp(min=0) / squares.mean()
    gains = (squares + _DAMPING).rsqrt()
    gains /= (squares * gains**2).mean().sqrt()
    whitener: Tensor = (directions * gains) @ directions.T
    return whitener.float()
