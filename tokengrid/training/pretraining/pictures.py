"""Generated pages with their images, for the variants that look at those."""

from dataclasses import replace
from random import Random

from PIL import Image, ImageDraw
from tokenizers import Tokenizer

from tokengrid.boxes import Box
from tokengrid.document import Page
from tokengrid.images import ImageEncoder
from tokengrid.network.architecture import Architecture
from tokengrid.readers.pdf.opening import open_pages
from tokengrid.readers.pdf.pages import render
from tokengrid.schema import BACKGROUND, DEFAULT_SCHEMA
from tokengrid.training.example import NO_ROW, Example
from tokengrid.training.generator.pdf import to_pdf
from tokengrid.training.learning.samples import Sample, label_tiles
from tokengrid.training.pretraining.stream import fresh_example

_LONGER_SIDE = 1024
# Each cue is missing from some pages, so that none gives the answer away.
_BOLD_SHARE, _RULE_SHARE, _SHADE_SHARE, _LOGO_SHARE = 0.7, 0.6, 0.3, 0.6
_LOGO_LINES = 3


def draw_pages(example: Example, rng: Random) -> list[Image.Image]:
    """Printed as a design may have it: with rules, shaded rows, a logo and a bold total."""
    pages, bold = example.document.pages, rng.random() < _BOLD_SHARE
    shaded = rng.random() < _SHADE_SHARE
    styled = replace(
        example,
        tags=[
            _totals_line(page, tags if bold else [])
            for page, tags in zip(pages, example.tags, strict=True)
        ],
        rows=[rows if shaded else [NO_ROW] * len(rows) for rows in example.rows],
    )
    images = [render(p, _LONGER_SIDE).to_pil().convert("RGB") for p in open_pages(to_pdf(styled))]
    for image, page, tags, rows in zip(images, pages, example.tags, example.rows, strict=True):
        _draw_rules(image, page, tags, rows, rng)
    if rng.random() < _LOGO_SHARE:
        _draw_logo(images[0], pages[0], rng)
    return images


def _totals_line(page: Page, tags: list[str]) -> list[str]:
    """Tags by which `to_pdf` prints the total's whole line in bold, with its caption."""
    totals = _boxes(page, [tag == "total" for tag in tags])
    middles = [(word.box[1] + word.box[3]) / 2 for word in page.words]
    return ["total" if any(box[1] < y < box[3] for box in totals) else BACKGROUND for y in middles]


def _draw_rules(
    image: Image.Image, page: Page, tags: list[str], rows: list[int], rng: Random
) -> None:
    """Above and below the items, and above the sums."""
    rules = []
    if items := _boxes(page, [row != NO_ROW for row in rows]):
        left = min(box[0] for box in items)
        rules += [(left, min(box[1] for box in items)), (left, max(box[3] for box in items))]
    for tag in ("subtotal", "total"):
        sums = _boxes(page, [other == tag for other in tags])
        rules += [(box[0] * rng.uniform(0.5, 1), box[1]) for box in sums[-1:]]
    draw, scale = ImageDraw.Draw(image), image.width / page.width
    for left, y in rules:
        if rng.random() < _RULE_SHARE:
            draw.line((left * scale, y * scale, image.width, y * scale), "black", rng.randint(1, 2))


def _draw_logo(image: Image.Image, page: Page, rng: Random) -> None:
    """A coloured shape at the top, if it finds room there."""
    size = _LOGO_LINES * min((word.box[3] - word.box[1] for word in page.words), default=0.0)
    left = rng.choice((0, 0.5, 1)) * (page.width - size)
    boxes = (word.box for word in page.words)
    if size and not any(y0 < size and x0 < left + size and left < x1 for x0, y0, x1, _ in boxes):
        radius = size / 2 * image.width / page.width
        centre = (left * image.width / page.width + radius, radius, radius)
        colour = (rng.randrange(200), rng.randrange(200), rng.randrange(200))
        ImageDraw.Draw(image).regular_polygon(centre, rng.randint(3, 12), fill=colour)


def _boxes(page: Page, chosen: list[bool]) -> list[Box]:
    return [word.box for word, keep in zip(page.words, chosen, strict=False) if keep]


class PicturedPages:
    """Generated documents, in `languages` drawn by their weights."""

    def __init__(
        self, tokenizer: Tokenizer, architecture: Architecture, languages: dict[str, float]
    ) -> None:
        self._encoder, self._languages = ImageEncoder(tokenizer, architecture), languages

    def draw(self, rng: Random) -> list[Sample]:
        """The tiles of one document."""
        example = fresh_example(rng, self._languages)
        encoded = self._encoder.encode(example.document, draw_pages(example, rng))
        return label_tiles(example, encoded, DEFAULT_SCHEMA)
