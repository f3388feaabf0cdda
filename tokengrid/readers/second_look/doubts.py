"""What is worth a second look. This runs beside the model, for every result, so it needs no OCR."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from msgspec import Struct

from tokengrid.boxes import Box
from tokengrid.document import Page
from tokengrid.readers.content import File
from tokengrid.readers.frame import Frame
from tokengrid.readers.reading import Reading
from tokengrid.readers.strips import Strip
from tokengrid.result import Failure, Field, Outcome, Result
from tokengrid.schema import DEFAULT_SCHEMA, Role

# Where a draft is this sure, the best model very rarely reads anything else.
_BEYOND_DOUBT = 0.98
# A likelier name in the text is right more often than a logo, which tends to show only a brand.
_LIKELY_VENDOR = 0.7
_PROSE = ("text", "address")


class Letterhead(Struct, frozen=True):
    """A text page whose pictures may name the vendor. `index` is its place in the file."""

    file: File
    sha256: str
    index: int
    page: Page
    frame: Frame


class Doubts(Struct, frozen=True):
    """All that a second look needs. `drafts` flags the strips to read, by the page's index."""

    drafts: dict[int, tuple[Frame, list[bool]]]
    letterhead: Letterhead | None

    def prefers(self, second: Outcome, first: Result) -> bool:
        """Better words are always taken, and a letterhead's only if they help with the vendor."""
        if self.drafts or isinstance(second, Failure):
            return True
        return _vendor_confidence(second) > _vendor_confidence(first)


def find_doubts(file: File, reading: Reading, start: int, result: Result) -> Doubts | None:
    """The doubts, if any, about the result of the pages from index `start`, before `restore`."""
    frames = reading.frames[start : start + len(result.pages)]
    drafts, letterhead = {}, None
    if any(frame.draft for frame in frames):
        flagged = enumerate(zip(frames, _doubtful_strips(frames, result), strict=True), start)
        drafts = {index: (frame, flags) for index, (frame, flags) in flagged if any(flags)}
    has_pictures = bool(frames and frames[0].pictures)
    if has_pictures and not reading.has_xml and _vendor_confidence(result) < _LIKELY_VENDOR:
        page = reading.document.pages[start]
        letterhead = Letterhead(file, reading.sha256, start, page, frames[0])
    return Doubts(drafts, letterhead) if drafts or letterhead else None


def _vendor_confidence(result: Result) -> float:
    """0 where the vendor is missing, and 1 where the model does not look for one."""
    name = (result.schema or DEFAULT_SCHEMA).names.get(Role.VENDOR_NAME)
    if name is None:
        return 1.0
    vendor = result.fields.get(name)
    return vendor.confidence if vendor else 0.0


def _doubtful_strips(frames: Sequence[Frame], result: Result) -> Iterator[list[bool]]:
    cells = [field for row in (*result.line_items, *result.taxes) for field in row.values()]
    values = _boxes_by_page([*result.fields.values(), *cells], frames)
    # A draft can be sure of a figure and still have dropped a digit. In the table, arithmetic
    # shows that. In an invoice number or a date, nothing does.
    kinds = (result.schema or DEFAULT_SCHEMA).fields
    exact = [field for name, field in result.fields.items() if kinds.get(name) not in _PROSE]
    figures = _boxes_by_page([*exact, *_failing_cells(result)], frames)
    is_incomplete = any(reason.startswith("missing:") for reason in result.review_reasons)
    for index, frame in enumerate(frames):
        draft = frame.draft
        yield [
            strip.jpeg is not None
            and (
                (is_value and strip.sureness < _BEYOND_DOUBT)
                or (is_figure and _has_digit(strip))
                or (is_incomplete and strip.is_unsure)
            )
            for strip, is_value, is_figure in zip(
                draft,
                _touching(draft, values[index]),
                _touching(draft, figures[index]),
                strict=True,
            )
        ]


def _failing_cells(result: Result) -> list[Field]:
    from tokengrid.decoding.checks import TAXES
    from tokengrid.decoding.review import findings

    return [
        field
        for finding in findings(result)
        for row in finding.rows
        for field in (result.taxes if finding.check == TAXES else result.line_items)[row].values()
        if not any(map(str.isalpha, field.value or ""))
    ]


def _boxes_by_page(fields: Iterable[Field], frames: Sequence[Frame]) -> dict[int, list[Box]]:
    """The boxes on the original pages, where strips lie too."""
    boxes = defaultdict(list)
    for field in fields:
        if field.page and field.box:
            boxes[field.page - 1].append(frames[field.page - 1].restore(field.box))
    return boxes


def _touching(strips: Sequence[Strip], boxes: list[Box]) -> list[bool]:
    """Whether the middle of one of each strip's words lies in one of the boxes."""
    middles = [middle for strip in strips for middle in strip.word_middles()]
    points, corners = np.reshape(middles, (-1, 1, 2)), np.reshape(boxes, (-1, 4))
    inside = ((points >= corners[:, :2]) & (points <= corners[:, 2:])).all(axis=2).any(axis=1)
    owners = np.repeat(np.arange(len(strips)), [len(strip.words.texts) for strip in strips])
    touching: list[bool] = np.isin(np.arange(len(strips)), owners[inside]).tolist()
    return touching


def _has_digit(strip: Strip) -> bool:
    return any(character.isdigit() for text in strip.words.texts for character in text)
