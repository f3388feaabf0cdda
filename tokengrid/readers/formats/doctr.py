"""docTR's `Document.export()`, saved as JSON."""

import msgspec
from msgspec import Struct

from tokengrid.readers.formats.outlines import OcrPage, Outline, Point, quadrilateral


class _Word(Struct):
    value: str
    geometry: list[Point]  # Fractions of the page: two opposite corners, or all four.


class _Line(Struct):
    words: list[_Word]


class _Block(Struct):
    lines: list[_Line]


class _Page(Struct):
    dimensions: tuple[float, float]
    blocks: list[_Block]
    page_idx: int = 0


class _Document(Struct):
    pages: list[_Page]


def read(text: str) -> list[OcrPage]:
    """The export of an OCR predictor's result."""
    return [_page(page) for page in msgspec.json.decode(text, type=_Document).pages]


def _page(page: _Page) -> OcrPage:
    height, width = page.dimensions
    words = [
        Outline(word.value, quadrilateral(word.geometry, width, height))
        for block in page.blocks
        for line in block.lines
        for word in line.words
    ]
    return OcrPage(width, height, words, page.page_idx + 1)
