"""Only text that shows is read. Where that is in doubt, the page is drawn with and without it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray
from pypdfium2 import raw

from tokengrid.arrays import Flags, Floats, Ints, true_at
from tokengrid.readers.pdf.calls import each
from tokengrid.readers.pdf.drawing import draw_grey
from tokengrid.readers.pdf.geometry import around, shared, sides, thickness, upward
from tokengrid.readers.pdf.glyphs import Glyphs
from tokengrid.readers.pdf.objects import Objects, set_drawn, set_present
from tokengrid.readers.pdf.suspects import find_suspects
from tokengrid.readers.picture import Grey
from tokengrid.readers.upright import DESCENT

# Pixels along the page's longer side.
_SIDE, _COARSE_SIDE = 1000, 200
# A change of fewer grey levels is not seen.
_MIN_CHANGE = 12
# Texts that overlap are drawn in different rounds, each with one bit of a pixel.
_ROUNDS = 8


@dataclass(frozen=True)
class Ink:
    """Which pixels of the page the suspected texts change."""

    handles: Ints  # of those texts
    bits: NDArray[np.uint8]  # [texts]: the round in which each was drawn
    changes: NDArray[np.uint8]  # [rows, columns]: the rounds that changed each pixel
    scale: float

    def marks(self, boxes: Floats, bits: NDArray[np.uint8]) -> Flags:
        """Whether each box holds a pixel that the round of its bit changed."""
        windows = _windows(boxes, self.scale)
        changed = [np.bitwise_or.reduce(self.changes[window], axis=None) for window in windows]
        marked: Flags = np.array(changed, np.uint8) & bits > 0
        return marked

    def shows(self, glyphs: Glyphs) -> Flags:
        """Whether each glyph shows, since a box or a cell's edge can hide just a part of a text."""
        shown = np.ones(len(glyphs.codes), bool)
        chosen = true_at(np.isin(glyphs.objects, self.handles) & (glyphs.advances > 0))
        along, up = glyphs.directions[chosen], upward(glyphs.directions[chosen])
        advances, ems = glyphs.advances[chosen, None], glyphs.ems[chosen, None]
        middles = glyphs.origins[chosen] + along * advances / 2 + up * ems * (0.5 - DESCENT)
        # The glyph's sides are left out, which its neighbours' ink can reach.
        boxes = around(middles, np.abs(along) * 0.6 * advances + np.abs(up) * ems)
        order = np.argsort(self.handles)
        texts = order[np.searchsorted(self.handles, glyphs.objects[chosen], sorter=order)]
        shown[chosen] = self.marks(boxes, self.bits[texts])
        # A pale decimal point can leave too little ink to be found.
        shown[1:-1] |= shown[:-2] & shown[2:] & (glyphs.advances < 0.4 * glyphs.ems)[1:-1]
        return shown


def hide_unseen(
    page: pdfium.PdfPage, objects: Objects, covers: Floats, layered_forms: Callable[[], bool]
) -> tuple[Ints, Ink | None]:
    """Take the texts that do not show out of the page, and give their handles.

    The ink, if any text had to be drawn, tells the glyphs of texts that show only in part.
    """
    texts = objects.of_kind(raw.FPDF_PAGEOBJ_TEXT)
    modes = each("FPDFTextObj_GetTextRenderMode", objects.handles[texts])
    drawn = modes != raw.FPDF_TEXTRENDERMODE_INVISIBLE
    hidden, ink = objects.handles[texts[~drawn]], None
    # A text of nothing but spaces has no height. It leaves no ink, but parts words.
    drawn &= thickness(objects.boxes[texts]) > 0
    texts, modes = texts[drawn], modes[drawn]
    if len(texts):
        greys_under = partial(_greys_under, page, objects.handles[texts])
        doubtful = find_suspects(objects, texts, modes, covers, layered_forms, greys_under)
        # The letters of a text that clips are painted by what follows it.
        suspects = texts[doubtful & (modes != raw.FPDF_TEXTRENDERMODE_CLIP)]
        if len(suspects):
            boxes = objects.boxes[suspects]
            ink = _find_ink(page, objects.handles[suspects], boxes)
            hidden = np.append(hidden, ink.handles[~ink.marks(boxes, ink.bits)])
    if len(hidden):
        set_present(hidden, False)
    return hidden, ink


def _greys_under(page: pdfium.PdfPage, texts: Ints, boxes: Floats) -> list[Grey]:
    scale = _COARSE_SIDE / max(page.get_size())
    width, height = (int(side * scale) + 1 for side in page.get_size())
    set_drawn(texts, False)
    ground = draw_grey(page, scale, (0, 0, width, height))
    set_drawn(texts, True)
    return [ground[window] for window in _windows(boxes, scale)]


def _find_ink(page: pdfium.PdfPage, handles: Ints, boxes: Floats) -> Ink:
    width, height = page.get_size()
    scale = _SIDE / max(width, height)
    changes = np.zeros((int(height * scale) + 2, int(width * scale) + 2), np.uint8)
    boxes = shared(boxes, np.array([0, 0, width, height]))
    on_page = thickness(boxes) > 0
    bits = np.zeros(len(handles), np.uint8)
    bits[on_page] = _rounds(boxes[on_page], scale, changes.shape)
    set_drawn(handles, False)
    for chosen in _bands(boxes, on_page, gap=height / 8):
        left, top = (boxes[chosen, :2].min(axis=0) * scale).astype(int).tolist()
        right, bottom = (boxes[chosen, 2:].max(axis=0) * scale + 1).astype(int).tolist()
        part = left, top, right, bottom
        without = draw_grey(page, scale, part)
        for bit in np.unique(bits[chosen]):
            drawn = handles[chosen[bits[chosen] == bit]]
            set_drawn(drawn, True)
            picture = draw_grey(page, scale, part)
            set_drawn(drawn, False)
            change = np.maximum(picture, without) - np.minimum(picture, without)
            changes[top:bottom, left:right] |= (change >= _MIN_CHANGE) * bit
    set_drawn(handles, True)
    return Ink(handles, bits, changes, scale)


def _bands(boxes: Floats, wanted: Flags, gap: float) -> list[Ints]:
    """The wanted boxes in groups that lie far apart, so that what is between is not drawn."""
    order = true_at(wanted)[np.argsort(boxes[wanted, 1])]
    reach = np.maximum.accumulate(boxes[order, 3])
    starts = true_at(boxes[order[1:], 1] - reach[:-1] > gap) + 1
    return np.split(order, starts) if len(order) else []


def _rounds(boxes: Floats, scale: float, shape: tuple[int, ...]) -> list[int]:
    """For each box, the bit of the first round in which it meets no other, or else of the last."""
    taken = np.zeros(shape, np.uint8)
    bits = []
    # Neighbours in a line or a column may touch.
    for window in _windows(boxes + sides(boxes)[:, [0, 1, 0, 1]] * (0.2, 0.2, -0.2, -0.2), scale):
        used = int(np.bitwise_or.reduce(taken[window], axis=None))
        bits.append(min(~used & (used + 1), 1 << (_ROUNDS - 1)))
        taken[window] |= bits[-1]
    return bits


def _windows(boxes: Floats, scale: float) -> list[tuple[slice, slice]]:
    pixels = (boxes * scale + (0, 0, 1, 1)).clip(0, 2 * _SIDE).astype(int).tolist()
    return [(slice(top, bottom), slice(left, right)) for left, top, right, bottom in pixels]
