"""Line items by anchors, as in Faster R-CNN: boxes (Chargrid) or only their heights (Tokengrid).

A head's output is `[tiles, anchors, 1 + offsets, rows, columns]`: a score, the offsets of middle
and height, and in two dimensions those of centre and width. In one dimension there is one column.
"""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

HEIGHTS = (4 / 336, 9 / 336, 20 / 336)  # of the page: items of about one, two and five lines

_WIDTH = 0.8  # of the page
_POSITIVE_IOU, _NEGATIVE_IOU = 0.7, 0.3
_NEARLY = 0.9
_SCORE_WEIGHT = 0.1
_LEAST_SCORE = 0.3
_DUPLICATE_IOU = 0.3


def _iou(first: Tensor, second: Tensor) -> Tensor:
    """Of boxes `[..., dimensions, (start, end)]`."""
    start = torch.maximum(first[..., 0], second[..., 0])
    shared = (torch.minimum(first[..., 1], second[..., 1]) - start).relu().prod(-1)
    areas = (first[..., 1] - first[..., 0]).prod(-1) + (second[..., 1] - second[..., 0]).prod(-1)
    return shared / (areas - shared).clamp(min=1e-6)


def _ends(middles: Tensor, sizes: Tensor) -> Tensor:
    return torch.stack([middles - sizes / 2, middles + sizes / 2], dim=-1)


def _anchors(outputs: Tensor) -> tuple[Tensor, Tensor]:
    """Middles and sizes in cells, each `[anchors * rows * columns, dimensions]`."""
    _, _, channels, rows, columns = outputs.shape
    down, across = (torch.arange(n, device=outputs.device) + 0.5 for n in (rows, columns))
    heights = down.new_tensor(HEIGHTS) * rows
    height, middle, centre = torch.meshgrid(heights, down, across, indexing="ij")
    middles = torch.stack([middle, centre], dim=-1)
    sizes = torch.stack([height, torch.full_like(height, _WIDTH * columns)], dim=-1)
    return middles.flatten(0, 2)[:, : channels // 2], sizes.flatten(0, 2)[:, : channels // 2]


def anchor_loss(outputs: Tensor, boxes: Sequence[Sequence[Sequence[float]] | None]) -> Tensor:
    """Cross-entropy of the scores, plus the Huber loss of the offsets of anchors on an item.

    `boxes` has each tile's `[items, (top, bottom, left, right)]`, or None if they are unknown.
    """
    middles, sizes = _anchors(outputs)
    anchors = _ends(middles, sizes)
    loss = outputs.sum() * 0  # part of the graph even if no tile's items are known
    for output, known in zip(outputs.movedim(2, -1).flatten(1, 3), boxes, strict=True):
        if known is None:
            continue
        items = outputs.new_tensor(known).view(-1, 2, 2)[:, : middles.shape[1]]
        overlaps = _iou(anchors[:, None], items)
        best, nearest = F.pad(overlaps, (0, 1)).max(1)
        # An item that fits no anchor well is still taught to those that fit it about best.
        fits_best = (overlaps >= _NEARLY * overlaps.amax(0)).any(1)
        positive, negative = (
            fits_best | (best >= _POSITIVE_IOU),
            ~fits_best & (best < _NEGATIVE_IOU),
        )
        scores = F.binary_cross_entropy_with_logits(
            output[:, 0], positive.float(), (positive | negative).float(), reduction="sum"
        )
        # Over all the anchors of a page, the few positive ones would count for next to nothing.
        loss = loss + _SCORE_WEIGHT * scores / positive.sum().clamp(min=outputs.shape[-1])
        if len(items):
            # An anchor that is neither may come to score highest, so it learns its offsets too.
            near = ~negative
            starts, ends = items[nearest[near]].unbind(-1)
            shifts = ((starts + ends) / 2 - middles[near]) / sizes[near]
            stretches = ((ends - starts) / sizes[near]).log()
            offsets = torch.stack([shifts, stretches], dim=-1).flatten(1)
            loss = loss + F.huber_loss(output[near, 1:], offsets)
    return loss / len(boxes)


def anchor_heatmaps(outputs: Tensor) -> Tensor:
    """Draw each detected item as a peak on a heatmap `[tiles, rows]`, which the decoder reads.

    Items lie one above another, so each row's best anchor is its only candidate. A candidate
    that overlaps a better one is dropped, all at once, which keeps every shape fixed.
    """
    rows, columns = outputs.shape[3:]
    scores, best = outputs[:, :, 0].transpose(1, 2).flatten(2).max(2, keepdim=True)
    shifts, stretches = (
        outputs[:, :, k].transpose(1, 2).flatten(2).gather(2, best) for k in (1, 2)
    )
    heights = sum((best // columns == k) * (share * rows) for k, share in enumerate(HEIGHTS))
    cells = torch.arange(rows, device=outputs.device) + 0.5
    middles = cells[:, None] + shifts * heights
    items = _ends(middles, heights * stretches.clamp(-4, 4).exp()).round()  # [tiles, rows, 1, 2]

    overlaps = _iou(items[:, :, None], items[:, None])
    rivals = (scores.transpose(1, 2) > scores) * overlaps
    kept = (scores.sigmoid() >= _LEAST_SCORE) & (rivals.amax(2, keepdim=True) < _DUPLICATE_IOU)
    tops, bottoms = items.unbind(-1)
    depths = torch.minimum(cells - tops, bottoms - cells) / (bottoms - tops).clamp(min=1)
    return ((kept & (depths > 0)) * (0.1 + 1.8 * depths)).amax(1)
