"""The documents that a benchmark sends."""

import statistics
import sys
from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import count, islice
from pathlib import Path

from msgspec import Struct

from tokengrid.batch.walk import walk
from tokengrid.document import Document
from tokengrid.errors import TokengridError
from tokengrid.readers import read_files
from tokengrid.result import Failure

MEDIAN_WORDS = 180  # of the pages of real invoices


class Corpus(Struct, frozen=True):
    """How much some documents hold."""

    documents: int
    pages: int
    median_words: float
    mean_words: float

    def __str__(self) -> str:
        return (
            f"documents: {self.documents:,}; pages: {self.pages:,}; words a page: "
            f"median {self.median_words:,.0f}, mean {self.mean_words:,.0f}"
        )


def describe(documents: Sequence[Document]) -> Corpus:
    """Count the documents' pages and words."""
    words = [len(page.words) for document in documents for page in document.pages]
    median, mean = statistics.median(words or [0]), statistics.fmean(words or [0])
    return Corpus(len(documents), len(words), median, mean)


def generated_documents(number: int) -> list[Document]:
    """Distinct one-page invoices, always the same, half with over `MEDIAN_WORDS` words.

    Sparse and dense ones alternate, so that any stretch of them has about that median.
    """
    from tokengrid.training.generator import generate

    halves: tuple[list[Document], list[Document]] = ([], [])
    seeds = count()
    while 2 * min(map(len, halves)) < number:
        document = generate(next(seeds)).document
        if len(document.pages) == 1:
            halves[len(document.pages[0].words) > MEDIAN_WORDS].append(document)
    return [document for pair in zip(*halves, strict=False) for document in pair][:number]


def read_documents(paths: Iterable[Path], most: int) -> list[Document]:
    """The words of the first files. One that cannot be read is named and left out."""
    documents = []
    with closing(read_files(islice(walk(paths), most))) as readings:
        for reading in readings:
            if isinstance(reading, Failure):
                print(f"Left out {reading.source!r}: {reading.error.message}", file=sys.stderr)
            else:
                documents.append(reading.document)
    if not documents:
        raise TokengridError("none of these files can be read, so there is nothing to send")
    return documents
