"""Opening a PDF, with the cause named where that fails."""

from collections.abc import Generator
from contextlib import closing

import pypdfium2 as pdfium
from pypdfium2 import raw

from tokengrid.errors import DocumentError, ErrorCode
from tokengrid.limits import MAX_DOCUMENT_PAGES
from tokengrid.readers.limits import require_at_most
from tokengrid.readers.pdf.annotations import flatten_typed


def open_pages(data: bytes, first: int = 0) -> Generator[pdfium.PdfPage, None, None]:
    """Yield each page, with filled-in forms as part of its content, and close it afterwards."""
    with _open(data) as pdf:
        require_at_most(MAX_DOCUMENT_PAGES, len(pdf), "pages")
        if pdf.get_formtype() == raw.FORMTYPE_XFA_FULL:
            raise DocumentError(
                ErrorCode.UNSUPPORTED_FORMAT,
                "the PDF is a dynamic XFA form, which has no fixed pages; print it to a new PDF",
            )
        if pdf.get_formtype() != raw.FORMTYPE_NONE:
            # Draws the values of fields that were saved without an appearance.
            pdf.init_forms()
        for index in range(first, len(pdf)):
            with closing(_load_page(pdf, index)) as page:
                yield page


def _open(data: bytes) -> pdfium.PdfDocument:
    # PDFium would open the start of some cut-off files, and lose the rest without a word.
    if data.rfind(b"endobj") > data.rfind(b"startxref"):
        raise DocumentError(ErrorCode.CORRUPT_FILE, "the PDF is truncated: its end is missing")
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        # PDFium keeps its last error code, so one from an earlier file can show up here.
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        if locked and b"/Encrypt" in data:
            raise DocumentError(
                ErrorCode.ENCRYPTED_PDF, "the PDF is encrypted and needs a password or key to open"
            ) from None
        raise DocumentError(
            ErrorCode.CORRUPT_FILE, "the PDF is damaged, truncated or has no pages"
        ) from None


def _load_page(pdf: pdfium.PdfDocument, index: int) -> pdfium.PdfPage:
    try:
        page = pdf[index]
        if flatten_typed(page):
            page.close()
            page = pdf[index]
    except pdfium.PdfiumError:
        raise DocumentError(
            ErrorCode.CORRUPT_FILE, f"page {index + 1} of the PDF is damaged"
        ) from None
    return page
