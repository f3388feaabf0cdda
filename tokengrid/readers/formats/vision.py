"""Google Cloud Vision text detection."""

# ruff: noqa: RUF012  (msgspec gives each instance its own empty list)

from itertools import pairwise

from msgspec import field
from msgspec.structs import replace

from tokengrid.readers.formats.google import Message, Polygon, decode, join_tokens
from tokengrid.readers.formats.outlines import FormatError, OcrPage, Outline
from tokengrid.readers.formats.paging import require_all


class _Break(Message):
    type: str | int = 0
    sdk_type: str | int = field(default=0, name="type_")  # The Python SDK's name for it.
    is_prefix: bool = False


class _Property(Message):
    detected_break: _Break | None = None


class _Symbol(Message):
    text: str = ""
    property: _Property | None = None

    def spelling(self) -> str:
        found = self.property and self.property.detected_break
        if not found or (found.type or found.sdk_type) in (0, "UNKNOWN"):
            return self.text
        return f" {self.text}" if found.is_prefix else f"{self.text} "


class _Word(Message):
    bounding_box: Polygon
    symbols: list[_Symbol] = []


class _Paragraph(Message):
    words: list[_Word] = []


class _Block(Message):
    paragraphs: list[_Paragraph] = []


class _Page(Message):
    width: float
    height: float
    blocks: list[_Block] = []


class _FullText(Message):
    pages: list[_Page] = []
    text: str = ""


class _Annotation(Message):
    description: str = ""


class _Status(Message):
    code: int = 0


class _Context(Message):
    page_number: int = 0


class _Response(Message):
    """The answer for one image, or a batch of answers: one for each page of a file."""

    responses: "list[_Response]" = []
    full_text_annotation: _FullText | None = None
    text_annotations: list[_Annotation] = []
    error: _Status | None = None
    context: _Context | None = None
    total_pages: int = 0

    def total(self) -> int:
        return max([self.total_pages, *(part.total() for part in self.responses)])


def read(text: str) -> list[OcrPage]:
    """The response for an image or for a file, or the list of a job's responses."""
    is_list = text.lstrip().startswith("[")
    job = _Response(decode(text, list[_Response])) if is_list else decode(text, _Response)
    pages = _pages(job)
    require_all(len(pages), job.total(), "save the responses for all pages as one JSON list")
    return pages


def _pages(response: _Response) -> list[OcrPage]:
    if response.error and response.error.code:
        raise FormatError(f"the request failed with status {response.error.code}")
    if response.responses:
        return [page for part in response.responses for page in _pages(part)]
    full_text = response.full_text_annotation or _FullText()
    pages = [_page(page, full_text.text, response.text_annotations) for page in full_text.pages]
    if not pages and (response.text_annotations or full_text.text.strip()):
        raise FormatError("it has no fullTextAnnotation; save the whole response")
    number = response.context.page_number if response.context else 0
    # Vision says nothing at all of a blank page.
    return [replace(page, number=number or None) for page in pages or [OcrPage(1, 1, [])]]


def _page(page: _Page, text: str, annotations: list[_Annotation]) -> OcrPage:
    words = [word for block in page.blocks for part in block.paragraphs for word in part.words]
    spellings = ["".join(symbol.spelling() for symbol in word.symbols) for word in words]
    if words and not any(spellings):
        if len(annotations) != len(words):
            raise FormatError("its words have no symbols")
        spellings = _cut(text, annotations)
    tokens = [
        Outline(spelling, word.bounding_box.corners(page.width, page.height))
        for spelling, word in zip(spellings, words, strict=True)
    ]
    return OcrPage(page.width, page.height, join_tokens(tokens))


def _cut(text: str, annotations: list[_Annotation]) -> list[str]:
    """Spell the words of a Document AI Toolbox export, which has no symbols.

    Its annotations can lack their last character, so they serve only to find where words start.
    """
    starts, cursor = [], 0
    for annotation in annotations:
        while text[cursor : cursor + 1].isspace():
            cursor += 1
        starts.append(text.find(annotation.description, cursor))
        if starts[-1] < 0:
            raise FormatError("a word is missing from the page's text")
        cursor = starts[-1] + (len(annotation.description) or 1)
    return [text[start:end] for start, end in pairwise([*starts, len(text)])]
