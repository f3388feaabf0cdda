"""What Google's Document AI and Vision share: their JSON spelling, polygons and tokens."""

import re
from collections.abc import Iterable
from typing import TypeVar

import msgspec
from msgspec import Struct

from tokengrid.readers.formats.outlines import Corners, Outline, quadrilateral

T = TypeVar("T")

_UNDERSCORE_IN_KEY = re.compile(r'_([a-z])(?=\w{0,40}"\s*:)')


class Message(Struct, rename="camel"):
    """A protocol buffer, whose JSON leaves out every zero."""


class _Vertex(Message):
    x: float = 0
    y: float = 0


class Polygon(Message):
    """In pixels, in fractions of the page, or in both."""

    vertices: list[_Vertex] = []
    normalized_vertices: list[_Vertex] = []

    def corners(self, width: float, height: float) -> Corners:
        """In the units of a page of this size."""
        if self.normalized_vertices:
            return quadrilateral([(v.x, v.y) for v in self.normalized_vertices], width, height)
        return quadrilateral([(v.x, v.y) for v in self.vertices])


def decode(text: str, message: type[T]) -> T:
    """Keys may be in camel case or in snake case, and 64-bit integers are strings."""
    camel_case = _UNDERSCORE_IN_KEY.sub(lambda match: match[1].upper(), text)
    return msgspec.json.decode(camel_case, type=message, strict=False)


def join_tokens(tokens: Iterable[Outline]) -> list[Outline]:
    """Google cuts `$1.00` and `A-17` apart. White space at a token's end parts two words."""
    runs: list[list[Outline]] = []
    for token in tokens:
        if not runs or runs[-1][-1].text[-1:].isspace() or token.text[:1].isspace():
            runs.append([])
        runs[-1].append(token)
    return [
        Outline(
            "".join(token.text for token in run),
            (run[0].corners[0], run[-1].corners[1], run[-1].corners[2], run[0].corners[3]),
        )
        for run in runs
    ]
