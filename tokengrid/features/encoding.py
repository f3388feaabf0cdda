"""From a document to the network's features, and to the transcript that the decoder reads."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from tokenizers import Tokenizer

from tokengrid import limits
from tokengrid.arrays import Flags, Floats, Ints
from tokengrid.document import Document, Page
from tokengrid.errors import CheckpointError, DocumentError, ErrorCode
from tokengrid.features.layout import PageLayout, lay_out
from tokengrid.features.lexicon import TRAITS, Lexicon
from tokengrid.features.tensors import Features
from tokengrid.features.tensors import Geometry as G
from tokengrid.features.transcript import Transcript
from tokengrid.network.architecture import CELLS_PER_LINE, Architecture
from tokengrid.result import PageSize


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
            np.empty((0, len(G)), np.float32),
            np.empty(0, np.int32),
        )

    def encode(self, document: Document) -> Encoded:
        """Give every word a row of features. Raises `DocumentError`."""
        _check_page_count(len(document.pages))
        laid_out = [lay_out(page, number) for number, page in enumerate(document.pages, 1)]
        pages = {index: layout for index, layout in enumerate(laid_out) if layout}
        parts = [self._encode_page(document.pages[i], layout) for i, layout in pages.items()]
        features = Features.join([self.nothing, *parts])
        geometry, sizes = features.geometry, features.sizes
        if pages:
            geometry[: sizes[0], G.FIRST_TILE] = 1
            geometry[-sizes[-1] :, G.LAST_TILE] = 1

        layouts = pages.values()
        tile_tops = np.arange(len(sizes)) * self._architecture.grid_rows
        places = np.empty((4, len(geometry)), np.int32)
        places[0] = np.repeat(list(pages), [len(layout.texts) for layout in layouts])
        places[1] = geometry[:, G.STARTS_LINE].cumsum(dtype=np.int32)
        places[2] = geometry[:, G.STARTS_PHRASE].cumsum(dtype=np.int32)
        places[3] = (geometry[:, G.TOP] + geometry[:, G.BOTTOM]) // 2 + tile_tops.repeat(sizes)
        transcript = Transcript(
            id=document.id,
            hints=document.hints,
            review_reasons=document.review_reasons,
            page_sizes=[PageSize(page.width, page.height) for page in document.pages],
            tile_sizes=sizes.tolist(),
            texts=[text for layout in layouts for text in layout.texts],
            packed_boxes=b"".join([layout.boxes.tobytes() for layout in layouts]),
            packed_places=places.tobytes(),
        )
        origins = np.concatenate([np.empty(0, np.int64), *(layout.origins for layout in layouts)])
        return Encoded(features, transcript, origins)

    def _encode_page(self, page: Page, layout: PageLayout) -> Features:
        ids, numbers = self._lexicon.look_up(layout.texts)
        # Columns are filled one at a time, so they are kept contiguous until the join.
        columns = _describe(page, layout)
        columns[G.IDENTITY] = numbers[:, 0]
        largest = max(numbers[:, 1].max(), 1)
        columns[G.MAGNITUDE] = numbers[:, 1] / largest
        columns[G.IS_LARGEST] = numbers[:, 1] == largest

        lines = layout.starts_line.cumsum()
        cuts = self._tile_cuts(lines, layout.starts_line)
        if self._architecture.kind == "compact":
            for start, end in pairwise(cuts):
                columns[G.TOP, start:end] = (lines[start:end] - lines[start]) * CELLS_PER_LINE
            columns[G.BOTTOM] = columns[G.TOP] + CELLS_PER_LINE
            columns[G.RIGHT] = 1
        else:
            rows, across = self._architecture.grid_rows, self._architecture.grid_columns
            columns[G.TOP], columns[G.BOTTOM] = _cells(columns[G.Y0], columns[G.Y1], rows)
            columns[G.LEFT], columns[G.RIGHT] = _cells(columns[G.X0], columns[G.X1], across)
        return Features(ids, columns.T, np.array([b - a for a, b in pairwise(cuts)], np.int32))

    def _tile_cuts(self, lines: Ints, starts_line: Flags) -> list[int]:
        """Cut between lines, so that no tile has more words or lines than the network takes."""
        most_lines = self._architecture.grid_rows // CELLS_PER_LINE
        cuts = [0]
        while (start := cuts[-1]) < len(lines):
            end = int(lines.searchsorted(lines[start] + most_lines))
            end = min(end, start + self._architecture.tile_words)
            if end < len(lines) and not starts_line[end] and lines[end] > lines[start]:
                end = int(lines.searchsorted(lines[end]))
            cuts.append(end)
        return cuts


def _check_page_count(pages: int) -> None:
    if not pages:
        raise DocumentError(ErrorCode.INVALID_DOCUMENT, "the document has no pages")
    if pages > limits.MAX_DOCUMENT_PAGES:
        raise DocumentError(
            ErrorCode.LIMIT_EXCEEDED,
            f"the document has {pages:,} pages; the limit is {limits.MAX_DOCUMENT_PAGES:,}",
        )


def _describe(page: Page, layout: PageLayout) -> Floats:
    """Fill the columns `[len(Geometry), n]` that follow from boxes alone."""
    count = len(layout.texts)
    columns = np.zeros((len(G), count), np.float32)
    shares = layout.boxes / (page.width, page.height, page.width, page.height)
    columns[G.X0 : G.Y1 + 1] = np.minimum(np.maximum(shares.T, 0), 1)
    x0, y0, x1, y1 = layout.boxes.T / layout.text_height

    phrases = layout.starts_phrase.cumsum() - 1
    firsts = np.flatnonzero(layout.starts_phrase)
    left, right = x0[firsts], np.maximum.reduceat(x1, firsts)
    columns[G.PHRASE] = phrases
    columns[G.PHRASE_LEFT] = left[phrases]
    columns[G.PHRASE_RIGHT] = right[phrases]
    columns[G.PHRASE_WIDTH] = np.log1p(right - left)[phrases] / 2 - 1
    columns[G.STARTS_PHRASE] = layout.starts_phrase
    columns[G.ENDS_PHRASE, firsts - 1] = 1
    columns[G.STARTS_LINE] = layout.starts_line

    middles = (y0 + y1) / 2
    line_middles = middles[layout.starts_line]
    gaps = np.full(len(line_middles), 6.0)
    gaps[1:] = np.minimum(line_middles[1:] - line_middles[:-1], 6)
    columns[G.MIDDLE] = middles
    columns[G.GAP_ABOVE] = (np.log(gaps + 0.2) - 0.5)[layout.starts_line.cumsum() - 1]
    columns[G.HEIGHT] = np.minimum(y1 - y0, 3) - 1
    columns[G.ORDER] = np.arange(count)
    columns[G.PROGRESS] = columns[G.ORDER] / count
    return columns


def _cells(start: Floats, end: Floats, count: int) -> tuple[Floats, Floats]:
    """Shares of the page as cells. Even the smallest word gets one."""
    first = np.minimum(np.rint(start * count), count - 1)
    return first, np.maximum(np.rint(end * count), first + 1)
