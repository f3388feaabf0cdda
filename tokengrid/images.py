"""The papers' variants that look at the page's image too. They run only in the calling process."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
from PIL import Image
from tokenizers import Tokenizer

from tokengrid.document import Document
from tokengrid.errors import CheckpointError, DocumentError, ErrorCode
from tokengrid.features.encoding import Encoded, Encoder
from tokengrid.network.architecture import Architecture
from tokengrid.network.checkpoint import load_checkpoint
from tokengrid.pipeline import Postprocessor
from tokengrid.resources import usable_cores
from tokengrid.result import Outcome
from tokengrid.runtimes.cpu import CpuRuntime


class ImageEncoder:
    """Encodes the words, and gives each tile the image of its page."""

    def __init__(self, tokenizer: Tokenizer, architecture: Architecture) -> None:
        scale = architecture.image_scale
        if not scale:
            raise CheckpointError("this model reads no page images; use Extractor")
        self._size = (architecture.grid_columns * scale, architecture.grid_rows * scale)
        self._words = Encoder(tokenizer, msgspec.structs.replace(architecture, image_scale=0))

    def encode(self, document: Document, images: Sequence[Image.Image]) -> Encoded:
        """Each image shows one whole page, upright, at any size. Raises `DocumentError`."""
        if len(images) != len(document.pages):
            raise DocumentError(
                ErrorCode.INVALID_DOCUMENT,
                f"the document has {len(document.pages)} pages and {len(images)} images",
            )
        encoded = self._words.encode(document)
        pixels = [np.asarray(image.convert("RGB").resize(self._size)) for image in images]
        pages = encoded.transcript.places[0]
        by_tile = [pixels[pages[tile.start]] for tile in encoded.features.tiles()]
        return replace(encoded, features=replace(encoded.features, images=by_tile))


class ImageExtractor:
    """Runs such a model on the CPU.

    >>> images = list(page_images(Path("invoice.pdf"), max_side=1024))
    >>> result = ImageExtractor("model").extract(read_file(Path("invoice.pdf")).document, images)
    """

    def __init__(self, model: str | Path) -> None:
        checkpoint = load_checkpoint(model)
        self._encoder = ImageEncoder(checkpoint.tokenizer(), checkpoint.architecture)
        self._runtime = CpuRuntime(checkpoint, usable_cores())
        self._postprocessor = Postprocessor(checkpoint, self._runtime.name)

    def extract(self, document: Document, images: Sequence[Image.Image]) -> Outcome:
        """The arguments are those of `ImageEncoder.encode`."""
        encoded = self._encoder.encode(document, images)
        prediction = self._runtime.run(encoded.features)
        return self._postprocessor.finish([encoded.transcript], prediction)[0]
