"""Packs files as archivers, mail programs and PDF editors do, for benchmarks and tests."""

import io
import mimetypes
import zipfile
from collections.abc import Iterable
from email.message import EmailMessage

import pypdfium2

Files = Iterable[tuple[str, bytes]]


def zipped(files: Files, method: int = zipfile.ZIP_DEFLATED) -> bytes:
    """A ZIP archive."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, content in files:
            archive.writestr(name, content)
    return stream.getvalue()


def mail(files: Files = ()) -> EmailMessage:
    """A mail with a short text and these attachments."""
    message = EmailMessage()
    message["From"], message["To"] = "billing@example.com", "inbox@example.org"
    message["Subject"] = "Your invoice"
    message.set_content("Please find it attached.")
    for name, content in files:
        maintype, subtype = (mimetypes.guess_type(name)[0] or "application/octet-stream").split("/")
        message.add_attachment(content, maintype=maintype, subtype=subtype, filename=name)
    return message


def attached(pdf: bytes, files: Files) -> bytes:
    """The PDF with these attachments in place of its own."""
    stream = io.BytesIO()
    with pypdfium2.PdfDocument(pdf) as document:
        while document.count_attachments():
            document.del_attachment(0)
        for name, content in files:
            document.new_attachment(name).set_data(content)
        document.save(stream)
    return stream.getvalue()


def portfolio(cover: bytes, files: Files) -> bytes:
    """A PDF portfolio."""
    # PDFium cannot add this key. It mends the offsets that the edit shifts when it saves again.
    marked = attached(cover, files).replace(b"/Type/Catalog", b"/Type/Catalog/Collection<<>>")
    stream = io.BytesIO()
    with pypdfium2.PdfDocument(marked) as document:
        document.save(stream)
    return stream.getvalue()
