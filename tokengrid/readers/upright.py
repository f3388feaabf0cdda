"""Words at any angle, from a text layer or from OCR, become an upright page."""

import math
from dataclasses import dataclass
from itertools import compress

import numpy as np
from msgspec.structs import replace

from tokengrid.arrays import Floats, Ints
from tokengrid.boxes import Box
from tokengrid.document import Page, Word
from tokengrid.limits import MAX_PAGE_WORDS
from tokengrid.readers.frame import Frame
from tokengrid.readers.limits import require_at_most
from tokengrid.readers.strips import Strip

QUARTER_TURN = math.pi / 2
# A word's box is one em high, whatever its font and letters, with this much below the baseline.
DESCENT = 0.2
# Text further than this from every side of the page is a watermark or a stamp.
_MAX_TILT = math.radians(8)
_LINE_PITCH = 1.3


@dataclass(frozen=True)
class PlacedWords:
    """Words as turned rectangles on the original page, origin top left."""

    texts: list[str]
    centres: Floats  # [words, 2]
    sizes: Floats  # [words, 2]: along and across the text
    angles: Floats  # [words]: direction of reading, radians clockwise
    review_reasons: tuple[str, ...] = ()
    draft: tuple[Strip, ...] = ()

    def take(self, indices: Ints) -> "PlacedWords":
        """The words at these places."""
        texts = [self.texts[index] for index in indices.tolist()]
        return PlacedWords(texts, self.centres[indices], self.sizes[indices], self.angles[indices])


NO_WORDS = PlacedWords([], np.empty((0, 2)), np.empty((0, 2)), np.empty(0))


def stand_upright(words: PlacedWords, width: float, height: float) -> tuple[Page, Frame]:
    """Turn a page so that most of its text is level.

    Diagonal text is dropped. Sideways text would cut through every row beside it, so it is set
    again as level lines below the page, where it reads like the footer that it usually is.
    """
    require_at_most(MAX_PAGE_WORDS, len(words.texts), "words on one page")
    width, height = round(width, 2), round(height, 2)
    frame = Frame(width, height, review_reasons=words.review_reasons, draft=words.draft)
    if not words.texts:
        return Page(width, height), frame
    if not words.angles.any():  # as on nearly every page with a text layer
        boxes = _boxes(_upright_centres(words, frame), words.sizes)
        return Page(*frame.upright_size, list(map(Word, words.texts, boxes))), frame
    angle = dominant_angle(words.angles, np.fromiter(map(len, words.texts), float))
    frame = replace(frame, angle=angle)
    centres = _upright_centres(words, frame)
    quarters = np.rint((words.angles - angle) / QUARTER_TURN).astype(int)
    square = np.abs(words.angles - angle - quarters * QUARTER_TURN) < _MAX_TILT
    quarters %= 4
    boxes = _boxes(centres, np.where(quarters[:, None] % 2, words.sizes[:, ::-1], words.sizes))
    is_level = square & (quarters == 0)
    placed = list(compress(map(Word, words.texts, boxes), is_level.tolist()))

    page_width, foot = frame.upright_size
    moved: list[tuple[Box, Box]] = []
    for quarter in sorted(set(quarters[square & ~is_level].tolist())):
        chosen = np.flatnonzero(square & (quarters == quarter))
        level = turn_back(centres[chosen], quarter * QUARTER_TURN)
        lines = _set_lines(level, words.sizes[chosen], page_width, foot)
        placed += [Word(words.texts[i], box) for i, box in zip(chosen, lines, strict=True)]
        moved += [(box, boxes[i]) for i, box in zip(chosen, lines, strict=True)]
        foot = max(box[3] for box in lines)
    return Page(page_width, foot, placed), replace(frame, moved=tuple(moved))


def level_words(words: PlacedWords, frame: Frame) -> list[Word]:
    """Further words for a page that stands upright already. Those at other angles are dropped."""
    boxes = _boxes(_upright_centres(words, frame), words.sizes)
    is_level = np.cos(words.angles - frame.angle) > math.cos(_MAX_TILT)
    return list(compress(map(Word, words.texts, boxes), is_level.tolist()))


def _upright_centres(words: PlacedWords, frame: Frame) -> Floats:
    centres = turn_back(words.centres - (frame.width / 2, frame.height / 2), frame.angle)
    centres += np.array(frame.upright_size) / 2
    return centres


def dominant_angle(angles: Floats, weights: Floats) -> float:
    """The weighted median of the angles in the fullest neighbourhood, within half a turn of 0."""
    if (angles == angles[0]).all():
        return math.remainder(angles[0], math.tau)
    degrees = np.rint(np.degrees(angles)).astype(int) % 360
    votes = np.bincount(degrees, weights, minlength=360)
    wrapped = np.concatenate([votes[-2:], votes, votes[:2]])
    mode = math.radians(np.convolve(wrapped, [1, 2, 3, 2, 1], "valid").argmax())
    offsets = (angles - mode + math.pi) % math.tau - math.pi
    near = np.flatnonzero(np.abs(offsets) < _MAX_TILT)
    near = near[np.argsort(offsets[near])]
    total = np.cumsum(weights[near])
    median = angles[near[np.searchsorted(total, total[-1] / 2)]]
    return math.remainder(median, math.tau)


def _set_lines(centres: Floats, sizes: Floats, page_width: float, top: float) -> list[Box]:
    """Stack level words below `top`, line under line, shrunk where they are wider than the page."""
    left = (centres[:, 0] - sizes[:, 0] / 2).min()
    span = (centres[:, 0] + sizes[:, 0] / 2).max() - left
    scale = min(1.0, 0.9 * page_width / max(span, 1.0))
    order = np.argsort(centres[:, 1])
    steps = np.diff(centres[order, 1], prepend=-np.inf)
    tallest = sizes[:, 1].max()
    y = np.empty(len(centres))
    y[order] = np.cumsum(np.minimum(steps, 2 * _LINE_PITCH * tallest))
    corner = (0.05 * page_width, top)
    return _boxes(np.column_stack([centres[:, 0] - left, y]) * scale + corner, sizes * scale)


def turn_back(points: Floats, angle: float) -> Floats:
    """Points `[n, 2]`, turned anticlockwise about the origin."""
    cos, sin = math.cos(angle), math.sin(angle)
    turned: Floats = points @ np.array([[cos, -sin], [sin, cos]])
    return turned


def _boxes(centres: Floats, sizes: Floats) -> list[Box]:
    corners = np.concatenate([centres - sizes / 2, centres + sizes / 2], axis=1).round(2)
    return list(zip(*corners.T.tolist(), strict=True))
