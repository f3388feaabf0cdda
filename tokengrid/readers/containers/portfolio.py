"""The members of a PDF portfolio: a cover sheet with the real documents attached."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress

import pypdfium2 as pdfium

from tokengrid.readers.containers.attachments import (
    attachment_content,
    attachment_names,
    is_invoice_name,
    with_attachments,
)
from tokengrid.readers.containers.member import Member

_COLLECTION = re.compile(rb"/Collection\s*(<<|\d+\s+\d+\s+R)")
_AMOUNT = re.compile(r"\d[.,]\d\d(?![.,]?\d)")


def portfolio_members(data: bytes) -> Iterator[Member] | None:
    """None for any other PDF, whose attachments only support what its pages say."""
    with with_attachments(data) as pdf:
        if pdf is None or any(map(is_invoice_name, attachment_names(pdf))):
            return None
        return _members(data) if _is_portfolio(pdf, data) else None


def _is_portfolio(pdf: pdfium.PdfDocument, data: bytes) -> bool:
    if _COLLECTION.search(data):
        return True
    if b"/ObjStm" not in data:
        return False
    # PDFium does not show the catalogue, but saves a copy with every object in the open.
    copy = io.BytesIO()
    with suppress(pdfium.PdfiumError):
        pdf.save(copy)
    return bool(_COLLECTION.search(copy.getbuffer()))


def _members(data: bytes) -> Iterator[Member]:
    with pdfium.PdfDocument(data) as pdf:
        if _cover_shows_amount(pdf):
            yield Member("cover.pdf", _cover(pdf))
        for index, name in enumerate(attachment_names(pdf)):
            yield Member(name, _chunks(pdf, index))


def _cover_shows_amount(pdf: pdfium.PdfDocument) -> bool:
    """Most covers only ask for another viewer, but an invoice can serve as one."""
    with suppress(pdfium.PdfiumError):
        return len(pdf) > 1 or bool(_AMOUNT.search(pdf[0].get_textpage().get_text_bounded()))
    return False


def _cover(pdf: pdfium.PdfDocument) -> Iterator[bytes]:
    copy = io.BytesIO()
    with pdfium.PdfDocument.new() as cover:
        cover.import_pages(pdf)
        cover.save(copy)
    yield copy.getvalue()


def _chunks(pdf: pdfium.PdfDocument, index: int) -> Iterator[bytes]:
    yield attachment_content(pdf, index)
