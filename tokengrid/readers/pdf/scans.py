"""Telling a page that is a picture from real text on a letterhead."""

import math

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from tokengrid.arrays import Floats
from tokengrid.readers.pdf.calls import each, filled
from tokengrid.readers.pdf.drawing import draw_grey
from tokengrid.readers.pdf.garbage import looks_misread
from tokengrid.readers.pdf.geometry import sides
from tokengrid.readers.pdf.objects import Objects, set_drawn
from tokengrid.readers.picture import Grey
from tokengrid.readers.upright import PlacedWords, turn_back

# A till roll photographed onto an A4 page covers about this share of it.
_MIN_PICTURE_SHARE = 0.15
_MOSTLY = 0.5
# Level text in this many of the page's bands is its content. No stamp is spread so far.
_BANDS, _CONTENT_BANDS = 50, 16
# Print that was turned into curves has a path, of many segments, for each letter or line.
_MIN_OUTLINED_SEGMENTS, _LETTER_SEGMENTS = 3000, 12

_SIDE = 1000
# A letterhead has its own print at the head and the foot, within this share of the page.
_MARGIN = 0.15
_EDGE_CONTRAST = 32
# At that size a letter of ordinary print has about this many edges, counted along the rows.
_LETTER_EDGES = 25
# A picture that fills the page and has this many letters in its body is no letterhead.
_BODY_LETTERS = 150


def is_scan(
    page: pdfium.PdfPage, objects: Objects, pictures: Floats, words: PlacedWords, hidden: int
) -> bool:
    """Whether the page's content lies in pictures or curves, and `words` are only added to it.

    `hidden` counts the texts that do not show, as those of a scanner's own layer.
    """
    size = page.get_size()
    share = sum(map(math.prod, sides(pictures).tolist())) / math.prod(size)
    if share > _MOSTLY and looks_misread(words.texts):
        return True
    if share < _MIN_PICTURE_SHARE and not _has_outlined_print(objects):
        return False
    texts = objects.handles[objects.of_kind(raw.FPDF_PAGEOBJ_TEXT)]
    if 2 * hidden <= len(texts) and _filled_bands(words, max(size)) >= _CONTENT_BANDS:
        return False
    scale = _SIDE / max(size)
    width, height = (math.ceil(side * scale) for side in size)
    margin = int(_MARGIN * height)
    drawn = texts[filled("FPDFPageObj_GetIsActive", np.int32, 1, texts)[:, 0] == 1]
    set_drawn(drawn, False)
    body = draw_grey(page, scale, (0, margin, width, height - margin))
    set_drawn(drawn, True)
    typed = sum(map(len, words.texts))
    return _letters_in(body) > (min(typed / 2, _BODY_LETTERS) if share > _MOSTLY else typed)


def _filled_bands(words: PlacedWords, side: float) -> int:
    angle = float(np.sort(words.angles)[len(words.angles) // 2])
    level = np.cos(words.angles - angle) > 0.99
    heights = turn_back(words.centres[level], angle)[:, 1]
    return len(set((heights * (_BANDS / side)).astype(int).tolist()))


def _has_outlined_print(objects: Objects) -> bool:
    paths = objects.handles[objects.of_kind(raw.FPDF_PAGEOBJ_PATH)]
    segments = each("FPDFPath_CountSegments", paths)
    return bool(segments[segments >= _LETTER_SEGMENTS].sum() >= _MIN_OUTLINED_SEGMENTS)


def _letters_in(picture: Grey) -> float:
    """About how many letters a picture holds. The rules of a printed form do not count."""
    edges = np.abs(np.diff(picture.astype(np.int16), axis=1)) > _EDGE_CONTRAST
    reach = 12
    is_rule = edges[: -2 * reach] & edges[2 * reach :]
    return np.count_nonzero(edges[reach:-reach] & ~is_rule) / _LETTER_EDGES
