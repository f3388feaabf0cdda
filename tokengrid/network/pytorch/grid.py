"""What the papers' networks share: they classify the cells of a grid over the page."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from tokengrid.features.lexicon import CHARACTER_CLASSES
from tokengrid.features.tensors import Geometry as G
from tokengrid.network.architecture import Architecture
from tokengrid.network.pytorch.anchors import anchor_heatmaps
from tokengrid.network.pytorch.base import Network, frozen_table

BACKGROUND_LOGIT = 4.0


def expecting_nothing(head: nn.Conv2d, biases: Sequence[float]) -> nn.Conv2d:
    """Set the first biases. Most of a page is blank, and learning that takes hundreds of steps."""
    assert head.bias is not None
    with torch.no_grad():
        head.bias[: len(biases)] = torch.tensor(biases)
    return head


def normed(layer: nn.Conv2d | nn.ConvTranspose2d) -> nn.Sequential:
    """The layer, batch norm and ReLU."""
    return nn.Sequential(layer, nn.BatchNorm2d(layer.out_channels), nn.ReLU())


def convolution(
    inputs: int, outputs: int, *, stride: int = 1, dilation: int = 1, across: int = 3
) -> nn.Sequential:
    """Three cells high, and `normed`."""
    padding = (dilation, dilation * (across // 2))
    return normed(nn.Conv2d(inputs, outputs, (3, across), stride, padding, dilation, bias=False))


def ink(image: Tensor, dtype: torch.dtype) -> Tensor:
    """`[tiles, 3, height, width]`, in which white is 0, as a convolution's padding is."""
    return (1 - image.to(dtype) / 255).permute(0, 3, 1, 2)


def paint(slots: Tensor, grid: Tensor) -> Tensor:
    """`[tiles, rows, columns, width]`, from a vector for each slot `[tiles, slots, width]`."""
    slots = F.pad(slots, (0, 0, 1, 0))  # 0 is the empty cell
    starts = torch.arange(slots.shape[0], device=grid.device) * slots.shape[1]
    # Most cells are empty, and as padding they cost training nothing.
    rows = grid + starts[:, None, None] * grid.clamp(max=1)
    return F.embedding(rows, slots.flatten(0, 1), padding_idx=0)


class GridNetwork(Network):
    """Its sites are the grid's cells, row by row; in an ensemble, once for each member."""

    members = 1

    def __init__(self, architecture: Architecture, vocabulary: int) -> None:
        super().__init__()
        self.architecture = architecture
        self.pieces = frozen_table(vocabulary, architecture.embedding_width)

    def one_hot_characters(self, ids: Tensor) -> Tensor:
        """`[tiles, slots, CHARACTER_CLASSES]`, as flags."""
        slots = self.architecture.pieces_per_word
        classes = torch.arange(1, CHARACTER_CLASSES + 1, device=ids.device)
        return ids[..., slots : 2 * slots].flatten(1)[..., None] == classes

    def site_tags(self, tags: Tensor, grid: Tensor | None) -> Tensor:
        assert grid is not None
        by_slot = tags.repeat_interleave(self.architecture.pieces_per_word, dim=1)
        return F.pad(by_slot, (1, 0)).gather(1, grid.flatten(1).long()).repeat(1, self.members)

    def cells(self, logits: Tensor) -> Tensor:
        """Probabilities `[tiles, rows * columns, tags]`, the average of the members'."""
        probabilities = logits.float().softmax(-1)
        if self.members == 1:
            return probabilities
        return torch.unflatten(probabilities, 1, (self.members, -1)).mean(1)

    def pool(self, probabilities: Tensor, geometry: Tensor) -> Tensor:
        """Average over each word's rectangle, as one matrix product down and one across."""
        rows, columns = self.architecture.grid_rows, self.architecture.grid_columns
        down = _averager(geometry[..., G.TOP], geometry[..., G.BOTTOM], rows)
        across = _averager(geometry[..., G.LEFT], geometry[..., G.RIGHT], columns)
        bands = down @ probabilities.unflatten(1, (rows, columns)).flatten(2)
        return (across[:, :, None] @ torch.unflatten(bands, 2, (columns, -1))).squeeze(2)

    def heatmaps(self, items: Tensor) -> Tensor:
        """`[tiles, rows]`, whichever head gave `items`."""
        if self.architecture.item_head == "none":
            return items.float()
        if self.architecture.item_head == "heatmap":
            return items.float().sigmoid()
        return anchor_heatmaps(items.float())

    def forward(
        self, ids: Tensor, geometry: Tensor, grid: Tensor | None = None, image: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        tags, items = self.logits(ids, geometry, grid, image)
        return self.pool(self.cells(tags), geometry), self.heatmaps(items)


def _averager(start: Tensor, end: Tensor, cells: int) -> Tensor:
    """`[tiles, words, cells]`: equal weights on the cells from `start` up to `end`."""
    index = torch.arange(cells, device=start.device).float()
    inside = ((index >= start[..., None]) & (index < end[..., None])).float()
    return inside / (end - start).clamp(min=1)[..., None]
