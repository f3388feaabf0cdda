"""What the review page draws for each page of a document: its picture, boxes and row bands."""

import io
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tokengrid.boxes import Box, union
from tokengrid.errors import DocumentError
from tokengrid.readers.render import page_images
from tokengrid.result import Field, PageSize, Result

_MAX_SIDE = 1400  # An A4 page at 120 dpi, where small print can still be read.


@dataclass(frozen=True)
class Mark:
    """The box of a header field (`row` is None) or of a cell. `index` picks its colour."""

    name: str
    field: Field
    index: int
    row: int | None = None


@dataclass(frozen=True)
class Figure:
    """One page. `picture` is a data URL; `bands` has the extent of each line item, by row."""

    size: PageSize
    picture: str | None
    marks: list[Mark]
    bands: dict[int, Box]


def figures(result: Result) -> Iterator[Figure]:
    """The document's pages, rendered one at a time from the file that `source` names."""
    marks: defaultdict[int | None, list[Mark]] = defaultdict(list)
    for index, (name, field) in enumerate(result.fields.items()):
        marks[field.page].append(Mark(name, field, index))
    for row, item in enumerate(result.line_items):
        for index, (name, cell) in enumerate(item.items()):
            marks[cell.page].append(Mark(name, cell, index, row))
    pictures = _pictures(result.source)
    for page, size in enumerate(result.pages, 1):
        yield Figure(size, next(pictures, None), marks[page], _bands(marks[page]))


def _pictures(source: str | None) -> Iterator[str]:
    if source is None:
        return
    # The values were read already; a file that has changed since only costs the page its picture.
    with suppress(DocumentError, OSError):
        for image in page_images(Path(source), _MAX_SIDE):
            encoded = io.BytesIO()
            image.convert("RGB").save(encoded, "WEBP", quality=60, method=0)
            yield "data:image/webp;base64," + b64encode(encoded.getvalue()).decode()


def _bands(marks: list[Mark]) -> dict[int, Box]:
    rows: defaultdict[int, list[Box]] = defaultdict(list)
    for mark in marks:
        if mark.row is not None and mark.field.box:
            rows[mark.row].append(mark.field.box)
    return {row: union(boxes) for row, boxes in rows.items()}
