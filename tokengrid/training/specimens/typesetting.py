"""Sets a specimen's lines as pages of labelled words, in a type and spacing drawn each time."""

from collections.abc import Sequence
from itertools import pairwise
from random import Random

from tokengrid.document import Document, Page, Word
from tokengrid.training.example import NO_ROW, Example
from tokengrid.training.generator.layout import Font, paragraph
from tokengrid.training.generator.text import Token, in_row
from tokengrid.training.specimens.markup import FOOT, PAGE_BREAK, Line

_PAPERS = {"wide": (842.0, 595.0), "narrow": (240.0, 300.0)}
_SMALLEST_TYPE = 6.0
_CELL_GAP = 0.9  # in type sizes


def typeset(lines: Sequence[Line], paper: str, rng: Random) -> Example:
    """The example has tags and rows, and no values."""
    width, height = _PAPERS.get(paper) or rng.choice(((595.0, 842.0), (612.0, 792.0)))
    face = rng.choices(("Helvetica", "Times-Roman"), (4, 1))[0]
    font = Font(face, rng.uniform(7.5, 10.5), rng.uniform(0.88, 1.08), rng.uniform(1.12, 1.6))
    scales = {"": 1.0, "S": rng.uniform(0.68, 0.9), "L": rng.uniform(1.2, 2.2)}
    # A few crowded lines are shrunk on their own rather than the whole page with them.
    fits = sorted(_fit(line, font, scales, width) for line in lines)
    font = font.scaled(max(fits[len(fits) // 12], _SMALLEST_TYPE / font.size))
    gap, row_gap = font.size * rng.uniform(0.8, 2.6), font.size * rng.choice((0, 0.2, 0.5, 1))

    pages: list[list[tuple[Token, Word]]] = [[]]
    heights, y, row = [height], rng.uniform(25, 60), NO_ROW
    for at, line in enumerate(lines):
        if line.mark == PAGE_BREAK:
            pages.append([])
            heights.append(height)
            y = rng.uniform(25, 60)
        elif line.mark == FOOT:
            rest = [other.mark for other in lines[at + 1 :]] + [PAGE_BREAK]
            y = max(y + gap, height - 30 - rest.index(PAGE_BREAK) * font.size * font.leading)
        elif not line.cells:
            y += gap * rng.uniform(0.7, 1.3)
        else:
            row += line.mark == "*"
            y += row_gap * (line.mark == "*")
            fitted = font.scaled(max(_fit(line, font, scales, width), 0.75))
            y += fitted.size * font.leading * max(scales[cell.size] for cell in line.cells)
            pages[-1] += _set_line(line, fitted, scales, width, y, row)
            heights[-1] = max(heights[-1], y + 20)
            is_last = line.mark and at + 1 < len(lines) and not lines[at + 1].mark
            y += row_gap * rng.random() if is_last else 0
    sheets = [
        Page(max([width, *(word.box[2] for _, word in page)]), tall, [word for _, word in page])
        for page, tall in zip(pages, heights, strict=True)
    ]
    tags = [[token.tag for token, _ in page] for page in pages]
    return Example(Document(sheets), tags, [[t.row for t, _ in page] for page in pages], {}, [])


def _fit(line: Line, font: Font, scales: dict[str, float], width: float) -> float:
    """The share of the type's size, at most 1, at which a line's cells stay apart and on paper."""
    edges = [(0.0, 0.0, 0.0)]  # anchor, and how far the text reaches to its left and right
    for cell in line.cells:
        length = font.measure(cell.text) * scales[cell.size]
        edges.append((cell.anchor * width, length * cell.align, length * (1 - cell.align)))
    shares = [
        (after[0] - before[0]) / (before[2] + after[1] + _CELL_GAP * font.size)
        for before, after in pairwise([*edges, (width, 0.0, 0.0)])
    ]
    return min(1.0, *shares)


def _set_line(
    line: Line, font: Font, scales: dict[str, float], width: float, bottom: float, row: int
) -> list[tuple[Token, Word]]:
    placed, free = [], 0.0
    for cell in line.cells:
        sized = font.scaled(scales[cell.size])
        block = paragraph(in_row(cell.text, row), sized, float("inf"))
        left = max(cell.anchor * width - block.width * cell.align, free)
        words = block.flatten(left, bottom - sized.size + cell.drop * font.size * font.leading)
        placed += [(token, Word(token.text, box)) for token, box in words]
        free = left + block.width + _CELL_GAP * font.size
    return placed
