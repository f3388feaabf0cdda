"""Checks a page's words and puts them in reading order: lines, and phrases within lines.

Compiled by Cython. Uncompiled, an array's `data` gives plain floats, quicker than numpy's own.
"""

import re
from typing import NamedTuple

import cython
import numpy as np

from tokengrid import limits
from tokengrid.arrays import Flags, Floats, Ints
from tokengrid.boxes import Box
from tokengrid.document import Page
from tokengrid.errors import DocumentError, ErrorCode

# In text heights.
_LINE_GAP = cython.declare(cython.double, 0.4)
_LINE_SPREAD = cython.declare(cython.double, 0.6)
_PHRASE_GAP = cython.declare(cython.double, 0.8)

_LARGEST = cython.declare(cython.double, limits.MAX_COORDINATE)
_LONGEST = cython.declare(cython.Py_ssize_t, limits.MAX_WORD_CHARACTERS)
_WORD = re.compile(r"\S+")


class PageLayout(NamedTuple):
    """A page's n words in reading order."""

    number: int  # of the page, from 1
    width: float
    height: float
    texts: list[str]
    boxes: Floats  # [n, 4]
    origins: Ints  # [n], each word's index in `Page.words`
    starts_line: Flags  # [n]
    starts_phrase: Flags  # [n]
    text_height: float


def lay_out(page: Page, number: int) -> PageLayout | None:
    """Lay out page `number`, or return None if it is blank. Raises `DocumentError`."""
    texts, boxes = _checked_words(page, number)
    origins = None
    if not _are_single_words(texts):
        texts, boxes, origins = _split_at_spaces(texts, boxes)
        _check_count(len(texts), number)
    if not texts:
        return None

    heights = boxes[:, 3] - boxes[:, 1]
    heights.partition(len(texts) // 2)
    text_height = max(float(heights[len(texts) // 2]), page.height / 2000)
    downwards = ((boxes[:, 1] + boxes[:, 3]) / 2).argsort(kind="stable")
    lowering = boxes.take(downwards, axis=0)
    starts_line = _line_starts(lowering.data, text_height)
    order = downwards.take(np.lexsort((lowering[:, 0], starts_line.cumsum())))
    boxes = boxes.take(order, axis=0)
    return PageLayout(
        number,
        page.width,
        page.height,
        [texts[index] for index in order.tolist()],
        boxes,
        order if origins is None else origins[order],
        starts_line,
        _phrase_starts(boxes.data, starts_line, text_height),
        text_height,
    )


def _checked_words(page: Page, number: int) -> tuple[list[str], Floats]:
    if not (1 / _LARGEST <= page.width <= _LARGEST and 1 / _LARGEST <= page.height <= _LARGEST):
        raise DocumentError(
            ErrorCode.INVALID_DOCUMENT,
            f"page {number} has size {page.width:g} x {page.height:g}; "
            f"width and height must be above zero and at most {_LARGEST:,.0f}",
        )
    _check_count(len(page.words), number)
    texts: list[str] = []
    boxes = np.empty((len(page.words), 4))
    rows: cython.double[:, ::1] = boxes.data
    x0: float
    y0: float
    x1: float
    y1: float
    for word in page.words:
        row = len(texts)
        # Compiled code takes no subclass, such as numpy's strings, for a string.
        text: str = str(word.text)
        if len(text) > _LONGEST:
            raise DocumentError(
                ErrorCode.LIMIT_EXCEEDED,
                f"page {number} has a word of more than {_LONGEST:,} characters",
            )
        x0, y0, x1, y1 = word.box
        if not (-_LARGEST <= x0 <= x1 <= _LARGEST and -_LARGEST <= y0 <= y1 <= _LARGEST):
            raise _bad_box(word.box, row + 1, number)
        rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3] = x0, y0, x1, y1
        texts.append(text)
    return texts, boxes


def _bad_box(box: Box, word: int, number: int) -> DocumentError:
    fault = f"is NaN, infinite or beyond {_LARGEST:,.0f}"
    if (np.abs(box) <= _LARGEST).all():
        fault = "is inverted; the order is [x0, y0, x1, y1]"
    return DocumentError(
        ErrorCode.INVALID_DOCUMENT, f"the box of word {word} on page {number} {fault}"
    )


def _are_single_words(texts: list[str]) -> bool:
    joined: str = "".join(texts)
    return all(texts) and joined.split(maxsplit=1) == [joined]


def _check_count(words: int, number: int) -> None:
    if words > limits.MAX_PAGE_WORDS:
        raise DocumentError(
            ErrorCode.LIMIT_EXCEEDED,
            f"page {number} has more than {limits.MAX_PAGE_WORDS:,} words",
        )


def _split_at_spaces(texts: list[str], boxes: Floats) -> tuple[list[str], Floats, Ints]:
    """Cut runs of text into words that share their box by length, and drop empty ones."""
    words: list[str] = []
    origins: list[int] = []
    shares: list[tuple[float, float]] = []
    for index, text in enumerate(texts):
        for match in _WORD.finditer(text):
            words.append(match[0])
            origins.append(index)
            shares.append((match.start() / len(text), match.end() / len(text)))
        if len(words) > limits.MAX_PAGE_WORDS:
            break
    cut = boxes[origins]
    cut[:, ::2] = cut[:, :1] + np.reshape(shares, (-1, 2)) * (cut[:, 2:3] - cut[:, :1])
    return words, cut, np.array(origins, np.int64)


@cython.cfunc
def _line_starts(boxes: cython.double[:, ::1], text_height: float) -> Flags:
    """Group words, sorted by their vertical middles, into lines."""
    flags = np.zeros(len(boxes), np.bool_)
    starts: cython.uchar[::1] = flags.data
    starts[0] = True
    first: cython.Py_ssize_t = 0
    for word in range(1, len(boxes)):
        gap = _middle(boxes, word) - _middle(boxes, word - 1)
        if gap > 0 and gap > _LINE_GAP * min(_taller(boxes, word), text_height):
            _cut_chain(boxes, starts, first, word - 1, _LINE_SPREAD * text_height)
            starts[word], first = True, word
    _cut_chain(boxes, starts, first, len(boxes) - 1, _LINE_SPREAD * text_height)
    return flags


@cython.cfunc
def _cut_chain(
    boxes: cython.double[:, ::1],
    starts: cython.uchar[::1],
    first: cython.Py_ssize_t,
    last: cython.Py_ssize_t,
    spread: float,
) -> cython.void:
    """Columns with different line spacing chain several lines into one.

    Cut such a chain at its widest gap, preferring its centre so that the cuts stay few.
    """
    while _middle(boxes, last) - _middle(boxes, first) > spread:
        cut, widest = last, -1.0
        step = 2.0 / max(last - first - 1, 1)
        for word in range(first + 1, last + 1):
            off_centre = 1.0 if word == last else abs((word - first - 1) * step - 1)
            gap = (_middle(boxes, word) - _middle(boxes, word - 1)) * (2 - off_centre)
            if gap > widest:
                cut, widest = word, gap
        starts[cut] = True
        # Only the shorter side is a call, which keeps the calls shallow.
        if cut - first < last - cut:
            _cut_chain(boxes, starts, first, cut - 1, spread)
            first = cut
        else:
            _cut_chain(boxes, starts, cut, last, spread)
            last = cut - 1


@cython.cfunc
def _phrase_starts(boxes: cython.double[:, ::1], starts_line: Flags, text_height: float) -> Flags:
    flags = starts_line.copy()
    starts: cython.uchar[::1] = flags.data
    for word in range(1, len(boxes)):
        widest_space = _PHRASE_GAP * min(_taller(boxes, word), 2 * text_height)
        if boxes[word, 0] - boxes[word - 1, 2] > widest_space:
            starts[word] = True
    return flags


@cython.cfunc
def _middle(boxes: cython.double[:, ::1], word: cython.Py_ssize_t) -> float:
    return (boxes[word, 1] + boxes[word, 3]) / 2


@cython.cfunc
def _taller(boxes: cython.double[:, ::1], word: cython.Py_ssize_t) -> float:
    """The height of a word, or of the one before it."""
    return max(boxes[word, 3] - boxes[word, 1], boxes[word - 1, 3] - boxes[word - 1, 1])
