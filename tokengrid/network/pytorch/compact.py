"""The compact network: attention over a tile's words, then a thin grid for the item heatmap."""

from itertools import cycle

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from tokengrid.features.lexicon import PADDING, TRAIT_BUCKETS
from tokengrid.features.tensors import Geometry as G
from tokengrid.network.architecture import CELLS_PER_LINE, Architecture
from tokengrid.network.pytorch.base import Network, frozen_table

_TRAIT_WIDTH = 64
_GRID_WIDTH = 48
_MASKED = -1e4  # finite in FP16

# How far apart two words may be in a column of `Geometry` and still count as alike in it.
_TOLERANCES = {
    G.MIDDLE: 0.8,
    G.PHRASE_LEFT: 1.0,
    G.PHRASE_RIGHT: 1.0,
    G.PHRASE: 1.0,
    G.IDENTITY: 1.0,
    G.ORDER: 4.0,
}
_PAIR_FEATURES = (
    *("row", "left_edge", "right_edge", "phrase", "same_text", "near"),
    *("column", "after", "row_after", "column_after", "near_after", "log_dy", "log_dx"),
)
# Attention starts out along rows, up columns, among neighbours and over the whole tile.
_FIRST_BIASES = (
    {"row": 5.0, "row_after": -1.0, "log_dx": -0.3},
    {"column": 4.0, "column_after": -1.0, "phrase": -3.0, "log_dy": -1.0},
    {"phrase": 3.0, "near": 2.0, "log_dy": -1.5, "log_dx": -1.0},
    {"same_text": 1.0, "left_edge": 1.0, "log_dy": -1.0, "log_dx": -0.5},
)
_BIAS_GAIN = 4.0  # lets the few bias weights move faster than the optimiser's step


def pair_features(geometry: Tensor, padding: Tensor) -> Tensor:
    """`[tiles, features + 1, words, words]`: how word j lies to word i, and if j is padding."""
    # Column by column: a tensor of tolerances would be an upload, which a CUDA graph cannot hold.
    compared = torch.stack([geometry[..., c] / within for c, within in _TOLERANCES.items()], dim=1)
    distances = (compared[:, :, None, :] - compared[:, :, :, None]).abs()
    alike = (1 - distances).relu()
    row, near = alike[:, :1], alike[:, 5:]

    left, right, order = compared[:, 1:2], compared[:, 2:3], compared[:, 5:]
    reach = right[:, :, None, :] - left[:, :, :, None]
    overlap = torch.minimum(reach, right[:, :, :, None] - left[:, :, None, :])
    column = overlap.clamp(0, 1)
    after = (order[:, :, None, :] - order[:, :, :, None]).mul(4).clamp(-1, 1)
    log_dy = (distances[:, :1] + 1).log()
    log_dx = (1 - overlap).clamp(min=1).log()
    is_padding = padding[:, None, None, :].expand_as(after)
    directed = [row * after, column * after, near * after]
    return torch.cat([alike, column, after, *directed, log_dy, log_dx, is_padding], dim=1)


class Attention(nn.Module):
    """Mixes values `[tiles, words, width]`, under a bias `[tiles, heads, words, words]`."""

    def __init__(self, heads: int) -> None:
        super().__init__()
        self.heads = heads

    def forward(self, query: Tensor, key: Tensor, value: Tensor, bias: Tensor) -> Tensor:
        query, key, value = (one.unflatten(2, (self.heads, -1)) for one in (query, key, value))
        query = query * query.shape[-1] ** -0.5
        weights = (query.transpose(1, 2) @ key.permute(0, 2, 3, 1) + bias).softmax(-1)
        return torch.matmul(weights, value.transpose(1, 2)).transpose(1, 2).flatten(2)


class Block(nn.Module):
    """A pre-norm transformer layer whose attention takes a bias."""

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.attend = Attention(heads)
        self.attention_norm = nn.LayerNorm(width)
        self.query, self.key, self.value, self.merge = (nn.Linear(width, width) for _ in range(4))
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(self, words: Tensor, bias: Tensor) -> Tensor:
        """`words` is `[tiles * words, width]`, for which a product and its bias are one step."""
        normed = self.attention_norm(words)
        query, key, value = (
            project(normed).view(bias.shape[0], bias.shape[2], -1)
            for project in (self.query, self.key, self.value)
        )
        words = words + self.merge(self.attend(query, key, value, bias).flatten(0, 1))
        fed: Tensor = self.dropout(self.feed_forward(words))
        return torch.add(words, fed)


class HeatmapDecoder(nn.Module):
    """Paints words on their lines, convolves down the tile, and gives each line its cells."""

    def __init__(self, width: int, grid_rows: int) -> None:
        super().__init__()
        self.grid_rows = grid_rows
        self.paint = nn.Linear(width, _GRID_WIDTH)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(_GRID_WIDTH, _GRID_WIDTH, 3, padding=reach, dilation=reach)
            for reach in (1, 2, 4, 1)
        )
        self.head = nn.Conv1d(_GRID_WIDTH, CELLS_PER_LINE, 3, padding=1)

    def forward(self, words: Tensor, tops: Tensor, padding: Tensor) -> Tensor:
        line_tops = torch.arange(0, self.grid_rows, CELLS_PER_LINE, device=tops.device).float()
        on_line = (1 - (tops[..., None] - line_tops).abs() - padding[..., None]).relu()
        painted = self.paint(words).relu().float().transpose(1, 2) @ on_line
        lines = (painted / (on_line.sum(1, keepdim=True) + 1).sqrt()).to(words.dtype)
        for convolution in self.convolutions:
            lines = lines + convolution(lines).relu()
        cells: Tensor = self.head(lines)
        return cells.transpose(1, 2).flatten(1)


class CompactNetwork(Network):
    """A word is its frozen wordpieces, its learned traits and its geometry."""

    def __init__(self, architecture: Architecture, vocabulary: int, tags: int) -> None:
        super().__init__()
        width, heads = architecture.width, architecture.heads
        self.heads = heads
        self.pieces_per_word = architecture.pieces_per_word
        self.pieces = frozen_table(vocabulary, architecture.embedding_width)
        self.traits = nn.Embedding(TRAIT_BUCKETS, _TRAIT_WIDTH, padding_idx=PADDING)
        with torch.no_grad():
            self.traits.weight *= 0.05
        self.dropout = nn.Dropout(architecture.dropout)
        self.text = nn.Linear(architecture.embedding_width + _TRAIT_WIDTH, width)
        self.place = nn.Linear(len(G) - G.X0, width)
        self.blocks = nn.ModuleList(
            Block(width, heads, architecture.dropout) for _ in range(architecture.layers)
        )
        biases = 1 if architecture.shared_bias else architecture.layers
        first_biases = [
            [_FIRST_BIASES[head % len(_FIRST_BIASES)].get(name, 0.0) for name in _PAIR_FEATURES]
            for head in range(biases * heads)
        ]
        self.pair_weights = nn.Parameter(torch.tensor(first_biases) / _BIAS_GAIN)
        self.norm = nn.LayerNorm(width)
        self.segmentation = nn.Linear(width, tags)
        self.heatmap = HeatmapDecoder(width, architecture.grid_rows)

    def logits(
        self, ids: Tensor, geometry: Tensor, grid: Tensor | None, image: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        dtype = self.pair_weights.dtype
        pieces = _sum_rows(self.pieces, ids[..., : self.pieces_per_word])
        traits = _sum_rows(self.traits, ids[..., self.pieces_per_word :])
        words = self.text(self.dropout(torch.cat([pieces, traits], dim=-1).to(dtype)))
        words = words + self.place(geometry[..., G.X0 :].to(dtype))

        padding = (ids[..., 0] == PADDING).float()
        pairs = pair_features(geometry, padding).to(dtype)
        weights = F.pad(self.pair_weights * _BIAS_GAIN, (0, 1), value=_MASKED)
        # One product for all layers, as reading the pairs costs more than multiplying them.
        # With a leading axis, autograd multiplies tile by tile and does not copy the pairs.
        biases = (weights[None] @ pairs.flatten(2)).unflatten(2, pairs.shape[2:])
        words = words.flatten(0, 1)
        for block, bias in zip(self.blocks, cycle(biases.split(self.heads, dim=1))):
            words = block(words, bias)
        words = self.norm(words).unflatten(0, padding.shape)
        return self.segmentation(words), self.heatmap(words, geometry[..., G.TOP], padding)


def _sum_rows(table: nn.Embedding, ids: Tensor) -> Tensor:
    if table.training:  # the same sum, without the rows in memory; ONNX has no such operator
        bags = F.embedding_bag(ids.flatten(0, 1), table.weight, mode="sum", padding_idx=PADDING)
        return bags.view(*ids.shape[:2], -1)
    rows: Tensor = table(ids)
    return rows.float().sum(2)
