"""hOCR, as HTML or XHTML. The HTML parser knows no DTD, so it expands and fetches nothing."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

from tokengrid.readers.formats.outlines import FormatError, OcrPage, Outline, numbers, rectangle
from tokengrid.readers.formats.paging import require_few_pages

_LINES = {"ocr_line", "ocrx_line", "ocr_header", "ocr_caption", "ocr_textfloat"}
_WORDS = {"ocrx_word", "ocr_word"}
_BBOX = re.compile(r"(?:^|;)\s*bbox\s([^;]*)")
_PAGE_INDEX = re.compile(r"(?:^|;)\s*ppageno\s+([0-9]{1,9})")
_TEXT_ANGLE = re.compile(r"(?:^|;)\s*textangle\s+(-?[0-9]{1,3})")


def read(text: str) -> list[OcrPage]:
    """Words where the file has them, else lines."""
    parser = _Parser()
    try:
        parser.feed(text)
        parser.close()
    except AssertionError:  # What HTMLParser raises for a malformed declaration.
        raise FormatError("its markup is malformed") from None
    if parser.open:
        raise FormatError("it ends in the middle of a page")
    return parser.pages


@dataclass
class _Element:
    """An open page, line or word. `depth` counts the open tags of its name, itself included."""

    tag: str
    title: str
    is_word: bool
    quarter_turns: int
    words_before: int
    depth: int = 1
    text: list[str] = field(default_factory=list)


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pages: list[OcrPage] = []
        self.open: list[_Element] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        classes = set((attributes.get("class") or "").split())
        title = attributes.get("title") or ""
        if "ocr_page" in classes:
            if self.open:
                raise FormatError("a page starts inside another")
            index = _PAGE_INDEX.search(title)
            number = int(index[1]) if index else None
            self.pages.append(OcrPage(*_bbox(title)[2:], [], number))
            require_few_pages(len(self.pages))
            self.open.append(_Element(tag, title, False, 0, 0))
        elif not self.open:
            return
        elif classes & (_LINES | _WORDS):
            angle = _TEXT_ANGLE.search(title)
            turns = round(int(angle[1]) / 90) % 4 if angle else self.open[-1].quarter_turns
            is_word = bool(classes & _WORDS)
            self.open.append(_Element(tag, title, is_word, turns, len(self.pages[-1].words)))
        elif tag == self.open[-1].tag:
            self.open[-1].depth += 1

    def handle_data(self, data: str) -> None:
        if self.open:
            self.open[-1].text.append(data)

    def handle_endtag(self, tag: str) -> None:
        if not self.open or tag != self.open[-1].tag:
            return
        self.open[-1].depth -= 1
        if self.open[-1].depth:
            return
        element, words = self.open.pop(), self.pages[-1].words
        if self.open and len(words) == element.words_before:
            # With character boxes, Tesseract puts each letter of a word on a line of its own.
            pieces = map(str.strip, element.text) if element.is_word else element.text
            a, b, c, d = rectangle(*_bbox(element.title))
            # `textangle` turns the text anticlockwise, and with it the corner where it starts.
            corners = ((a, b, c, d), (d, a, b, c), (c, d, a, b), (b, c, d, a))
            text = " ".join("".join(pieces).split())
            words.append(Outline(text, corners[element.quarter_turns]))


def _bbox(title: str) -> tuple[float, float, float, float]:
    found = _BBOX.search(title)
    x0, y0, x1, y1 = numbers(found[1].split() if found else [], 4)
    return x0, y0, x1, y1
