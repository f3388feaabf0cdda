"""The peers that Tokengrid is timed against. Their weights are random, as speed needs no other."""

from collections.abc import Callable, Iterable, Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers import LayoutLMConfig, LayoutLMForTokenClassification

from tokengrid.document import Page
from tokengrid.network.architecture import Architecture
from tokengrid.network.pytorch.half import fold_batch_norms
from tokengrid.network.pytorch.paper import PaperNetwork

WINDOW = 512

_CLS, _SEP = 101, 102
_SCALE = 1000  # LayoutLM's boxes are thousandths of the page


class LayoutLm(nn.Module):
    """LayoutLM token classification. The library's default config is that of LayoutLM-base."""

    def __init__(self, tags: int, layers: int = 12) -> None:
        super().__init__()
        config = LayoutLMConfig(num_hidden_layers=layers)
        config.num_labels = tags
        self.model = LayoutLMForTokenClassification(config)
        self.eval()

    def forward(self, ids: Tensor, boxes: Tensor, mask: Tensor) -> tuple[Tensor]:
        """Probabilities `[windows, WINDOW, tags]`, from what `layoutlm_windows` gives."""
        logits = self.model(input_ids=ids, bbox=boxes, attention_mask=mask).logits
        return (logits.float().softmax(-1),)


def layoutlm_windows(pages: Iterable[Page], spell: Callable[[str], Sequence[int]]) -> list[Tensor]:
    """The ids, boxes and mask of as few windows as cover each page, with no overlap.

    `spell` gives a word's wordpieces.
    """
    vocabulary = LayoutLMConfig().vocab_size
    windows = []
    for page in pages:
        size = (page.width, page.height) * 2
        tokens = [
            [piece % vocabulary, *map(_thousandths, word.box, size), 1]
            for word in page.words
            for piece in spell(word.text)
        ]
        for start in range(0, len(tokens), WINDOW - 2):
            rows = [
                [_CLS, *[0] * 4, 1],
                *tokens[start : start + WINDOW - 2],
                [_SEP, *[_SCALE] * 4, 1],
            ]
            windows.append(F.pad(torch.tensor(rows), (0, 0, 0, WINDOW - len(rows))))
    table = torch.stack(windows)
    return [part.contiguous() for part in (table[..., 0], table[..., 1:5], table[..., 5])]


def _thousandths(coordinate: float, extent: float) -> int:
    return min(max(round(_SCALE * coordinate / extent), 0), _SCALE)


def random_paper(architecture: Architecture, vocabulary: int, tags: int) -> PaperNetwork:
    """Its activations keep their size from layer to layer: a GPU multiplies zeros faster."""
    network = PaperNetwork(architecture, vocabulary, tags)
    nn.init.normal_(network.pieces.weight[1:])
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d):
            nn.init.kaiming_normal_(layer.weight)
    return network.eval()


class DensePaper(nn.Module):
    """The network as the paper runs it: a grid of embeddings in, a map of every pixel out."""

    def __init__(self, network: PaperNetwork) -> None:
        super().__init__()
        self.network = fold_batch_norms(network)
        self.eval()

    def forward(self, tokengrid: Tensor) -> tuple[Tensor, Tensor]:
        """Probabilities `[tiles, tags, rows, columns]` and heatmaps, from what `paint` gives."""
        pixels, heatmaps = self.network.after_first(self.network.first(tokengrid))
        return pixels.softmax(1), heatmaps.sigmoid()

    def paint(self, ids: Tensor, grid: Tensor) -> Tensor:
        """A chunk's tokengrid `[tiles, embedding width, rows, columns]`, channels last."""
        slots = F.pad(ids[..., : self.network.architecture.pieces_per_word].flatten(1), (1, 0))
        pieces = slots.gather(1, grid.flatten(1).long()).view_as(grid)
        tokengrid: Tensor = self.network.pieces(pieces)
        return tokengrid.permute(0, 3, 1, 2)
