"""Each page of a PDF is read from its text layer where that will do, and by OCR where not."""

import math
from collections.abc import Iterator

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from tokengrid.document import Page
from tokengrid.readers.frame import Frame
from tokengrid.readers.ocr import PAGE_SIDE, Ocr
from tokengrid.readers.pdf.garbage import is_garbage, looks_misread
from tokengrid.readers.pdf.glyphs import read_glyphs
from tokengrid.readers.pdf.opening import open_pages
from tokengrid.readers.pdf.words import group_words
from tokengrid.readers.picture import Grey, is_blank
from tokengrid.readers.upright import NO_WORDS, PlacedWords, stand_upright

# A scan can carry this many words of real text: a page number, a stamp, the scanner's name.
_STAMP_WORDS = 25


def read_pdf(data: bytes, ocr: Ocr) -> Iterator[tuple[Page, Frame]]:
    """Yield each upright page with its frame."""
    has_words = has_ink = False
    for number, page in enumerate(open_pages(data), start=1):
        words, need = _text_layer(page, ocr)
        if need and ocr.mode == "never":
            has_ink = has_ink or not is_blank(grey_picture(page))
        elif need and not is_blank(picture := grey_picture(page)):
            ocr.require(f"page {number} {need}")
            words = ocr.read(picture, *page.get_size())
        has_words = has_words or bool(words.texts)
        yield stand_upright(words, *page.get_size())
    if has_ink and not has_words:
        ocr.require("the PDF has no text layer")


def render(page: pdfium.PdfPage, side: int, grayscale: bool = False) -> pdfium.PdfBitmap:
    """Draw the page as a viewer shows it, `side` pixels along its longer side."""
    # PDFium rounds sizes up, so stay just under.
    scale = (side - 0.01) / max(page.get_size())
    return page.render(scale=scale, grayscale=grayscale)


def _text_layer(page: pdfium.PdfPage, ocr: Ocr) -> tuple[PlacedWords, str | None]:
    """The words of the text layer, and the reason, if there is one, to read the page by OCR."""
    if ocr.mode == "always":
        return NO_WORDS, "is to be read by OCR"
    glyphs = read_glyphs(page)
    words = group_words(glyphs)
    if glyphs is None or not words.texts:
        return words, "has no text layer" if raw.FPDFPage_CountObjects(page) else None
    if is_garbage(words.texts, glyphs.unmapped_share):
        return words, "has a garbled text layer"
    if len(words.texts) <= _STAMP_WORDS and _is_mostly_image(page):
        return words, "is a scan"
    if looks_misread(words.texts) and ocr.available and _is_mostly_image(page):
        return words, "is a scan with poor OCR text"
    return words, None


def _is_mostly_image(page: pdfium.PdfPage) -> bool:
    area = 0.0
    for image in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]):
        matrix, holder = image.get_matrix(), image.container
        while holder is not None:
            matrix, holder = matrix.multiply(holder.get_matrix()), holder.container
        area += abs(matrix.a * matrix.d - matrix.b * matrix.c)
    return bool(area > 0.5 * math.prod(page.get_size()))


def grey_picture(page: pdfium.PdfPage) -> Grey:
    """The page as OCR reads it."""
    bitmap = render(page, PAGE_SIDE, grayscale=True)
    return np.array(bitmap.to_numpy()).reshape(bitmap.height, bitmap.width)
