"""Checks a page's words and puts them in reading order: lines, and phrases within lines."""

import re
from dataclasses import dataclass
from itertools import chain

import numpy as np

from tokengrid import limits
from tokengrid.arrays import Flags, Floats, Ints
from tokengrid.document import Page
from tokengrid.errors import DocumentError, ErrorCode

# In text heights.
_LINE_GAP = 0.4
_LINE_SPREAD = 0.6
_PHRASE_GAP = 0.8

_WORD = re.compile(r"\S+")


@dataclass(frozen=True, slots=True)
class PageLayout:
    """A page's n words in reading order."""

    texts: list[str]
    boxes: Floats  # [n, 4]
    origins: Ints  # [n], each word's index in `Page.words`
    starts_line: Flags  # [n]
    starts_phrase: Flags  # [n]
    text_height: float


def lay_out(page: Page, number: int) -> PageLayout | None:
    """Lay out page `number`, or return None if it is blank. Raises `DocumentError`."""
    texts, boxes = _checked_words(page, number)
    origins = np.arange(len(texts))
    if " ".join(texts).split() != texts:
        texts, boxes, origins = _split_at_spaces(texts, boxes)
        _check_count(len(texts), number)
    if not texts:
        return None

    heights = boxes[:, 3] - boxes[:, 1]
    median = np.partition(heights, len(texts) // 2)[len(texts) // 2]
    text_height = max(float(median), page.height / 2000)
    middles = (boxes[:, 1] + boxes[:, 3]) / 2
    downwards = np.argsort(middles, kind="stable")
    starts_line = _line_starts(middles[downwards], heights[downwards], text_height)
    order = downwards[np.lexsort((boxes[downwards, 0], starts_line.cumsum()))]

    boxes, heights = boxes[order], heights[order]
    starts_phrase = starts_line.copy()
    widest_space = _PHRASE_GAP * np.minimum(np.maximum(heights[1:], heights[:-1]), 2 * text_height)
    starts_phrase[1:] |= boxes[1:, 0] - boxes[:-1, 2] > widest_space
    texts = [texts[i] for i in order.tolist()]
    return PageLayout(texts, boxes, origins[order], starts_line, starts_phrase, text_height)


def _checked_words(page: Page, number: int) -> tuple[list[str], Floats]:
    largest = limits.MAX_COORDINATE
    if not (1 / largest <= page.width <= largest and 1 / largest <= page.height <= largest):
        raise DocumentError(
            ErrorCode.INVALID_DOCUMENT,
            f"page {number} has size {page.width:g} x {page.height:g}; "
            f"width and height must be above zero and at most {largest:,.0f}",
        )
    _check_count(len(page.words), number)
    texts = [word.text for word in page.words]
    if max(map(len, texts), default=0) > limits.MAX_WORD_CHARACTERS:
        raise DocumentError(
            ErrorCode.LIMIT_EXCEEDED,
            f"page {number} has a word of more than {limits.MAX_WORD_CHARACTERS:,} characters",
        )
    corners = chain.from_iterable([word.box for word in page.words])
    boxes = np.fromiter(corners, np.float64, 4 * len(texts)).reshape(-1, 4)
    for good, fault in (
        (np.abs(boxes) <= largest, f"is NaN, infinite or beyond {largest:,.0f}"),
        (boxes[:, :2] <= boxes[:, 2:], "is inverted; the order is [x0, y0, x1, y1]"),
    ):
        if not good.all():
            word = int(np.argmin(good.all(axis=1))) + 1
            raise DocumentError(
                ErrorCode.INVALID_DOCUMENT, f"the box of word {word} on page {number} {fault}"
            )
    return texts, boxes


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


def _line_starts(middles: Floats, heights: Floats, text_height: float) -> Flags:
    """Group words, sorted by their vertical middles, into lines."""
    gaps = middles[1:] - middles[:-1]
    starts = np.ones(len(middles), np.bool_)
    starts[1:] = gaps > _LINE_GAP * np.minimum(np.maximum(heights[1:], heights[:-1]), text_height)

    # Columns with different line spacing chain several lines into one. Cut such a chain at
    # its widest gap, preferring its centre so that the cuts stay few.
    firsts = np.flatnonzero(starts)
    lasts = np.append(firsts[1:], len(middles)) - 1
    spread = _LINE_SPREAD * text_height
    wide = middles[lasts] - middles[firsts] > spread
    chains = list(zip(firsts[wide].tolist(), lasts[wide].tolist(), strict=True))
    while chains:
        first, last = chains.pop()
        if middles[last] - middles[first] > spread:
            centrality = 2 - np.abs(np.linspace(-1, 1, last - first))
            cut = first + 1 + int(np.argmax(gaps[first:last] * centrality))
            starts[cut] = True
            chains += [(first, cut - 1), (cut, last)]
    return starts
