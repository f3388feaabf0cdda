"""A line of a scanned page: where it lies, and what OCR read in it."""

import math
import re
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import astuple, replace

STRIP_HEIGHT = 48  # pixels

# Below this, a better model often reads something else.
_SURE = 0.9
_GUESSED = 0.6
# Lengths, in heights of the line. A character of Latin print takes under half of one.
_WORD_LENGTH = 3
_SHORT_LENGTH = 12
_ILLEGIBLE_LENGTH = 20
_ID = re.compile(r"\d{7}")


class Line(Struct, frozen=True, array_like=True):
    """A turned rectangle around a line of text. `angle` is in radians clockwise."""

    x: float
    y: float
    length: float
    height: float
    angle: float

    @property
    def aspect(self) -> float:
        """How many times as long as it is high. The time to read it goes by this."""
        return self.length / self.height

    def turned(self, angle: float) -> "Line":
        """The same place, read in another direction."""
        return replace(self, angle=self.angle + angle)


class StripWords(Struct, frozen=True, array_like=True):
    """The words of one strip. All are one em high, as those of a text layer are.

    Their measures are in the strip's pixels, from its centre.
    """

    texts: list[str] = []
    spans: list[tuple[float, float]] = []
    middle: float = 0.0
    em: float = 0.0


class Strip(Struct, frozen=True, array_like=True):
    """A line that was cut out `STRIP_HEIGHT` pixels high, and read.

    `sureness` is the likelihood of the weakest point of the reading. A strip that was read in
    haste keeps its pixels as `jpeg`, for a second look.
    """

    line: Line
    words: StripWords
    sureness: float
    jpeg: bytes | None = None

    @property
    def is_unsure(self) -> bool:
        """Whether a character may well be wrong or missing."""
        return self.sureness < _SURE

    @property
    def is_guessed(self) -> bool:
        """Whether a character is about as likely to be wrong as right."""
        return self.sureness < _GUESSED

    @property
    def is_prose(self) -> bool:
        """Whether this is too long for a caption or a figure, and holds no account or tax id."""
        return self.line.aspect > _SHORT_LENGTH and not _ID.search(" ".join(self.words.texts))

    def word_middles(self) -> list[tuple[float, float]]:
        """The middle of each word, in the units of the line."""
        line, across = self.line, self.words.middle
        step = line.height / STRIP_HEIGHT
        cos, sin = step * math.cos(line.angle), step * math.sin(line.angle)
        return [
            (line.x + along * cos - across * sin, line.y + along * sin + across * cos)
            for along in ((start + end) / 2 for start, end in self.words.spans)
        ]

    def scaled(self, factor: float) -> "Strip":
        """The same with its line in other units."""
        x, y, length, height, angle = astuple(self.line)
        line = Line(factor * x, factor * y, factor * length, factor * height, angle)
        return replace(self, line=line)


def is_illegible(strips: Sequence[Strip]) -> bool:
    """Whether most of a page is guessed or skipped, as another script or handwriting is."""
    lines = [strip for strip in strips if strip.line.aspect > _WORD_LENGTH]
    lost = sum(
        strip.line.aspect
        for strip in lines
        if strip.is_guessed or len("".join(strip.words.texts)) < strip.line.aspect
    )
    return lost > max(_ILLEGIBLE_LENGTH, sum(strip.line.aspect for strip in lines) / 2)
