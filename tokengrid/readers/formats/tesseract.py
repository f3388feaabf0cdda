"""Tesseract's TSV."""

import re

from tokengrid.readers.formats.outlines import FormatError, OcrPage, Outline, numbers, rectangle
from tokengrid.readers.formats.paging import page_number, require_few_pages

COLUMNS = [
    *("level", "page_num", "block_num", "par_num", "line_num", "word_num"),
    *("left", "top", "width", "height", "conf", "text"),
]
_PAGE_LEVEL, _WORD_LEVEL = 1, 5
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|$)")


def read(text: str) -> list[OcrPage]:
    """Tesseract quotes nothing, so a row is a line and a cell ends at a tab."""
    pages: list[OcrPage] = []
    for number, found in enumerate(_LINE.finditer(text), 1):
        line = found[1]
        cells = line.split("\t")
        if cells == COLUMNS or not line.strip():
            continue
        # An editor may have trimmed the tab before an empty text.
        if len(cells) not in (len(COLUMNS) - 1, len(COLUMNS)):
            raise FormatError(f"line {number} does not have Tesseract's {len(COLUMNS)} columns")
        try:
            level, left, top, width, height = numbers([cells[0], *cells[6:10]], 5)
        except FormatError as error:
            raise FormatError(f"line {number}: {error}") from None
        if level == _PAGE_LEVEL:
            pages.append(OcrPage(width, height, [], page_number(cells[1])))
            require_few_pages(len(pages))
        elif level == _WORD_LEVEL:
            if not pages:
                raise FormatError(f"the word in line {number} comes before any page")
            corners = rectangle(left, top, left + width, top + height)
            pages[-1].words.append(Outline("".join(cells[11:]), corners))
    return pages
