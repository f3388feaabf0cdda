"""The way between a page as a viewer shows it and the upright page that the model reads."""

import math

from msgspec import Struct

from tokengrid.boxes import Box, union
from tokengrid.readers.strips import Strip


class Frame(Struct, frozen=True):
    """The original page's size, and what was done to stand its text upright.

    `angle` is the direction of the text on the original page, in radians clockwise. The upright
    page is the smallest that holds the original turned back by it. `moved` pairs the new and the
    old upright box of each word of sideways text that was set again below that page.

    `pictures` are the boxes, on the original page, of the pictures on a page that was read from
    its text layer. `review_reasons` say why the page's words may not be what it shows.
    `draft` holds the lines of a scanned page that was read in haste, for a second look.
    """

    width: float
    height: float
    angle: float = 0.0
    moved: tuple[tuple[Box, Box], ...] = ()
    pictures: tuple[Box, ...] = ()
    review_reasons: tuple[str, ...] = ()
    draft: tuple[Strip, ...] = ()

    @property
    def upright_size(self) -> tuple[float, float]:
        """The width and height of the upright page, without the lines set below it."""
        return turned_size(self.width, self.height, self.angle)

    def restore(self, box: Box) -> Box:
        """The box on the original page that holds what `box` holds on the upright one."""
        if not self.angle and not self.moved:
            return box
        x0, y0, x1, y1 = self._undo_moves(box)
        width, height = self.upright_size
        x, y = (x0 + x1 - width) / 2, (y0 + y1 - height) / 2
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        x, y = x * cos - y * sin + self.width / 2, x * sin + y * cos + self.height / 2
        width, height = turned_size(x1 - x0, y1 - y0, self.angle)
        return (
            round(max(x - width / 2, 0), 2),
            round(max(y - height / 2, 0), 2),
            round(min(x + width / 2, self.width), 2),
            round(min(y + height / 2, self.height), 2),
        )

    def _undo_moves(self, box: Box) -> Box:
        x0, y0, x1, y1 = box
        parts = [
            old
            for new, old in self.moved
            if x0 <= (new[0] + new[2]) / 2 <= x1 and y0 <= (new[1] + new[3]) / 2 <= y1
        ]
        foot = self.upright_size[1]
        if y0 < foot or not parts:
            parts.append((x0, min(y0, foot), x1, min(y1, foot)))
        return union(parts)


def turned_size(width: float, height: float, angle: float) -> tuple[float, float]:
    """The size of the box around a rectangle that is turned by `angle`."""
    cos, sin = abs(math.cos(angle)), abs(math.sin(angle))
    return round(width * cos + height * sin, 2), round(width * sin + height * cos, 2)
