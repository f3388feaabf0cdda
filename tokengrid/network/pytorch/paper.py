"""The network of Yeghiazaryan et al. (2022), with the layers of Chargrid (Katti et al. 2018)."""

from collections.abc import Sequence
from itertools import product

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from tokengrid.features.lexicon import CHARACTER_CLASSES
from tokengrid.network.architecture import Architecture
from tokengrid.network.pytorch.anchors import HEIGHTS
from tokengrid.network.pytorch.grid import (
    BACKGROUND_LOGIT,
    GridNetwork,
    convolution,
    expecting_nothing,
    ink,
    normed,
    paint,
)

# One for each channel of the head: a low score, and for anchors their offsets.
_ITEM_BIASES = {
    "heatmap": [-3.0],
    "anchors-1d": [-4.0, 0.0, 0.0] * len(HEIGHTS),
    "anchors-2d": [-6.0, 0.0, 0.0, 0.0, 0.0] * len(HEIGHTS),
}


def _encoder_block(first: nn.Module, width: int, dilation: int, dropout: float) -> nn.Sequential:
    rest = (convolution(width, width, dilation=dilation) for _ in range(2))
    return nn.Sequential(first, *rest, nn.Dropout2d(dropout))


class Decoder(nn.Module):
    """D1 to D3 and the head. With `across=1` it works on features one column wide."""

    def __init__(self, width: int, outputs: int, across: int, dropout: float) -> None:
        super().__init__()
        step = across // 2
        self.blocks = nn.ModuleList()
        for wide in (8 * width, 4 * width, 2 * width):
            narrow = wide // 2
            widen = nn.ConvTranspose2d(
                wide, narrow, (3, across), (2, 1 + step), (1, step), (1, step), bias=False
            )
            self.blocks.append(
                nn.Sequential(
                    normed(nn.Conv2d(wide + narrow, wide, 1, bias=False)),
                    normed(widen),
                    convolution(narrow, narrow, across=across),
                    convolution(narrow, narrow, across=across),
                    nn.Dropout2d(dropout if narrow > width else 0),
                )
            )
        self.head = nn.Conv2d(width, outputs, (3, across), padding=(1, step))

    def forward(self, deepest: Tensor, laterals: Sequence[Tensor]) -> Tensor:
        for block, lateral in zip(self.blocks, laterals, strict=True):
            deepest = block(torch.cat([deepest, lateral], dim=1))
        logits: Tensor = self.head(deepest)
        return logits


class PaperNetwork(GridNetwork):
    """The encoder, the segmentation decoder and the line-item decoder."""

    def __init__(self, architecture: Architecture, vocabulary: int, tags: int) -> None:
        super().__init__(architecture, vocabulary)
        width, head, dropout = architecture.width, architecture.item_head, architecture.dropout
        channels = architecture.reads_pieces * architecture.embedding_width
        channels += architecture.reads_characters * CHARACTER_CLASSES
        self.first = nn.Conv2d(channels, width, 3, 2, 1, bias=False)
        if architecture.image_scale:
            self.first_on_image = nn.Conv2d(3, width, 3, 2, 1, bias=False)
        firsts = [
            (nn.Sequential(nn.BatchNorm2d(width), nn.ReLU()), width, 1),
            (convolution(width, 2 * width, stride=2), 2 * width, 1),
            (convolution(2 * width, 4 * width, stride=2), 4 * width, 2),
            (convolution(4 * width, 8 * width, dilation=4), 8 * width, 4),
            (convolution(8 * width, 8 * width, dilation=8), 8 * width, 8),
        ]
        self.encoder = nn.ModuleList(_encoder_block(*first, dropout) for first in firsts)
        self.segmentation = Decoder(width, tags, 3, dropout)
        expecting_nothing(self.segmentation.head, [BACKGROUND_LOGIT])
        biases = _ITEM_BIASES[head]
        self.heatmap = Decoder(width, len(biases), 3 if head == "anchors-2d" else 1, dropout)
        expecting_nothing(self.heatmap.head, biases)

    def first_convolution(self, ids: Tensor, grid: Tensor) -> Tensor:
        """`self.first` on the tokengrid, the chargrid or both, without building them.

        The convolution is linear, so each tap is applied to the tile's pieces once, and the
        products are gathered to the cells that hold those pieces.
        """
        architecture, vectors = self.architecture, []
        if architecture.reads_pieces:
            vectors.append(self.pieces(ids[..., : architecture.pieces_per_word].flatten(1)))
        if architecture.reads_characters:
            vectors.append(self.one_hot_characters(ids))
        slots = torch.cat([part.to(self.first.weight.dtype) for part in vectors], dim=-1)
        cells = F.pad(grid, (1, 0, 1, 0))
        rows, columns = architecture.grid_rows, architecture.grid_columns
        products = slots @ self.first.weight.permute(1, 2, 3, 0).flatten(1)
        by_tap = products.unflatten(2, (9, -1)).unbind(2)
        taps = [
            paint(tap, cells[:, dy : dy + rows - 1 : 2, dx : dx + columns - 1 : 2])
            for tap, (dy, dx) in zip(by_tap, product(range(3), repeat=2), strict=True)
        ]
        return sum(taps[1:], taps[0]).permute(0, 3, 1, 2)

    def after_first(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Cell logits `[tiles, tags, rows, columns]`, and the item head's."""
        levels = []
        for block in self.encoder:
            features = block(features)
            levels.append(features)
        used = [levels[4], levels[2], levels[1], levels[0]]
        cells, head = self.segmentation(used[0], used[1:]), self.architecture.item_head
        if head != "anchors-2d":
            used = [level.float().mean(3, keepdim=True).to(level.dtype) for level in used]
        items = self.heatmap(used[0], used[1:])
        if head == "heatmap":
            return cells, items.flatten(1)
        return cells, items.unflatten(1, (len(HEIGHTS), -1))

    def logits(
        self, ids: Tensor, geometry: Tensor, grid: Tensor | None, image: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        assert grid is not None
        features = self.first_convolution(ids, grid)
        if image is not None:  # the same as three more channels of the grid
            features = features + self.first_on_image(ink(image, features.dtype))
        cells, items = self.after_first(features)
        return cells.flatten(2).transpose(1, 2), items
