"""The documents or files that a benchmark sends."""

import statistics
import sys
from collections.abc import Iterable, Sequence
from contextlib import closing
from io import BytesIO
from itertools import count, islice
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from tokengrid.batch.walk import walk
from tokengrid.document import Document
from tokengrid.errors import TokengridError
from tokengrid.readers import File, read_files
from tokengrid.result import Failure

if TYPE_CHECKING:
    from tokengrid.training.example import Example

MEDIAN_WORDS = 180  # of the pages of real invoices
NOTHING_READABLE = "none of these files can be read, so there is nothing to send"
_SCAN_DPI = 200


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


class Files(Struct, frozen=True):
    """How much some files hold. `scans` are the files that needed OCR."""

    files: int
    pages: int
    scans: int

    def __str__(self) -> str:
        return f"files: {self.files:,}; pages: {self.pages:,}; files with scans: {self.scans:,}"


def describe(documents: Sequence[Document]) -> Corpus:
    """Count the documents' pages and words."""
    words = [len(page.words) for document in documents for page in document.pages]
    median, mean = statistics.median(words or [0]), statistics.fmean(words or [0])
    return Corpus(len(documents), len(words), median, mean)


def generated_documents(number: int) -> list[Document]:
    """Distinct one-page invoices, always the same, half with over `MEDIAN_WORDS` words.

    Sparse and dense ones alternate, so that any stretch of them has about that median.
    """
    return [example.document for example in _examples(number)]


def generated_files(number: int, scan_share: float = 0) -> list[File]:
    """The same invoices as PDFs. That share of them are scans, spread evenly."""
    from tokengrid.training.generator.pdf import to_pdf

    files = []
    for index, example in enumerate(_examples(number)):
        is_scan = int((index + 1) * scan_share) > int(index * scan_share)
        pdf = to_pdf(example)
        files.append(File(_scanned(pdf) if is_scan else pdf, f"{index}.pdf"))
    return files


def _examples(number: int) -> "list[Example]":
    from tokengrid.training.generator import generate

    halves: tuple[list[Example], list[Example]] = ([], [])
    seeds = count()
    while 2 * min(map(len, halves)) < number:
        example = generate(next(seeds))
        if len(pages := example.document.pages) == 1:
            halves[len(pages[0].words) > MEDIAN_WORDS].append(example)
    return [example for pair in zip(*halves, strict=False) for example in pair][:number]


def _scanned(pdf: bytes) -> bytes:
    """The first page as a grey JPEG in a PDF, as an office scanner writes it."""
    import pypdfium2

    with pypdfium2.PdfDocument(pdf) as document:
        picture = document[0].render(scale=_SCAN_DPI / 72).to_pil().convert("L")
    scan = BytesIO()
    picture.save(scan, "PDF", resolution=_SCAN_DPI)
    return scan.getvalue()


def read_documents(paths: Iterable[Path], most: int) -> list[Document]:
    """The words of the first files. One that cannot be read is named and left out."""
    documents = []
    with closing(read_files(islice(walk(paths), most))) as readings:
        for reading in readings:
            if isinstance(reading, Failure):
                leave_out(reading.source, reading.error.message)
            else:
                documents.append(reading.document)
    if not documents:
        raise TokengridError(NOTHING_READABLE)
    return documents


def leave_out(name: str | None, why: str) -> None:
    """Say that a file will not be sent."""
    print(f"Left out {name!r}: {why}", file=sys.stderr)
