"""What the report draws for each page of a document: its picture, boxes and row bands."""

from base64 import b64encode
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from tokengrid.boxes import Box, union
from tokengrid.errors import DocumentError
from tokengrid.futures import Steps, wait
from tokengrid.readers import File, Pool
from tokengrid.readers.render import draw_pages
from tokengrid.result import Field, PageSize, Result
from tokengrid.writers.display import page_numbers

_MAX_SIDE = 1400  # An A4 page at 120 dpi, where small print can still be read.


@dataclass(frozen=True)
class Mark:
    """The box of a header field, or of a cell in a `row`. `index` picks its colour."""

    name: str
    field: Field
    box: Box
    index: int
    row: str | None


@dataclass(frozen=True)
class Figure:
    """One page. `picture` is a data URL; `bands` has the extent of each row."""

    number: int
    size: PageSize
    picture: str | None
    why_no_picture: str | None
    marks: list[Mark]
    bands: dict[str, Box]


def figures(result: Result, pool: Pool | None) -> Steps[list[Figure]]:
    """The invoice's pages, which `pool` draws from the file that `source` names."""
    numbers = page_numbers(result)
    pictures: dict[int, str] = {}
    cause = None
    if pool and result.source and numbers:
        file = File(Path(result.source).absolute(), result.source, result.part, result.sha256)
        try:
            drawn = yield from wait(draw_pages(pool, file, (numbers[0], numbers[-1]), _MAX_SIDE))
            pictures = dict(zip(numbers, map(_data_url, drawn), strict=False))
        except DocumentError as error:
            # The values were read already, so this only costs the pages their pictures.
            cause = error.message
    marks = _marks(result)
    return [
        Figure(n, result.pages[n - 1], pictures.get(n), cause, marks[n], _bands(marks[n]))
        for n in numbers
    ]


def _data_url(picture: bytes) -> str:
    return "data:image/webp;base64," + b64encode(picture).decode()


def _marks(result: Result) -> defaultdict[int, list[Mark]]:
    groups: dict[str | None, dict[str, Field]] = {None: result.fields}
    groups |= {f"row {index}": item for index, item in enumerate(result.line_items)}
    groups |= {f"tax {index}": tax for index, tax in enumerate(result.taxes)}
    marks: defaultdict[int, list[Mark]] = defaultdict(list)
    for row, fields in groups.items():
        for index, (name, field) in enumerate(fields.items()):
            if field.page and field.box:
                marks[field.page].append(Mark(name, field, field.box, index, row))
    return marks


def _bands(marks: list[Mark]) -> dict[str, Box]:
    rows: defaultdict[str, list[Box]] = defaultdict(list)
    for mark in marks:
        if mark.row:
            rows[mark.row].append(mark.box)
    return {row: union(boxes) for row, boxes in rows.items()}
