"""The files attached to a PDF."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import pypdfium2 as pdfium

from tokengrid.errors import DocumentError, ErrorCode

# A portfolio's folder, by its number.
_FOLDER = re.compile(r"^<\d+>")
# The list of attachments stands either in the open or in a compressed object stream.
_MARKS = (b"/EmbeddedFiles", b"/ObjStm")
# Past this size, opening a PDF is quicker than searching it.
_SEARCHED_BYTES = 100_000


@contextmanager
def with_attachments(data: bytes) -> Iterator[pdfium.PdfDocument | None]:
    """The open PDF, or None if nothing is attached. Its page reader names any damage."""
    pdf = None
    if len(data) > _SEARCHED_BYTES or any(mark in data for mark in _MARKS):
        with suppress(pdfium.PdfiumError):
            pdf = pdfium.PdfDocument(data)
    try:
        yield pdf if pdf is not None and pdf.count_attachments() else None
    finally:
        if pdf is not None:
            pdf.close()


def attachment_names(pdf: pdfium.PdfDocument) -> Iterator[str]:
    """The name of each attachment, or an empty one where it is lost."""
    for index in range(pdf.count_attachments()):
        try:
            yield _FOLDER.sub("", pdf.get_attachment(index).get_name())
        except (pdfium.PdfiumError, UnicodeDecodeError):
            yield ""


def attachment_content(pdf: pdfium.PdfDocument, index: int) -> bytes:
    """Raises `DocumentError`."""
    try:
        return bytes(pdf.get_attachment(index).get_data())
    except pdfium.PdfiumError:
        raise DocumentError(ErrorCode.CORRUPT_FILE, "the attachment is empty or damaged") from None


def is_invoice_name(name: str) -> bool:
    """Whether Factur-X, ZUGFeRD or XRechnung prescribes this name for the invoice's XML."""
    return name.lower() in ("factur-x.xml", "zugferd-invoice.xml", "xrechnung.xml")
