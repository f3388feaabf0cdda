"""Generated pages with their images, for the variants that look at those."""

from dataclasses import replace
from random import Random

from PIL import Image
from tokenizers import Tokenizer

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


def draw_pages(example: Example) -> list[Image.Image]:
    """Printed without its labels, or bold totals and shaded items would give the answer away."""
    plain = replace(
        example,
        tags=[[BACKGROUND] * len(page) for page in example.tags],
        rows=[[NO_ROW] * len(page) for page in example.rows],
    )
    return [
        render(page, _LONGER_SIDE).to_pil().convert("RGB") for page in open_pages(to_pdf(plain))
    ]


class PicturedPages:
    """Generated documents, in `languages` drawn by their weights."""

    def __init__(
        self, tokenizer: Tokenizer, architecture: Architecture, languages: dict[str, float]
    ) -> None:
        self._encoder, self._languages = ImageEncoder(tokenizer, architecture), languages

    def draw(self, rng: Random) -> list[Sample]:
        """The tiles of one document."""
        example = fresh_example(rng, self._languages)
        encoded = self._encoder.encode(example.document, draw_pages(example))
        return label_tiles(example, encoded, DEFAULT_SCHEMA)
