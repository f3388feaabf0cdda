"""The words of strips, placed on their page."""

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
        texts += words.texts
        rows += [
            (x, y, (end - start) * step, words.em * step, line.angle)
            for (x, y), (start, end) in zip(strip.word_middles(), words.spans, strict=True)
        ]
    table = np.array(rows).reshape(-1, 5)
    reasons = (ILLEGIBLE,) if is_illegible(strips) else ()
    draft = tuple(strips) if any(strip.jpeg for strip in strips) else ()
    return PlacedWords(texts, table[:, :2], table[:, 2:4], table[:, 4], reasons, draft)
