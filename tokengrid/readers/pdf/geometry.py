"""Boxes as arrays `[boxes, 4]`, each row the lowest x and y and then the highest."""

from functools import lru_cache

import numpy as np
import pypdfium2 as pdfium

from tokengrid.arrays import Flags, Floats

# Takes PDF's y-up directions to the viewer's, for each value of the rotation flag.
_TURNS = {
    0: [[1.0, 0.0], [0.0, -1.0]],
    90: [[0.0, 1.0], [1.0, 0.0]],
    180: [[-1.0, 0.0], [0.0, 1.0]],
    270: [[0.0, -1.0], [-1.0, 0.0]],
}


def view_matrix(page: pdfium.PdfPage) -> Floats:
    """Takes PDF's coordinates to the viewer's. `[3, 2]`: the last row is the shift."""
    left, bottom, right, top = page.get_bbox()
    (a, b), (c, d) = _TURNS[page.get_rotation()]
    x, y, (width, height) = (left + right) / 2, (bottom + top) / 2, page.get_size()
    return np.array([[a, b], [c, d], [width / 2 - a * x - c * y, height / 2 - b * x - d * y]])


def upward(directions: Floats) -> Floats:
    """For directions of reading `[..., 2]` in the viewer's frame, the way that letters rise."""
    turned: Floats = directions[..., ::-1] * (1, -1)
    return turned


def transformed(boxes: Floats, matrix: Floats) -> Floats:
    """The boxes around boxes that a matrix `[3, 2]` has moved."""
    weights, shift = _box_transform(matrix.tobytes())
    moved: Floats = boxes @ weights + shift
    return moved


@lru_cache(maxsize=64)  # Most pages have one of a few views.
def _box_transform(matrix: bytes) -> tuple[Floats, Floats]:
    a, b, c, d, x, y = np.frombuffer(matrix).tolist()
    # Where a factor is negative, the low side of a box comes from its high side.
    same = [[max(a, 0), max(b, 0)], [max(c, 0), max(d, 0)]]
    swapped = [[min(a, 0), min(b, 0)], [min(c, 0), min(d, 0)]]
    weights = [own + other for own, other in zip(same + swapped, swapped + same, strict=True)]
    return np.array(weights, float), np.array([x, y, x, y])


def around(middles: Floats, sizes: Floats) -> Floats:
    """Boxes of these widths and heights about these points."""
    return np.concatenate([middles - sizes / 2, middles + sizes / 2], axis=1)


def sides(boxes: Floats) -> Floats:
    """Widths and heights."""
    return boxes[:, 2:] - boxes[:, :2]


def thickness(boxes: Floats) -> Floats:
    """The shorter side of each box."""
    return np.minimum(boxes[:, 2] - boxes[:, 0], boxes[:, 3] - boxes[:, 1])


def shared(boxes: Floats, others: Floats) -> Floats:
    """What each box shares with its partner. Where that is nothing, a side is negative."""
    low = np.maximum(boxes[..., :2], others[..., :2])
    return np.concatenate([low, np.minimum(boxes[..., 2:], others[..., 2:])], axis=-1)


def meeting(boxes: Floats, others: Floats) -> Flags:
    """`[boxes, others]`: whether the two overlap."""
    x0, y0, x1, y1 = boxes.T[:, :, None]
    left, top, right, bottom = np.ascontiguousarray(others.T)
    overlap: Flags = (x0 < right) & (x1 > left) & (y0 < bottom) & (y1 > top)
    return overlap


def within(boxes: Floats, others: Floats) -> Flags:
    """Whether each box lies inside its partner."""
    inside = (boxes[:, :2] >= others[..., :2]) & (boxes[:, 2:] <= others[..., 2:])
    both: Flags = inside[:, 0] & inside[:, 1]
    return both
