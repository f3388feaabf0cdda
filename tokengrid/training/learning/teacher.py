"""Holds a network to the answers of the one that it started from (Li and Hoiem 2016)."""

from collections.abc import Mapping

import torch
import torch.nn.functional as F
from torch import Tensor

from tokengrid.network.pytorch import Network
from tokengrid.training.learning.samples import HELD, Batch

_NEVER = -1e4  # a logit


class Teacher:
    """`sources` gives, for each class of the student that it holds, the same class of `network`.

    The higher the `temperature`, the more the second and third choices of a sure network count.
    """

    def __init__(
        self, network: Network, sources: Mapping[int, int], weight: float, temperature: float = 2.0
    ) -> None:
        self.network = network.eval().requires_grad_(False)
        self.weight = weight
        self._sources, self._temperature = sources, temperature

    def loss(self, tags: Tensor, heatmaps: Tensor | None, batch: Batch) -> Tensor:
        """How far a student's logits stray from the teacher's, where the labels say nothing."""
        own_tags, own_heatmaps = self.network.logits(
            batch.ids, batch.geometry, batch.grid, batch.image
        )
        held = self.network.site_tags(batch.tags, batch.grid) == HELD
        loss = tags.new_zeros(())
        for tile, classes in enumerate(batch.held_tags):
            if classes and held[tile].any():
                sources = [self._sources[one] for one in classes]
                taught = _logs(own_tags[tile, held[tile]].float() / self._temperature, sources)
                learnt = _logs(tags[tile, held[tile]] / self._temperature, list(classes))
                divergence = F.kl_div(learnt, taught, reduction="sum", log_target=True)
                loss = loss + self._temperature**2 * divergence / held[tile].numel()
        loss = loss / len(tags)
        if heatmaps is not None:
            target = own_heatmaps.float().sigmoid()
            errors, least = (
                F.binary_cross_entropy_with_logits(logits.float(), target, reduction="none")
                for logits in (heatmaps, own_heatmaps)
            )
            loss = loss + ((errors - least) * ~batch.rows_known[:, None]).mean()
        return self.weight * loss


def _logs(logits: Tensor, classes: list[int]) -> Tensor:
    """Log probabilities `[words, classes + 1]`. The last is that of all other classes together."""
    everything = logits.log_softmax(-1)
    others = everything.index_fill(-1, torch.tensor(classes, device=logits.device), _NEVER)
    return torch.cat([everything[:, classes], others.logsumexp(-1, keepdim=True)], -1)
