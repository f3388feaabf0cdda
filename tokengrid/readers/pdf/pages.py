"""Each page of a PDF is read from its text layer where that will do, and by OCR where not."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
import pypdfium2 as pdfium
from msgspec.structs import replace
from pypdfium2 import raw

from tokengrid.boxes import Box
from tokengrid.document import Page
from tokengrid.readers.frame import Frame
from tokengrid.readers.ocr import PAGE_SIDE, Ocr
from tokengrid.readers.pdf.annotations import covering_boxes
from tokengrid.readers.pdf.garbage import is_garbage
from tokengrid.readers.pdf.geometry import view_matrix
from tokengrid.readers.pdf.glyphs import read_glyphs
from tokengrid.readers.pdf.objects import read_objects, set_present
from tokengrid.readers.pdf.opening import open_pages
from tokengrid.readers.pdf.recovery import has_lost_words, recover
from tokengrid.readers.pdf.scans import is_scan
from tokengrid.readers.pdf.suspects import has_layered_forms
from tokengrid.readers.pdf.visibility import hide_unseen
from tokengrid.readers.pdf.words import group_words
from tokengrid.readers.picture import Grey, is_blank
from tokengrid.readers.upright import NO_WORDS, PlacedWords, stand_upright

_SCAN_WITHOUT_OCR = "scan_without_ocr"
_UNREADABLE_TEXT = "unreadable_text"


@dataclass(frozen=True)
class _Layer:
    """A page's text layer. `flaw` says why it will not do, and `doubt` is its review reason."""

    words: PlacedWords
    flaw: str | None = None
    doubt: str = _SCAN_WITHOUT_OCR
    pictures: tuple[Box, ...] = ()


def read_pdf(data: bytes, ocr: Ocr, first: int = 0) -> Iterator[tuple[Page, Frame]]:
    """Yield each upright page with its frame."""
    layered_forms = cache(lambda: has_layered_forms(data))
    has_words = has_ink = False
    for number, page in enumerate(open_pages(data, first), start=first + 1):
        layer = _text_layer(page, ocr, layered_forms)
        words, doubt = _words(page, number, layer, ocr)
        has_words, has_ink = has_words or bool(words.texts), has_ink or bool(doubt)
        upright, frame = stand_upright(words, *page.get_size())
        reasons = (*frame.review_reasons, doubt) if doubt else frame.review_reasons
        yield upright, replace(frame, pictures=layer.pictures, review_reasons=reasons)
    if has_ink and not has_words:
        ocr.require("the PDF has no text layer")


def render(page: pdfium.PdfPage, side: int, grey: bool = False) -> pdfium.PdfBitmap:
    """Draw the page as a viewer shows it, `side` pixels along its longer side."""
    # PDFium rounds sizes up, so stay just under.
    scale = (side - 0.01) / max(page.get_size())
    # With its flag for grey, rather than a grey bitmap, PDFium takes up to four times as long.
    return page.render(scale=scale, force_bitmap_format=raw.FPDFBitmap_Gray if grey else None)


def grey_picture(page: pdfium.PdfPage) -> Grey:
    """The page as OCR reads it."""
    bitmap = render(page, PAGE_SIDE, grey=True)
    return np.array(bitmap.to_numpy()).reshape(bitmap.height, bitmap.width)


def _words(
    page: pdfium.PdfPage, number: int, layer: _Layer, ocr: Ocr
) -> tuple[PlacedWords, str | None]:
    """The best words to be had, and a review reason if they may not be what the page shows."""
    if layer.flaw is None:
        words = layer.words
        if has_lost_words(words) and ocr.available:
            ocr.require(f"page {number} has a font with no Unicode map")
            words = recover(words, grey_picture(page), page.get_size(), ocr)
        return words, _UNREADABLE_TEXT if has_lost_words(words) else None
    if is_blank(picture := grey_picture(page)):
        return NO_WORDS, None
    is_usable = bool(layer.words.texts) and layer.doubt == _SCAN_WITHOUT_OCR
    if ocr.mode == "never" or (is_usable and not ocr.available):
        return layer.words, layer.doubt
    ocr.require(f"page {number} {layer.flaw}")
    return ocr.read(picture, *page.get_size()), None


# A damaged page can have infinite coordinates, which fail every test of showing on the page.
@np.errstate(invalid="ignore")
def _text_layer(page: pdfium.PdfPage, ocr: Ocr, layered_forms: Callable[[], bool]) -> _Layer:
    if ocr.mode == "always":
        return _Layer(NO_WORDS, "is to be read by OCR")
    if not raw.FPDFPage_CountObjects(page):
        return _Layer(NO_WORDS)
    view = view_matrix(page)
    objects = read_objects(page, view)
    hidden, ink = hide_unseen(page, objects, covering_boxes(page, view), layered_forms)
    glyphs = read_glyphs(page, view)
    if glyphs and ink:
        glyphs = glyphs.select(ink.shows(glyphs))
    words, pictures = group_words(glyphs), objects.pictures()
    if glyphs is None or not words.texts or is_scan(page, objects, pictures, words, len(hidden)):
        if len(hidden) and not ocr.available:
            set_present(hidden, True)
            words = group_words(read_glyphs(page, view))
        return _Layer(words, "is a scan" if words.texts else "has no text layer")
    if is_garbage(words.texts, glyphs.unmapped_share):
        return _Layer(words, "has a garbled text layer", _UNREADABLE_TEXT)
    boxes = tuple((x0, y0, x1, y1) for x0, y0, x1, y1 in pictures.round(2).tolist())
    return _Layer(words, pictures=boxes)
