"""What every format is read into: words with four corners, as they lie on the scanned page."""

import re
from collections.abc import Iterable, Sequence

from msgspec import Struct

Point = tuple[float, float]
# Clockwise from the top left of the word as it is read, so the first edge runs along the text.
Corners = tuple[Point, Point, Point, Point]


class Outline(Struct, frozen=True, gc=False):
    """A word, or a run of words, and its corners."""

    text: str
    corners: Corners


class OcrPage(Struct, frozen=True):
    """A page, which may lie on its side."""

    width: float
    height: float
    words: list[Outline]
    number: int | None = None  # in its document, where the file says


class FormatError(Exception):
    """Why a file of a known format cannot be read. The message quotes nothing from the file."""


def rectangle(x0: float, y0: float, x1: float, y1: float) -> Corners:
    """The corners of upright text."""
    if x1 < x0 or y1 < y0:
        raise FormatError("a box has a negative width or height")
    return (x0, y0), (x1, y0), (x1, y1), (x0, y1)


def quadrilateral(points: Sequence[Point], x_scale: float = 1, y_scale: float = 1) -> Corners:
    """Four points as they are; any other polygon as the rectangle around it."""
    points = [(x * x_scale, y * y_scale) for x, y in points]
    if len(points) == 4:
        return points[0], points[1], points[2], points[3]
    if len(points) < 2:
        raise FormatError("a word has no position")
    xs, ys = zip(*points, strict=True)
    return rectangle(min(xs), min(ys), max(xs), max(ys))


def numbers(texts: Iterable[str | None], count: int) -> list[float]:
    """Exactly `count` coordinates, from a format that spells them as text."""
    try:
        values = [float(text or "") for text in texts]
    except ValueError:
        values = []
    if len(values) != count:
        raise FormatError("a coordinate is missing or is not a number")
    return values


def split_words(run: Outline) -> list[Outline]:
    """The words of a run of text, placed as if its lines and its characters were evenly spaced."""
    if len(words := run.text.split()) < 2:
        return [Outline(word, run.corners) for word in words]
    lines = [" ".join(line.split()) for line in run.text.strip().splitlines()]
    columns, rows = max(map(len, lines)), len(lines)
    (x, y), (right_x, right_y), _, (down_x, down_y) = run.corners

    def place(column: float, row: float) -> Point:
        along, down = column / columns, row / rows
        return (
            x + along * (right_x - x) + down * (down_x - x),
            y + along * (right_y - y) + down * (down_y - y),
        )

    return [
        Outline(
            word[0],
            quadrilateral([place(*at) for at in rectangle(word.start(), row, word.end(), row + 1)]),
        )
        for row, line in enumerate(lines)
        for word in re.finditer(r"\S+", line)
    ]
