"""What every network of the family offers to the trainer and to the exporters."""

import torch
from torch import Tensor, nn

IGNORED = -100  # a tag that adds nothing to the loss


class Network(nn.Module):
    """Tags the words of padded tiles and marks their line items. Inputs are `chunks.graph_inputs`.

    After `.half()` the inputs and outputs keep their types, and geometry, pooling and the
    final softmax stay in FP32.
    """

    pieces: nn.Embedding  # frozen

    def logits(
        self, ids: Tensor, geometry: Tensor, grid: Tensor | None, image: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Tag logits `[tiles, sites, tags]` and the item head's, for a heatmap `[tiles, rows]`.

        A site is what the network classifies: here a word, in the papers' networks a cell.
        """
        raise NotImplementedError

    def site_tags(self, tags: Tensor, grid: Tensor | None) -> Tensor:
        """The target at each site, from the words' tags `[tiles, words]`."""
        return tags

    def forward(
        self, ids: Tensor, geometry: Tensor, grid: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Return `chunks.graph_outputs`."""
        tags, heatmaps = self.logits(ids, geometry, grid)
        return tags.float().softmax(-1), heatmaps.float().sigmoid()


def frozen_table(entries: int, width: int) -> nn.Embedding:
    """An embedding that is filled from a pretrained model or a checkpoint, and never trained."""
    table: nn.Embedding = nn.Embedding.from_pretrained(torch.zeros(entries, width))
    return table
