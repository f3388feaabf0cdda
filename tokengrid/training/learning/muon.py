"""Muon (Jordan et al. 2024): momentum, made orthogonal before it is applied.

`torch.optim.Muon` always does this in bf16, which many CPUs emulate slowly.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

_QUINTIC = (3.4445, -4.7750, 2.0315)
_MOMENTUM = 0.9
_ADAM_RMS = 0.2  # updates are scaled to Adam's size, so that one learning rate serves both


def orthogonalised(matrix: Tensor, steps: int = 5) -> Tensor:
    """Bring all singular values near 1 by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T, steps).T
    a, b, c = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(steps):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix


class Muon(torch.optim.Optimizer):
    """For weight matrices only. A convolution's kernel is one, with a row for each channel."""

    def __init__(
        self, matrices: Iterable[Tensor], lr: float, weight_decay: float, bf16: bool = False
    ) -> None:
        self._dtype = torch.bfloat16 if bf16 else torch.float32
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        """Apply the gradients."""
        for group in self.param_groups:
            for matrix in group["params"]:
                momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
                momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
                ahead = matrix.grad.lerp(momentum, _MOMENTUM).to(self._dtype)
                update = orthogonalised(ahead.flatten(1))
                size = group["lr"] * _ADAM_RMS * max(update.shape) ** 0.5
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.sub_(update.reshape(matrix.shape), alpha=size)
