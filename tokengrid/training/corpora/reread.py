"""Generated invoices as the real readers deliver them, from a PDF's text layer or from a scan."""

from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from itertools import count, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from tokengrid.boxes import overlaps
from tokengrid.document import Page
from tokengrid.readers import Reading, read_file
from tokengrid.readers.frame import Frame
from tokengrid.readers.render import page_images
from tokengrid.schema import BACKGROUND
from tokengrid.training.example import NO_ROW, UNKNOWN_TAG, Example
from tokengrid.training.generator import generate
from tokengrid.training.generator.pdf import to_pdf

_POINTS_AN_INCH = 72


class Rereading(NamedTuple):
    """A generated invoice and what a reader made of it."""

    printed: Example
    reading: Reading
    boxes: list[NDArray[np.float64]]  # a page's read words [n, 4], back on the printed page


def through_text_layers(documents: int, seed: int) -> Iterator[Rereading]:
    for example in islice(_invoices(Random(f"pdfs/{seed}")), documents):
        with TemporaryDirectory() as folder:
            reading = read_file(_print(example, Path(folder)), "never")
        pages = zip(reading.document.pages, reading.frames, strict=True)
        yield Rereading(example, reading, [_shown_boxes(page, frame) for page, frame in pages])


def through_scans(documents: int, seed: int) -> Iterator[Rereading]:
    """Invoices of one page only, since OCR is slow."""
    rng = Random(f"scans/{seed}")
    examples = (e for e in _invoices(rng) if len(e.document.pages) == 1)
    for example in islice(examples, documents):
        (page,) = example.document.pages
        size = np.array([page.width, page.height])
        side = round(size.max() * rng.choice((120, 150, 200, 200, 300)) / _POINTS_AN_INCH)
        degrees = rng.gauss(0, rng.choice((0.3, 1.0)))
        with TemporaryDirectory() as folder:
            (image,) = page_images(_print(example, Path(folder)), side)
            scan = Path(folder, "scan.jpg")
            scan.write_bytes(_scan(image, degrees, rng))
            reading = read_file(scan)
        (frame,) = reading.frames
        boxes = _shown_boxes(reading.document.pages[0], frame) * page.width / frame.width
        yield Rereading(example, reading, [_turned_back(boxes, size / 2, np.radians(degrees))])


def relabel(rereading: Rereading) -> Example:
    """The read words, each with the label of the printed words that it covers."""
    printed = rereading.printed
    labels = [
        [_label([(tags[i], rows[i]) for i in np.flatnonzero(own)]) for own in sources(boxes, page)]
        for boxes, page, tags, rows in zip(
            rereading.boxes, printed.document.pages, printed.tags, printed.rows, strict=True
        )
    ]
    rows = [[row for _, row in page] for page in labels]
    return replace(
        printed,
        document=rereading.reading.document,
        tags=[[tag for tag, _ in page] for page in labels],
        rows=rows,
        rows_known=_items(rows) == _items(printed.rows),
    )


def sources(boxes: NDArray[np.float64], printed: Page) -> NDArray[np.bool_]:
    """[read, printed]: whether one word covers most of the other, in type of a like size."""
    others = np.array([word.box for word in printed.words]).reshape(-1, 4)
    sizes, other_sizes = boxes[:, 2:] - boxes[:, :2], others[:, 2:] - others[:, :2]
    smaller = np.minimum.outer(sizes.prod(1), other_sizes.prod(1))
    ratio = np.divide.outer(sizes[:, 1], other_sizes[:, 1])  # tells a stamp from the text under it
    found: NDArray[np.bool_] = (
        (overlaps(boxes, others) > 0.4 * smaller) & (ratio > 0.4) & (ratio < 2.5)
    )
    return found


def _invoices(rng: Random) -> Iterator[Example]:
    """From seeds far above the low ones, which are kept for testing."""
    return map(generate, count(rng.randrange(2**62, 2**63)))


def _label(labels: list[tuple[str, int]]) -> tuple[str, int]:
    """A value that ran into its caption or its currency keeps its tag."""
    for ignored in ((BACKGROUND, "currency"), (BACKGROUND,), ()):
        if values := {label for label in labels if label[0] not in ignored}:
            return values.pop() if len(values) == 1 else (UNKNOWN_TAG, NO_ROW)
    return UNKNOWN_TAG, NO_ROW


def _items(rows: list[list[int]]) -> set[int]:
    return {row for page in rows for row in page} - {NO_ROW}


def _print(example: Example, folder: Path) -> Path:
    path = folder / "invoice.pdf"
    path.write_bytes(to_pdf(example))
    return path


def _scan(image: Image.Image, degrees: float, rng: Random) -> bytes:
    turned = image.convert("L").rotate(degrees, Image.Resampling.BICUBIC, fillcolor=255)
    pixels = np.asarray(turned.filter(ImageFilter.GaussianBlur(rng.uniform(0.2, 1.0))), np.float32)
    grain = np.random.default_rng(rng.getrandbits(32)).normal(0, rng.uniform(1, 10), pixels.shape)
    pixels = pixels * rng.uniform(0.7, 0.9) + 20 + grain
    jpeg = BytesIO()
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(
        jpeg, "JPEG", quality=rng.randint(25, 85)
    )
    return jpeg.getvalue()


def _shown_boxes(page: Page, frame: Frame) -> NDArray[np.float64]:
    """Each word's box, moved to its place on the file's page. It keeps its upright size."""
    upright = np.array([word.box for word in page.words]).reshape(-1, 4)
    shown = np.array([frame.restore(word.box) for word in page.words]).reshape(-1, 4)
    moved: NDArray[np.float64] = upright + np.tile(_centres(shown) - _centres(upright), 2)
    return moved


def _turned_back(
    boxes: NDArray[np.float64], pivot: NDArray[np.float64], angle: float
) -> NDArray[np.float64]:
    """Undo an anticlockwise turn of the page."""
    offsets = _centres(boxes) - pivot
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    moved: NDArray[np.float64] = boxes + np.tile(offsets @ turn - offsets, 2)
    return moved


def _centres(boxes: NDArray[np.float64]) -> NDArray[np.float64]:
    return (boxes[:, :2] + boxes[:, 2:]) / 2
