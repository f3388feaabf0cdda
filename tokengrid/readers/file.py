"""One file, read by its content. Each format's libraries load only when a file needs them."""

import codecs
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from tokengrid.document import Document, Page, parse_document
from tokengrid.errors import DocumentError, ErrorCode
from tokengrid.readers.containers import may_be_container
from tokengrid.readers.content import File, is_image, is_json, is_pdf
from tokengrid.readers.einvoice import EInvoice, read_attached, read_xml
from tokengrid.readers.frame import Frame
from tokengrid.readers.limits import MAX_FILE_WORDS, require_at_most
from tokengrid.readers.ocr import Ocr
from tokengrid.readers.reading import EmbeddedMode, OcrMode, Reading, framed_document
from tokengrid.resources import usable_cores

# Stands in for the pages of an e-invoice that has none. The network has nothing to do on it.
_BLANK = Document([Page(1, 1)])


def read_file(path: Path, ocr: OcrMode = "auto") -> Reading:
    """Read a PDF, an image, OCR output or document JSON. Raises `DocumentError`.

    This runs in the calling process, and PDFium allows one thread at a time. `read_files` has
    neither drawback.
    """
    return read_content(File.at(path), Ocr(ocr, usable_cores()), lambda: None)


def read_content(
    file: File, ocr: Ocr, on_page: Callable[[], None], embedded: EmbeddedMode = "never"
) -> Reading:
    """Read a file that is no container, calling `on_page` after each page."""
    file = file.loaded()
    data = file.read()
    invoice = _read_einvoice(data, embedded)
    pageless = Reading(
        _BLANK, file.source or "", file.sha256 or "", (), file.part, embedded=invoice
    )
    if invoice and not invoice.attached:
        return pageless
    try:
        document, frames = _read_words(data, ocr, on_page)
    except DocumentError as error:
        if invoice and not invoice.broken and error.code is ErrorCode.OCR_UNAVAILABLE:
            return pageless
        raise
    return replace(pageless, document=document, frames=frames)


def read_page(data: bytes, index: int, ocr: Ocr) -> tuple[Page, Frame] | None:
    """One upright page, from 0, if there is such a page. Those before it cost no OCR."""
    found = _read_pages(data, ocr, index)
    if found is None:
        pages = _read_document(data).pages[index:]
        found = ((page, Frame(page.width, page.height)) for page in pages)
    return next(iter(found), None)


def _read_einvoice(data: bytes, embedded: EmbeddedMode) -> EInvoice | None:
    """XML alone is read in any mode, as it has no page to fall back on."""
    if is_pdf(data):
        return read_attached(data) if embedded == "auto" else None
    return read_xml(data)


def _read_words(
    data: bytes, ocr: Ocr, on_page: Callable[[], None]
) -> tuple[Document, tuple[Frame, ...]]:
    found = _read_pages(data, ocr)
    if found is None:
        return _read_document(data), ()
    pages, frames, words = [], [], 0
    for page, frame in found:
        words += len(page.words)
        require_at_most(MAX_FILE_WORDS, words, "words or more")
        pages.append(page)
        frames.append(frame)
        on_page()
    return framed_document(pages, frames), tuple(frames)


def _read_pages(data: bytes, ocr: Ocr, first: int = 0) -> Iterable[tuple[Page, Frame]] | None:
    if is_image(data):
        ocr.require("the file is an image")
        from tokengrid.readers.image import read_image

        return read_image(data, ocr, first)
    if is_pdf(data):
        from tokengrid.readers.pdf.pages import read_pdf

        return read_pdf(data, ocr, first)
    from tokengrid.readers.formats import read_ocr_pages

    pages = read_ocr_pages(data)
    return None if pages is None else islice(pages, first, None)


def _read_document(data: bytes) -> Document:
    data = data.removeprefix(codecs.BOM_UTF8)
    if not data or data.isspace():
        raise DocumentError(ErrorCode.EMPTY_FILE, "the file is empty")
    if is_json(data):
        return parse_document(data)
    raise DocumentError(ErrorCode.UNSUPPORTED_FORMAT, _why_unsupported(data))


def _why_unsupported(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "the file is UTF-16 text; save it as UTF-8"
    if may_be_container(data):
        return "the file is a ZIP archive or an e-mail, which only extract_files unpacks"
    return "the file is not a PDF, an image, an e-invoice, OCR output or document JSON"
