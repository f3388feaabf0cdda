"""Sets text in blocks and composes blocks. Sizes are in points; nothing is rendered.

A word's box is as high as its font's size, as the PDF reader reports it.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from reportlab.pdfbase.pdfmetrics import stringWidth

from tokengrid.boxes import Box
from tokengrid.training.generator.text import Text, Token

LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0  # the share of the spare room that goes before a block
_BOLD_FACES = {
    "Helvetica": "Helvetica-Bold",
    "Times-Roman": "Times-Bold",
    "Courier": "Courier-Bold",
}


@cache
class _LetterWidths(dict[str, float]):
    """Widths at size 1 in one face. An accented letter is as wide as its base."""

    def __init__(self, face: str) -> None:
        self.face = face

    def __missing__(self, letter: str) -> float:
        base = unicodedata.normalize("NFD", letter)[0]
        self[letter] = stringWidth(base if base.isascii() else "o", self.face, 1)
        return self[letter]


@dataclass(frozen=True)
class Font:
    """`stretch` widens a standard face, to stand for the many others; `leading` is in sizes."""

    face: str
    size: float
    stretch: float = 1.0
    leading: float = 1.2

    def scaled(self, factor: float) -> "Font":
        return Font(self.face, self.size * factor, self.stretch, self.leading)

    def bold(self) -> "Font":
        return replace(self, face=_BOLD_FACES.get(self.face, self.face))

    def widths(self, words: Iterable[str]) -> list[float]:
        letter, scale = _LetterWidths(self.face).__getitem__, self.size * self.stretch
        return [sum(map(letter, word)) * scale for word in words]

    def measure(self, text: Text) -> float:
        """The width of a text on one line."""
        return self.widths([" ".join([token.text for token in text])])[0]


@dataclass(slots=True)
class Block:
    """A rectangle that holds words and further blocks, placed from its top left corner."""

    width: float = 0.0
    height: float = 0.0
    parts: Sequence[tuple[float, float, "Block"]] = ()
    words: Sequence[tuple[Token, Box]] = ()

    def flatten(self, x: float = 0.0, y: float = 0.0) -> Iterator[tuple[Token, Box]]:
        """Every word inside, with the block's corner at (x, y)."""
        for token, (x0, y0, x1, y1) in self.words:
            yield token, (x + x0, y + y0, x + x1, y + y1)
        for dx, dy, part in self.parts:
            yield from part.flatten(x + dx, y + dy)


def paragraph(text: Text, font: Font, width: float, align: float = LEFT) -> Block:
    """Wrap at `width`. The block is as wide as its longest line, which one word can overrun."""
    if not text:
        return Block()
    space, *widths = font.widths([" ", *[token.text for token in text]])
    height, pitch = font.size, font.size * font.leading
    lines: list[list[tuple[Token, Box]]] = [[]]
    x = 0.0
    for token, word_width in zip(text, widths, strict=True):
        if x and x + word_width > width + 0.01:
            lines.append([])
            x = 0.0
        lines[-1].append((token, (x, 0.0, x + word_width, height)))
        x += word_width + space
    blocks = [Block(line[-1][1][2], pitch, words=line) for line in lines]
    return blocks[0] if len(blocks) == 1 else stack(blocks, align=align)


def lines(texts: Iterable[Text], font: Font, width: float, align: float = LEFT) -> Block:
    """One paragraph under another."""
    return stack([paragraph(text, font, width, align) for text in texts], align=align)


def place(parts: Sequence[tuple[float, float, Block]]) -> Block:
    """The smallest block that holds these parts."""
    width = height = 0.0
    for x, y, part in parts:
        width, height = max(width, x + part.width), max(height, y + part.height)
    return Block(width, height, parts)


def within(block: Block, width: float, align: float) -> Block:
    """Align a block in a wider one."""
    spare = max(width - block.width, 0.0)
    return Block(block.width + spare, block.height, [(spare * align, 0.0, block)])


def stack(blocks: Sequence[Block], gap: float = 0.0, align: float = LEFT) -> Block:
    """One block under another. Blocks of no height take no gap."""
    width = max([block.width for block in blocks], default=0.0)
    parts, y = [], 0.0
    for block in blocks:
        if block.height:
            parts.append(((width - block.width) * align, y, block))
            y += block.height + gap
    return Block(width, max(y - gap, 0.0), parts)


def beside(blocks: Sequence[Block], gap: float, vertical: float = 0.0) -> Block:
    """One block after another; `vertical` is 0 for level tops and 1 for level bottoms."""
    height = max([block.height for block in blocks], default=0.0)
    parts, x = [], 0.0
    for block in blocks:
        parts.append((x, (height - block.height) * vertical, block))
        x += block.width + gap
    return Block(max(x - gap, 0.0), height, parts)


def spread(blocks: Sequence[Block], width: float, gap: float, reach: float = 1.0) -> Block:
    """Side by side, sharing `reach` of the spare width as gaps; stacked if they do not fit."""
    spare = width - sum([block.width for block in blocks])
    gaps = max(len(blocks) - 1, 1)
    if spare < gap * gaps:
        return stack(blocks, gap)
    return beside(blocks, max(gap, spare * reach / gaps))


def grid(
    rows: Sequence[Sequence[Block]], aligns: Sequence[float], gap: float, row_gap: float = 0.0
) -> Block:
    """Rows of cells in columns that are as wide as their widest cell."""
    widths = [max([cell.width for cell in column]) for column in zip(*rows, strict=True)]
    return stack([beside(list(map(within, row, widths, aligns)), gap) for row in rows], row_gap)
