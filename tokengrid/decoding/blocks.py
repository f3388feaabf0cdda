"""Joins the runs of one tag into the blocks that a name or an address is printed as."""

import re
from collections.abc import Callable
from typing import Final

from tokengrid.decoding import weights
from tokengrid.decoding.spans import Span, Words, joined
from tokengrid.schema import Kind

_STARTS_IBAN: Final = re.compile(r"[A-Z]{2}\d\d")


def join_blocks(
    words: Words, runs: list[Span], kind: Kind, clash: Callable[[Span, Span], bool] | None = None
) -> list[Span]:
    """Join runs, given in reading order, that continue one another and do not `clash`."""
    if len(runs) < 2 or kind not in weights.REACH:
        return runs
    blocks: list[list[Span]] = []
    for run in runs:
        for block in reversed(blocks[-weights.MOST_OPEN_BLOCKS :]):
            if _continues(words, block, run, kind) and not (clash and clash(block[-1], run)):
                block.append(run)
                break
        else:
            blocks.append([run])
    return [joined(block) for block in blocks]


def _continues(words: Words, block: list[Span], run: Span, kind: Kind) -> bool:
    last, first = block[-1].indices[-1], run.indices[0]
    along, below = weights.REACH[kind]
    if (
        words.pages[last] != words.pages[first]
        or min(block[-1].score, run.score) < weights.LEAST_TO_JOIN
    ):
        return False
    low, high = words.height(last), words.height(first)
    if low > high:
        low, high = high, low
    if high > weights.MOST_HEIGHT_RATIO * low:
        return False
    if kind == "text" and _repeats(words, block[-1], run):
        return False
    if words.lines[last] == words.lines[first]:
        return words.boxes[first][0] - words.boxes[last][2] <= along * high
    if kind == "iban" and _STARTS_IBAN.match(words.texts[first]):
        return False
    if not below or words.boxes[first][1] - words.boxes[last][3] > below * high:
        return False
    left = min(words.boxes[above.indices[0]][0] for above in block[-weights.BLOCK_MARGIN_RUNS :])
    return words.boxes[first][0] < words.boxes[last][2] and words.boxes[run.indices[-1]][2] > left


def stands_under(words: Words, name: Span, address: Span) -> bool:
    """Whether an address follows a name, on its line or at most two lines further down."""
    last, first = name.indices[-1], address.indices[0]
    if first <= last or words.pages[first] != words.pages[last]:
        return False
    height = words.height(first)
    x0, y0, _, _ = words.boxes[first]
    if words.lines[first] == words.lines[last]:
        return x0 - words.boxes[last][2] < weights.ADDRESS_BESIDE_NAME * height
    if y0 - words.boxes[last][3] > weights.ADDRESS_BELOW_NAME * height:
        return False
    left, _, right, _ = words.box(name.indices)
    return x0 < right and words.box(address.indices)[2] > left


def wrapped(words: Words, span: Span, step: int) -> list[int]:
    """The phrase right under (`step` 1) or over (-1) a span, where its cell may go on."""
    index = span.indices[0]
    left, top, right, bottom = words.box(span.indices)
    # Text beside the cell may make a line of its own between the two.
    for line in (words.lines[index] + step, words.lines[index] + 2 * step):
        for other in words.on_line(line):
            x0, y0, x1, y1 = words.boxes[other]
            is_near = max(y0 - bottom, top - y1) < weights.WRAP_GAP * words.height(index)
            if is_near and x0 < right and x1 > left and words.pages[other] == words.pages[index]:
                return [other, *words.beside(other, 1, weights.MOST_DATE_WORDS)]
    return []


def _repeats(words: Words, upper: Span, lower: Span) -> bool:
    """A name under its logo starts with the same word, and is no second line of it."""
    return words.texts[upper.indices[0]].casefold() == words.texts[lower.indices[0]].casefold()
