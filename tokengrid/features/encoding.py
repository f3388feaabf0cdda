"""From a document to the network's features, and to the transcript that the decoder reads."""

from dataclasses import dataclass

import numpy as np
from tokenizers import Tokenizer

from tokengrid import limits
from tokengrid.arrays import Ints
from tokengrid.document import Document
from tokengrid.errors import CheckpointError, DocumentError, ErrorCode
from tokengrid.features.geometry import describe
from tokengrid.features.layout import lay_out
from tokengrid.features.lexicon import TRAITS, Lexicon
from tokengrid.features.tensors import Features, Geometry
from tokengrid.features.transcript import Transcript
from tokengrid.network.architecture import Architecture
from tokengrid.result import PageSize

_NO_ORIGINS = np.empty(0, np.int64)


@dataclass(frozen=True, slots=True)
class Encoded:
    """A document's n words in reading order, three ways."""

    features: Features
    transcript: Transcript
    origins: Ints  # [n], each word's index in its `Page.words`


class Encoder:
    """Encodes documents for one architecture and vocabulary."""

    def __init__(self, tokenizer: Tokenizer, architecture: Architecture) -> None:
        if architecture.image_scale:
            raise CheckpointError(
                "this model reads page images, so it runs only in Python, "
                "through tokengrid.images.ImageExtractor"
            )
        self._architecture = architecture
        self._lexicon = Lexicon(tokenizer, architecture)
        self.nothing = Features(
            np.empty((0, architecture.pieces_per_word + TRAITS), np.int32),
            np.empty((0, len(Geometry)), np.float32),
            np.empty(0, np.int32),
        )

    def encode(self, document: Document) -> Encoded:
        """Give every word a row of features. Raises `DocumentError`."""
        _check_page_count(len(document.pages))
        laid_out = [lay_out(page, number) for number, page in enumerate(document.pages, 1)]
        layouts = [layout for layout in laid_out if layout]
        texts: list[str] = []
        for layout in layouts:
            texts += layout.texts
        ids, numbers = self._lexicon.look_up(texts)
        geometry, sizes, places = describe(layouts, numbers, self._architecture)
        transcript = Transcript(
            id=document.id,
            hints=document.hints,
            review_reasons=document.review_reasons,
            page_sizes=[PageSize(page.width, page.height) for page in document.pages],
            tile_sizes=sizes,
            texts=texts,
            packed_boxes=b"".join([layout.boxes.data for layout in layouts]),
            packed_places=places.tobytes(),
        )
        origins = np.concatenate([_NO_ORIGINS, *[layout.origins for layout in layouts]])
        return Encoded(Features(ids, geometry, np.array(sizes, np.int32)), transcript, origins)


def _check_page_count(pages: int) -> None:
    if not pages:
        raise DocumentError(ErrorCode.INVALID_DOCUMENT, "the document has no pages")
    if pages > limits.MAX_DOCUMENT_PAGES:
        raise DocumentError(
            ErrorCode.LIMIT_EXCEEDED,
            f"the document has {pages:,} pages; the limit is {limits.MAX_DOCUMENT_PAGES:,}",
        )
