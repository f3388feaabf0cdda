"""Plate IQ's U-Nets (2019): on a grid of characters, on the page's image, or both averaged."""

from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from tokengrid.features.lexicon import CHARACTER_CLASSES
from tokengrid.network.architecture import Architecture
from tokengrid.network.pytorch.grid import (
    BACKGROUND_LOGIT,
    GridNetwork,
    convolution,
    expecting_nothing,
    ink,
    paint,
)


def _block(inputs: int, outputs: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(convolution(inputs, outputs, stride=stride), convolution(outputs, outputs))


class UNet(nn.Module):
    """Halves the size `levels` times, doubling the channels, and returns by the same steps."""

    def __init__(self, inputs: int, width: int, levels: int, outputs: int) -> None:
        super().__init__()
        steps = list(pairwise(width << level for level in range(levels + 1)))
        self.first = _block(inputs, width)
        self.down = nn.ModuleList(_block(narrow, wide) for narrow, wide in steps)
        steps.reverse()
        self.widen = nn.ModuleList(nn.ConvTranspose2d(wide, narrow, 2, 2) for narrow, wide in steps)
        self.up = nn.ModuleList(_block(wide, narrow) for narrow, wide in steps)
        self.head = expecting_nothing(nn.Conv2d(width, outputs, 1), [BACKGROUND_LOGIT])

    def forward(self, features: Tensor) -> Tensor:
        features, skipped = self.first(features), []
        for block in self.down:
            skipped.append(features)
            features = block(F.max_pool2d(features, 2))
        for widen, block in zip(self.widen, self.up, strict=True):
            features = block(torch.cat([widen(features), skipped.pop()], dim=1))
        logits: Tensor = self.head(features)
        return logits


class PlateIqNetwork(GridNetwork):
    """One U-Net for each input. They share no weight, and neither marks line items."""

    def __init__(self, architecture: Architecture, vocabulary: int, tags: int) -> None:
        super().__init__(architecture, vocabulary)
        width, levels = architecture.width, architecture.layers
        self.members = architecture.reads_characters + bool(architecture.image_scale)
        if architecture.reads_characters:
            embedding = torch.randn(CHARACTER_CLASSES, architecture.embedding_width)
            self.characters = nn.Parameter(embedding)
            self.on_characters = UNet(architecture.embedding_width, width, levels, tags)
        if architecture.image_scale:
            # Further blocks bring the image down to the grid, so that both masks have one size.
            halvings = architecture.image_scale.bit_length() - 1
            stem = [_block(width if level else 3, width, stride=2) for level in range(halvings)]
            self.on_image = nn.Sequential(*stem, UNet(width, width, levels, tags))

    def logits(
        self, ids: Tensor, geometry: Tensor, grid: Tensor | None, image: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        assert grid is not None
        masks = []
        if self.architecture.reads_characters:
            slots = self.one_hot_characters(ids).to(self.characters.dtype) @ self.characters
            masks.append(self.on_characters(paint(slots, grid).permute(0, 3, 1, 2)))
        if image is not None:
            masks.append(self.on_image(ink(image, next(self.on_image.parameters()).dtype)))
        sites = torch.cat([mask.flatten(2).transpose(1, 2) for mask in masks], dim=1)
        return sites, torch.zeros_like(grid[..., 0])
