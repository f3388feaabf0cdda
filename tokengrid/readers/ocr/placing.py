"""The words of strips, placed on their page."""

import math
from collections.abc import Sequence

import numpy as np

from tokengrid.readers.strips import STRIP_HEIGHT, Strip, is_illegible
from tokengrid.readers.upright import PlacedWords

ILLEGIBLE = "illegible_scan"


def place_words(strips: Sequence[Strip]) -> PlacedWords:
    """The words, in the units of the strips' lines. A draft's strips go along with them."""
    texts, rows = [], []
    for strip in strips:
        line, words = strip.line, strip.words
        step = line.height / STRIP_HEIGHT
        cos, sin = step * math.cos(line.angle), step * math.sin(line.angle)
        texts += words.texts
        for start, end in words.spans:
            along, across = (start + end) / 2, words.middle
            x, y = line.x + along * cos - across * sin, line.y + along * sin + across * cos
            rows.append((x, y, (end - start) * step, words.em * step, line.angle))
    table = np.array(rows).reshape(-1, 5)
    reasons = (ILLEGIBLE,) if is_illegible(strips) else ()
    draft = tuple(strips) if any(strip.jpeg for strip in strips) else ()
    return PlacedWords(texts, table[:, :2], table[:, 2:4], table[:, 4], reasons, draft)
