"""Generated pages with their images, for the variants that look at those."""

import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from PIL import Image
from tokenizers import Tokenizer

from tokengrid.images import ImageEncoder
from tokengrid.network.architecture import Architecture
from tokengrid.readers.pdf.opening import open_pages
from tokengrid.readers.pdf.pages import render
from tokengrid.schema import BACKGROUND, DEFAULT_SCHEMA
from tokengrid.training.example import NO_ROW, Example
from tokengrid.training.generator import generate
from tokengrid.training.generator.pdf import to_pdf
from tokengrid.training.learning.samples import Sample, label_tiles
from tokengrid.training.pretraining.stream import FIRST_TRAINING_SEED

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


def pictured_samples(
    tokenizer: Tokenizer, architecture: Architecture, weights: dict[str, float], seed: int
) -> Iterator[Sample]:
    """Fresh generated pages in languages drawn by `weights`."""
    rng, encoder = random.Random(seed), ImageEncoder(tokenizer, architecture)
    for generator_seed in count(FIRST_TRAINING_SEED * (seed + 1)):
        example = generate(generator_seed, *rng.choices(list(weights), list(weights.values())))
        encoded = encoder.encode(example.document, draw_pages(example))
        yield from label_tiles(example, encoded, DEFAULT_SCHEMA)
