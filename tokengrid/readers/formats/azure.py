"""Azure: Form Recognizer and Read (2 and 3), Document Intelligence, Content Understanding."""

import msgspec
from msgspec import Struct

from tokengrid.readers.formats.outlines import FormatError, OcrPage, Outline, numbers, quadrilateral


class _Node(Struct, rename="camel"):
    pass


class _Point(_Node):
    x: float
    y: float


class _Word(_Node):
    """Each generation has its own names for a word's text and its corners."""

    text: str = ""
    content: str = ""
    bounding_box: list[float] = []
    polygon: list[float | _Point] = []  # The SDKs save points, the REST API bare numbers.
    source: str = ""  # "D(page,x1,y1,...,x4,y4)"

    def outline(self, scale: float) -> Outline:
        if self.source:
            flat = numbers(self.source.removesuffix(")").split(",")[1:], 8)
        else:
            flat = list(self.bounding_box)
            for part in self.polygon:
                flat += (part.x, part.y) if isinstance(part, _Point) else (part,)
        if len(flat) % 2:
            raise FormatError("a polygon has an odd number of coordinates")
        points = list(zip(flat[::2], flat[1::2], strict=True))
        return Outline(self.text or self.content, quadrilateral(points, scale, scale))


class _Line(_Node):
    words: list[_Word] = []


class _Page(_Node):
    width: float
    height: float
    unit: str | None = None
    words: list[_Word] = []
    lines: list[_Line] = []
    page_number: int | None = None
    page: int | None = None  # Its name up to version 2.

    def read(self, unit: str | None) -> OcrPage:
        # A PDF is measured in inches. In points, boxes are where they would be in the PDF itself.
        scale = 72 if (self.unit or unit) == "inch" else 1
        words = self.words or [word for line in self.lines for word in line.words]
        outlines = [word.outline(scale) for word in words]
        return OcrPage(
            self.width * scale, self.height * scale, outlines, self.page_number or self.page
        )


class _Response(_Node):
    """A result, or one of the envelopes that a result comes in."""

    status: str = "succeeded"
    analyze_result: "_Response | None" = None
    result: "_Response | None" = None
    contents: "list[_Response]" = []
    unit: str | None = None
    read_results: list[_Page] = []
    pages: list[_Page] = []

    def read(self) -> list[OcrPage]:
        own = [page.read(self.unit) for page in self.read_results or self.pages]
        inner = filter(None, (self.analyze_result, self.result, *self.contents))
        return own or [page for part in inner for page in part.read()]


def read(text: str) -> list[OcrPage]:
    """A finished operation, or its result alone."""
    response = msgspec.json.decode(text, type=_Response)
    if response.status.lower() != "succeeded":
        raise FormatError("the analysis has not succeeded")
    pages = response.read()
    if not any(page.words for page in pages) and '"documentResults"' in text:
        raise FormatError("it holds no words; analyse the file with includeTextDetails=true")
    return pages
