"""Google Document AI."""

# ruff: noqa: RUF012  (msgspec gives each instance its own empty list)

from tokengrid.readers.formats.google import Message, Polygon, decode, join_tokens
from tokengrid.readers.formats.outlines import FormatError, OcrPage, Outline


class _Segment(Message):
    start_index: int = 0
    end_index: int = 0


class _Anchor(Message):
    text_segments: list[_Segment] = []


class _Layout(Message):
    text_anchor: _Anchor
    bounding_poly: Polygon


class _Token(Message):
    layout: _Layout


class _Dimension(Message):
    width: float
    height: float


class _Page(Message):
    dimension: _Dimension
    tokens: list[_Token] = []
    page_number: int | None = None


class _ShardInfo(Message):
    shard_count: int = 1


class _Document(Message):
    document: "_Document | None" = None  # Online processing wraps the document.
    text: str = ""
    pages: list[_Page] = []
    shard_info: _ShardInfo | None = None


def read(text: str) -> list[OcrPage]:
    """A `Document`, or the response that holds one."""
    response = decode(text, _Document)
    document = response.document or response
    if document.shard_info and document.shard_info.shard_count > 1:
        raise FormatError("it is one shard of a longer document; raise pagesPerShard")
    return [_page(page, document.text) for page in document.pages]


def _page(page: _Page, text: str) -> OcrPage:
    width, height = page.dimension.width, page.dimension.height
    tokens = []
    for layout in (token.layout for token in page.tokens):
        segments = layout.text_anchor.text_segments
        if any(not 0 <= s.start_index <= s.end_index <= len(text) for s in segments):
            raise FormatError("a token points outside the document's text")
        spelling = "".join(text[s.start_index : s.end_index] for s in segments)
        tokens.append(Outline(spelling, layout.bounding_poly.corners(width, height)))
    return OcrPage(width, height, join_tokens(tokens), page.page_number)
