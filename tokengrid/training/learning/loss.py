"""The paper's loss: weighted cross-entropy + Dice + 3 x the loss of the line-item head."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import torch
import torch.nn.functional as F
from torch import Tensor

from tokengrid.network.pytorch import Network
from tokengrid.network.pytorch.anchors import anchor_loss
from tokengrid.training.learning.samples import Batch
from tokengrid.training.learning.teacher import Teacher

ITEM_WEIGHT = 3.0

_BACKGROUND = 0
_NEVER = -1e4  # a logit


@dataclass(frozen=True)
class Objective:
    """The terms of the loss. The defaults are the paper's."""

    dice: bool = True
    heatmap: Literal["bce", "mse"] = "bce"
    smoothing_exponent: float = 0.15  # 0 weighs all classes alike


def class_weights(counts: Tensor, exponent: float) -> Tensor:
    """Equation 3: (commonest count / count) ** exponent."""
    return (counts.max().clamp(min=1) / counts.clamp(min=1)) ** exponent


def dice_loss(probabilities: Tensor, targets: Tensor) -> Tensor:
    """One plus equation 4, averaged over the classes among `targets`; the others' term is flat."""
    classes = probabilities.shape[1]
    counts = targets.bincount(minlength=classes)
    right = probabilities.gather(1, targets[:, None])[:, 0]
    shared = right.new_zeros(classes).index_add(0, targets, right)
    scores = 2 * shared / (probabilities.sum(0) + counts + 1e-6)
    return (1 - scores)[counts > 0].mean()


def total_loss(
    network: Network,
    batch: Batch,
    weights: Tensor,
    item_head: str,
    objective: Objective,
    teacher: Teacher | None = None,
) -> Tensor:
    """Equation 2. Words and rows whose labels are unknown add nothing, but for a `teacher`."""
    logits, items = network.logits(batch.ids, batch.geometry, batch.grid, batch.image)
    targets = network.site_tags(batch.tags, batch.grid)
    known = targets >= 0
    held, labelled_share = logits.new_zeros((), dtype=torch.float32), 1.0
    if teacher:
        held = teacher.loss(logits.float(), items if item_head == "heatmap" else None, batch)
        labelled_share = known.any(1).float().mean().item()
    logits = _widen_background(logits.float(), targets, batch.unmarked_tags)
    logits, targets = logits.flatten(0, 1), targets.flatten()
    if not known.all():
        logits, targets = logits[known.flatten()], targets[known.flatten()]
    if item_head == "none":
        loss = logits.sum() * 0  # part of the graph even if no tag is known
    elif item_head == "heatmap":
        loss = ITEM_WEIGHT * _heatmap_loss(items.float(), batch, objective)
    else:
        loss = ITEM_WEIGHT * anchor_loss(items.float(), batch.rows)
    if len(targets):
        # Across a dozen classes a CPU's softmax is not vectorised, and across the sites it is.
        logs = logits.T.contiguous().log_softmax(0)
        loss = loss + labelled_share * F.nll_loss(logs[None], targets[None], weights)
        if objective.dice:
            loss = loss + labelled_share * dice_loss(logs.exp().T, targets)
    return loss + held


def _widen_background(
    logits: Tensor, targets: Tensor, unmarked_tags: Sequence[tuple[int, ...]]
) -> Tensor:
    """Where labels lack some classes, count those classes' probability as their background's."""
    if not any(unmarked_tags):
        return logits
    merged = torch.zeros(len(logits), 1, logits.shape[2], dtype=torch.bool, device=logits.device)
    for tile, tags in enumerate(unmarked_tags):
        merged[tile, 0, [_BACKGROUND, *tags]] = True
    background = logits.masked_fill(~merged, _NEVER).logsumexp(-1, keepdim=True)
    widened = torch.cat([background, logits.masked_fill(merged, _NEVER)[..., 1:]], -1)
    return torch.where(targets[..., None] == _BACKGROUND, widened, logits)


def _heatmap_loss(logits: Tensor, batch: Batch, objective: Objective) -> Tensor:
    if objective.heatmap == "mse":
        errors = (logits.sigmoid() - batch.heatmaps).square()
    else:
        errors = F.binary_cross_entropy_with_logits(logits, batch.heatmaps, reduction="none")
    return (errors * batch.rows_known[:, None]).mean()
