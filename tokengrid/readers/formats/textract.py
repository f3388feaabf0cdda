"""Amazon Textract: text detection, document analysis and expense analysis."""

import re
from bisect import bisect_left, bisect_right, insort
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from tokengrid import limits
from tokengrid.readers.formats.outlines import (
    Corners,
    FormatError,
    OcrPage,
    Outline,
    Point,
    quadrilateral,
    rectangle,
    split_words,
)
from tokengrid.readers.formats.paging import require_all, require_few

# Textract gives fractions of a page whose shape it does not state. A4 in points is assumed.
_SHORT_SIDE, _LONG_SIDE = 595.0, 842.0
_PAGE_BLOCK = re.compile(r'"BlockType"\s*:\s*"PAGE"')
_REMEDY = "save all of the job's responses as one JSON list"


class _Node(Struct, rename="pascal"):
    pass


class _Point(_Node):
    x: float
    y: float


class _BoundingBox(_Node):
    left: float
    top: float
    width: float
    height: float


class _Geometry(_Node):
    bounding_box: _BoundingBox
    polygon: list[_Point] | None = None

    def corners(self) -> Corners:
        if self.polygon:
            return quadrilateral([(point.x, point.y) for point in self.polygon])
        box = self.bounding_box
        return rectangle(box.left, box.top, box.left + box.width, box.top + box.height)


class _Relationship(_Node):
    ids: list[str] = []


class _Text(_Node):
    """A block, or the label or value of an expense field."""

    block_type: Annotated[str, Meta(pattern="^[A-Z_]+$")] | None = None
    text: str | None = None
    geometry: _Geometry | None = None
    page: int | None = None
    id: str | None = None
    relationships: list[_Relationship] | None = None


class _ExpenseField(_Node):
    page_number: int = 1
    label_detection: _Text | None = None
    value_detection: _Text | None = None


class _LineItem(_Node):
    line_item_expense_fields: list[_ExpenseField] = []


class _LineItemGroup(_Node):
    line_items: list[_LineItem] = []


class _Expense(_Node):
    blocks: list[_Text] = []
    summary_fields: list[_ExpenseField] = []
    line_item_groups: list[_LineItemGroup] = []

    def fields(self) -> Iterator[_ExpenseField]:
        yield from self.summary_fields
        for group in self.line_item_groups:
            for item in group.line_items:
                yield from item.line_item_expense_fields


class _Metadata(_Node):
    pages: int = 0


class _Response(_Node):
    document_metadata: _Metadata | None = None
    blocks: list[_Text] = []
    expense_documents: list[_Expense] = []
    job_status: str | None = None
    next_token: str | None = None


def read(text: str) -> list[OcrPage]:
    """One response, or the list of a job's responses."""
    require_few(_PAGE_BLOCK.finditer(text))
    decoded = msgspec.json.Decoder(_Response | list[_Response]).decode(text)
    responses: list[_Response] = decoded if isinstance(decoded, list) else [decoded]
    if any(response.job_status not in (None, "SUCCEEDED") for response in responses):
        raise FormatError("the job has not succeeded")
    if responses[-1].next_token:
        raise FormatError(f"it has a NextToken; {_REMEDY}")
    expenses = [expense for response in responses for expense in response.expense_documents]
    holders: list[_Response | _Expense] = [*responses, *expenses]
    blocks = [block for holder in holders for block in holder.blocks]
    if pages := _block_pages(blocks):
        totals = [found.pages for response in responses if (found := response.document_metadata)]
        require_all(len(pages), max(totals, default=0), _REMEDY)
        _require_every_word(blocks)
        return pages
    fields = (field for expense in expenses for field in expense.fields())
    return [_scaled(words) for words in _expense_pages(fields)]


def _require_every_word(blocks: list[_Text]) -> None:
    """A job's responses are cut after any block, so a page can be there without all its words."""
    links = (link for b in blocks if b.block_type == "LINE" for link in b.relationships or ())
    if not {block.id for block in blocks}.issuperset(word for link in links for word in link.ids):
        raise FormatError(f"a line's words are missing; {_REMEDY}")


def _block_pages(blocks: list[_Text]) -> list[OcrPage]:
    # A page's words follow its PAGE block. Synchronous responses have no page numbers to go by.
    pages: list[list[Outline]] = []
    numbers = []
    for block in blocks:
        if block.block_type == "PAGE":
            pages.append([])
            numbers.append(block.page)
        elif block.block_type == "WORD":
            if not pages:
                raise FormatError(f"a word comes before any PAGE block; {_REMEDY}")
            if block.text is None or block.geometry is None:
                raise FormatError("a word has no text or no position")
            pages[-1].append(Outline(block.text, block.geometry.corners()))
    return list(map(_scaled, pages, numbers))


def _expense_pages(fields: Iterable[_ExpenseField]) -> list[list[Outline]]:
    """Older expense responses have no blocks, only the text of the fields that Textract found."""
    runs: defaultdict[int, list[Outline]] = defaultdict(list)
    for field in fields:
        if not 1 <= field.page_number <= limits.MAX_DOCUMENT_PAGES:
            raise FormatError(f"a page number is not from 1 to {limits.MAX_DOCUMENT_PAGES:,}")
        runs[field.page_number] += [
            Outline(part.text, part.geometry.corners())
            for part in (field.label_detection, field.value_detection)
            if part and part.text and part.geometry
        ]
    return [_distinct_words(runs[page]) for page in range(1, max(runs, default=0) + 1)]


def _distinct_words(runs: list[Outline]) -> list[Outline]:
    """Fields overlap, as a city lies in an address. The shortest run places a word best."""
    words = []
    centres: defaultdict[str, list[Point]] = defaultdict(list)  # by text, as sorted (y, x)
    for run in sorted(runs, key=lambda run: len(run.text)):
        xs, ys = zip(*run.corners, strict=True)
        known: Counter[str] = Counter()
        for text in set(run.text.split()):
            seen = centres[text]
            level = seen[bisect_left(seen, (min(ys), 0)) : bisect_right(seen, (max(ys), 1))]
            known[text] = sum(min(xs) <= x <= max(xs) for _, x in level)
        for word in split_words(run):
            known[word.text] -= 1
            if known[word.text] < 0:
                (x0, y0), _, (x1, y1), _ = word.corners
                insort(centres[word.text], ((y0 + y1) / 2, (x0 + x1) / 2))
                words.append(word)
    return words


def _scaled(words: list[Outline], number: int | None = None) -> OcrPage:
    edges = [word.corners[:2] for word in words]
    sideways = sum(abs(y1 - y0) - abs(x1 - x0) for (x0, y0), (x1, y1) in edges) > 0
    width, height = (_LONG_SIDE, _SHORT_SIDE) if sideways else (_SHORT_SIDE, _LONG_SIDE)
    return OcrPage(
        width,
        height,
        [Outline(word.text, quadrilateral(word.corners, width, height)) for word in words],
        number,
    )
