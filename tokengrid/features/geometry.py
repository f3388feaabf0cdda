"""Fills the rows of `Features.geometry`, and cuts pages into tiles. Compiled by Cython."""

import cython
import numpy as np
from cython.cimports.libc.math import log, log1p

from tokengrid.arrays import Floats, Ints
from tokengrid.features.layout import PageLayout
from tokengrid.features.tensors import Geometry
from tokengrid.network.architecture import Architecture

# The columns as C integers, since looking one up would cost more than all that is done with it.
_TOP = cython.declare(cython.int, Geometry.TOP)
_BOTTOM = cython.declare(cython.int, Geometry.BOTTOM)
_LEFT = cython.declare(cython.int, Geometry.LEFT)
_RIGHT = cython.declare(cython.int, Geometry.RIGHT)
_MIDDLE = cython.declare(cython.int, Geometry.MIDDLE)
_PHRASE_LEFT = cython.declare(cython.int, Geometry.PHRASE_LEFT)
_PHRASE_RIGHT = cython.declare(cython.int, Geometry.PHRASE_RIGHT)
_PHRASE = cython.declare(cython.int, Geometry.PHRASE)
_IDENTITY = cython.declare(cython.int, Geometry.IDENTITY)
_ORDER = cython.declare(cython.int, Geometry.ORDER)
_X0 = cython.declare(cython.int, Geometry.X0)
_Y0 = cython.declare(cython.int, Geometry.Y0)
_X1 = cython.declare(cython.int, Geometry.X1)
_Y1 = cython.declare(cython.int, Geometry.Y1)
_HEIGHT = cython.declare(cython.int, Geometry.HEIGHT)
_GAP_ABOVE = cython.declare(cython.int, Geometry.GAP_ABOVE)
_STARTS_LINE = cython.declare(cython.int, Geometry.STARTS_LINE)
_STARTS_PHRASE = cython.declare(cython.int, Geometry.STARTS_PHRASE)
_ENDS_PHRASE = cython.declare(cython.int, Geometry.ENDS_PHRASE)
_PHRASE_WIDTH = cython.declare(cython.int, Geometry.PHRASE_WIDTH)
_MAGNITUDE = cython.declare(cython.int, Geometry.MAGNITUDE)
_IS_LARGEST = cython.declare(cython.int, Geometry.IS_LARGEST)
_PROGRESS = cython.declare(cython.int, Geometry.PROGRESS)
_FIRST_TILE = cython.declare(cython.int, Geometry.FIRST_TILE)
_LAST_TILE = cython.declare(cython.int, Geometry.LAST_TILE)

_COLUMNS = len(Geometry)
# In text heights.
_WIDEST_GAP = cython.declare(cython.double, 6)
_TALLEST = cython.declare(cython.double, 3)


def describe(
    layouts: list[PageLayout], numbers: Floats, architecture: Architecture
) -> tuple[Floats, list[int], Ints]:
    """A document's geometry, the words in each of its tiles, and `Transcript.places`.

    `numbers` holds the identity and the magnitude of each of its words.
    """
    geometry = np.zeros((len(numbers), _COLUMNS), np.float32)
    places = np.empty((4, len(numbers)), np.int32)
    # Uncompiled, a memoryview gives plain floats, which are much quicker than an array's.
    rows: cython.float[:, ::1] = geometry.data
    values: cython.float[:, :] = numbers.data
    ends: list[int] = []
    start: cython.Py_ssize_t = 0
    for layout in layouts:
        end: cython.Py_ssize_t = start + len(layout.texts)
        _describe_words(rows, start, layout)
        _describe_numbers(rows, start, end, values)
        places[0, start:end] = layout.number - 1
        while start < end:
            start = _cut_tile(rows, start, end, architecture)
            ends.append(start)
    if architecture.kind == "paper":
        _put_on_grid(geometry, architecture)
    return geometry, _mark_tiles(rows, places.data, ends, architecture.grid_rows), places


@cython.cfunc
def _describe_words(
    rows: cython.float[:, ::1], start: cython.Py_ssize_t, layout: PageLayout
) -> cython.void:
    """Fill the columns that follow from boxes alone, for a page whose first row is `start`."""
    boxes: cython.double[:, ::1] = layout.boxes.data
    starts_line: cython.uchar[::1] = layout.starts_line.data
    starts_phrase: cython.uchar[::1] = layout.starts_phrase.data
    width: float = layout.width
    height: float = layout.height
    unit: float = layout.text_height
    count = len(boxes)
    first: cython.Py_ssize_t = start
    phrase: cython.Py_ssize_t = 0
    left = right = line_middle = gap_above = 0.0
    for word in range(count):
        row = start + word
        x0, y0, x1, y1 = boxes[word, 0], boxes[word, 1], boxes[word, 2], boxes[word, 3]
        rows[row, _X0], rows[row, _X1] = _share(x0 / width), _share(x1 / width)
        rows[row, _Y0], rows[row, _Y1] = _share(y0 / height), _share(y1 / height)
        top, bottom = y0 / unit, y1 / unit
        middle = (top + bottom) / 2
        if starts_line[word]:
            gap = min(max(middle - line_middle, 0.0), _WIDEST_GAP) if word else _WIDEST_GAP
            line_middle, gap_above = middle, log(gap + 0.2) - 0.5
            rows[row, _STARTS_LINE] = 1
        rows[row, _MIDDLE], rows[row, _GAP_ABOVE] = middle, gap_above
        rows[row, _HEIGHT] = min(bottom - top, _TALLEST) - 1
        rows[row, _ORDER], rows[row, _PROGRESS] = word, word / count
        if starts_phrase[word]:
            first, left, right = row, x0, x1
        elif x1 > right:
            right = x1
        if word + 1 == count or starts_phrase[word + 1]:
            _describe_phrase(rows, first, row, phrase, left / unit, right / unit)
            phrase += 1


@cython.cfunc
def _share(value: float) -> float:
    return 0.0 if value <= 0 else 1.0 if value > 1 else value


@cython.cfunc
def _describe_phrase(
    rows: cython.float[:, ::1],
    first: cython.Py_ssize_t,
    last: cython.Py_ssize_t,
    phrase: cython.Py_ssize_t,
    left: float,
    right: float,
) -> cython.void:
    width = log1p(right - left) / 2 - 1
    rows[first, _STARTS_PHRASE] = rows[last, _ENDS_PHRASE] = 1
    for row in range(first, last + 1):
        rows[row, _PHRASE], rows[row, _PHRASE_WIDTH] = phrase, width
        rows[row, _PHRASE_LEFT], rows[row, _PHRASE_RIGHT] = left, right


@cython.cfunc
def _describe_numbers(
    rows: cython.float[:, ::1],
    start: cython.Py_ssize_t,
    end: cython.Py_ssize_t,
    numbers: cython.float[:, :],
) -> cython.void:
    largest = 1.0
    for row in range(start, end):
        rows[row, _IDENTITY] = numbers[row, 0]
        if numbers[row, 1] > largest:
            largest = numbers[row, 1]
    for row in range(start, end):
        magnitude: float = numbers[row, 1]
        if magnitude:
            rows[row, _MAGNITUDE], rows[row, _IS_LARGEST] = (
                magnitude / largest,
                magnitude == largest,
            )


@cython.cfunc
def _cut_tile(
    rows: cython.float[:, ::1],
    start: cython.Py_ssize_t,
    page_end: cython.Py_ssize_t,
    architecture: Architecture,
) -> cython.Py_ssize_t:
    """Where the tile from `start` ends: between lines, and with no more than the network takes.

    Its words get the cells of the compact network, which has a band of rows for each line.
    """
    band: cython.Py_ssize_t = architecture.line_rows
    grid_rows: cython.Py_ssize_t = architecture.grid_rows
    most_words: cython.Py_ssize_t = architecture.tile_words
    top: cython.Py_ssize_t = 0
    line_start = start
    for row in range(start, page_end):
        if row > start and rows[row, _STARTS_LINE]:
            top, line_start = top + band, row
        if top + band > grid_rows or row - start == most_words:
            return line_start if line_start > start else row
        rows[row, _TOP], rows[row, _BOTTOM], rows[row, _RIGHT] = top, top + band, 1
    return page_end


def _put_on_grid(geometry: Floats, architecture: Architecture) -> None:
    """Give words the cells of the paper's grid over the page. Even the smallest gets one."""
    for near, far, start, end, count in (
        (_TOP, _BOTTOM, _Y0, _Y1, architecture.grid_rows),
        (_LEFT, _RIGHT, _X0, _X1, architecture.grid_columns),
    ):
        geometry[:, near] = np.minimum(np.rint(geometry[:, start] * count), count - 1)
        geometry[:, far] = np.maximum(np.rint(geometry[:, end] * count), geometry[:, near] + 1)


@cython.cfunc
def _mark_tiles(
    rows: cython.float[:, ::1], places: cython.int[:, ::1], ends: list[int], grid_rows: cython.int
) -> list[int]:
    """Mark the first and the last tile, number lines, phrases and cells, and give the sizes."""
    sizes = []
    start: cython.Py_ssize_t = 0
    line: cython.int = 0
    phrase: cython.int = 0
    for tile in range(len(ends)):
        end: cython.Py_ssize_t = ends[tile]
        is_first, is_last = tile == 0, tile == len(ends) - 1
        for row in range(start, end):
            rows[row, _FIRST_TILE], rows[row, _LAST_TILE] = is_first, is_last
            line += rows[row, _STARTS_LINE] > 0
            phrase += rows[row, _STARTS_PHRASE] > 0
            cell: cython.int = int(rows[row, _TOP] + rows[row, _BOTTOM])
            places[1, row], places[2, row] = line, phrase
            places[3, row] = tile * grid_rows + cell // 2
        sizes.append(end - start)
        start = end
    return sizes
