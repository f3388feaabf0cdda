"""The saved output of OCR engines and services, told apart by content, one module a format."""

import importlib
import json
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from tokengrid.document import Page
from tokengrid.errors import DocumentError, ErrorCode
from tokengrid.readers.formats.detect import detect
from tokengrid.readers.formats.outlines import FormatError, OcrPage
from tokengrid.readers.formats.paging import has_gap, require_few_pages, require_short_json
from tokengrid.readers.frame import Frame

_NAMES = {
    "alto": "ALTO",
    "azure": "Azure",
    "doctr": "docTR",
    "document_ai": "Document AI",
    "hocr": "hOCR",
    "tesseract": "Tesseract TSV",
    "textract": "Textract",
    "vision": "Google Vision",
}
# These cut a job's result into files. An engine's page may well be one invoice of a scanned pile.
_SERVICES = ("azure", "document_ai", "textract", "vision")


def read_ocr_pages(data: bytes) -> list[tuple[Page, Frame]] | None:
    """Each upright page with its frame, or None if this is not OCR output.

    Raises `DocumentError` if it is OCR output, but damaged, incomplete or past a limit.
    """
    encoding = json.detect_encoding(data)
    text = data.decode(encoding, errors="replace")
    if text.startswith('"{'):
        # Google's SDK gives JSON as a string, which `json.dump` then quotes once more.
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            return read_ocr_pages(msgspec.json.decode(data, type=str).encode())
    require_short_json(text)
    module = detect(text)
    if module is None:
        return None
    from tokengrid.readers.formats.placing import place

    read = importlib.import_module(f"{__name__}.{module}").read
    try:
        # XML names its own encoding.
        pages: list[OcrPage] = read(data if module == "alto" else data.decode(encoding))
        if not pages:
            raise FormatError("it holds no pages")
        require_few_pages(len(pages))
        if not has_gap(pages):
            return [place(page) for page in pages]
        if module in _SERVICES:
            raise FormatError("its page numbers show that pages are missing; save the whole job")
        return [
            (page, replace(frame, review_reasons=("missing_pages",)))
            for page, frame in map(place, pages)
        ]
    except (FormatError, msgspec.DecodeError) as error:
        cause = str(error)
    except UnicodeDecodeError:
        cause = "it is not valid Unicode; save it as UTF-8"
    except RecursionError:
        cause = "it is nested too deeply"
    raise DocumentError(ErrorCode.CORRUPT_FILE, f"cannot read this {_NAMES[module]} file: {cause}")
