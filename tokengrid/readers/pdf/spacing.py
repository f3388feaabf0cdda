"""Where words start among a page's glyphs, and how far they reach. Compiled by Cython.

Distances are in ems: multiples of the font size.
"""

import cython
import numpy as np

from tokengrid.arrays import Floats, Ints
from tokengrid.readers.pdf.glyphs import Glyphs
from tokengrid.readers.upright import DESCENT

_MAX_LETTER_GAP = cython.declare(cython.double, 1.0)
_WORD_GAP = cython.declare(cython.double, 0.2)
_INFERRED_WORD_GAP = cython.declare(cython.double, 0.1)
_SPACED_WORD_GAP = cython.declare(cython.double, 0.15)
_MIN_TRACKING = cython.declare(cython.double, 0.06)


def word_starts(glyphs: Glyphs) -> Ints:
    """The first glyph of each word. Spaces and gaps part words, but for letter-spacing."""
    # Uncompiled, an array's `data` gives plain floats, quicker than numpy's own.
    origins: cython.double[:, :] = glyphs.origins.data
    directions: cython.double[:, :] = glyphs.directions.data
    advances: cython.double[:] = glyphs.advances.data
    ems: cython.double[:] = glyphs.ems.data
    typed: cython.uchar[:] = glyphs.after_typed_space.data
    inferred: cython.uchar[:] = glyphs.after_any_space.data
    flags = np.ones(len(ems), np.bool_)
    starts: cython.uchar[:] = flags.data
    gaps: cython.double[:] = np.empty(len(ems)).data  # before each glyph
    phrase: cython.Py_ssize_t = 0
    for glyph in range(1, len(ems)):
        before = glyph - 1
        em = ems[glyph] if ems[glyph] > ems[before] else ems[before]
        x, y = origins[glyph, 0] - origins[before, 0], origins[glyph, 1] - origins[before, 1]
        cos, sin = directions[before, 0], directions[before, 1]
        along, across = x * cos + y * sin, y * cos - x * sin
        gaps[glyph] = gap = (along - advances[before]) / em
        is_parallel = directions[glyph, 0] * cos + directions[glyph, 1] * sin > 0.99
        if not is_parallel or abs(across) > 0.45 * em or along < -0.5 * em or gap > _MAX_LETTER_GAP:
            _join_letter_spaced(starts, gaps, typed, phrase + 1, glyph)
            phrase = glyph
        elif not typed[glyph]:
            starts[glyph] = gap > (_INFERRED_WORD_GAP if inferred[glyph] else _WORD_GAP)
    _join_letter_spaced(starts, gaps, typed, phrase + 1, len(ems))
    return flags.nonzero()[0]


@cython.cfunc
def _join_letter_spaced(
    starts: cython.uchar[:],
    gaps: cython.double[:],
    typed: cython.uchar[:],
    first: cython.Py_ssize_t,
    end: cython.Py_ssize_t,
) -> cython.void:
    """If a phrase is letter-spaced, only its gaps from `first` to `end` that are wider part words.

    Its spacing is the lower quartile of those gaps, and may be typed as spaces.
    """
    quartile = (end - first - 1) // 4
    tight: cython.Py_ssize_t = 0
    is_spelt_out = True
    for glyph in range(first, end):
        tight += gaps[glyph] <= _MIN_TRACKING
        if tight > quartile:
            return
        if not typed[glyph]:
            is_spelt_out = False
    # "2 x 5 m" has a space after every character too, so short phrases do not count.
    if end - first < (4 if is_spelt_out else 2):
        return
    tracking: float = sorted([gaps[glyph] for glyph in range(first, end)])[quartile]
    for glyph in range(first, end):
        is_wider = gaps[glyph] > 1.2 * tracking + _SPACED_WORD_GAP
        starts[glyph] = is_wider or (typed[glyph] and not is_spelt_out)


def rectangles(glyphs: Glyphs, starts: Ints) -> tuple[Floats, Floats]:
    """The centres and the sizes of the words, as `PlacedWords` has them."""
    origins: cython.double[:, :] = glyphs.origins.data
    directions: cython.double[:, :] = glyphs.directions.data
    advances: cython.double[:] = glyphs.advances.data
    ems: cython.double[:] = glyphs.ems.data
    firsts: cython.Py_ssize_t[:] = starts.data
    found = np.empty((2, len(firsts), 2))
    out: cython.double[:, :, ::1] = found.data
    middle_height: float = 0.5 - DESCENT
    for word in range(len(firsts)):
        first = firsts[word]
        x, y = origins[first, 0], origins[first, 1]
        cos, sin = directions[first, 0], directions[first, 1]
        near, far, em = 0.0, advances[first], ems[first]
        for glyph in range(first + 1, firsts[word + 1] if word + 1 < len(firsts) else len(ems)):
            along = (origins[glyph, 0] - x) * cos + (origins[glyph, 1] - y) * sin
            if along < near:
                near = along
            if along + advances[glyph] > far:
                far = along + advances[glyph]
            if ems[glyph] > em:
                em = ems[glyph]
        middle, rise = (near + far) / 2, middle_height * em
        out[0, word, 0] = x + cos * middle + sin * rise
        out[0, word, 1] = y + sin * middle - cos * rise
        out[1, word, 0], out[1, word, 1] = max(far - near, 0.1 * em), em
    return found[0], found[1]


def cut(letters: str, starts: list[int]) -> list[str]:
    """The text of each word."""
    ends = [*starts[1:], len(letters)]
    return [letters[starts[word] : ends[word]] for word in range(len(starts))]
