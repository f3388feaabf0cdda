"""Which kind of container some bytes are. Each kind's libraries load only when it is met."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO

from tokengrid.errors import DocumentError, ErrorCode
from tokengrid.readers.containers.member import Member
from tokengrid.readers.content import is_pdf, is_zip

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_OUTLOOK_STREAM = "__substg1.0_".encode("utf-16-le")
_REFUSED = {
    b"7z\xbc\xaf\x27\x1c": "the file is a 7z archive; unpack it or pack it as ZIP",
    b"Rar!\x1a\x07": "the file is a RAR archive; unpack it or pack it as ZIP",
    b"\x1f\x8b\x08": "the file is a gzip archive; unpack it or pack it as ZIP",
    b"\x78\x9f\x3e\x22": "the file is Outlook's winmail.dat; save its attachments from Outlook",
}
OFFICE_DOCUMENT = "the file is an office document; save it as PDF"

# A mail's route and signatures can fill many kilobytes before its sender is named.
_HEADER_BYTES = 2**17
_FIRST_HEADER = re.compile(rb"From \S|[A-Za-z][\w-]*:")
_END_OF_HEADERS = re.compile(rb"\n\r?\n")
_MAIL_HEADER = re.compile(rb"^(from|to|subject|received|message-id|mime-version):", re.I | re.M)


def may_be_container(data: bytes) -> bool:
    """Whether the first bytes are those of a ZIP archive or a mail. Portfolios do not show."""
    return is_zip(data) or _is_mail(data)


def members_of(data: bytes | IO[bytes]) -> Iterator[Member] | None:
    """A container's members, or None for any other file. Raises `DocumentError`."""
    if not isinstance(data, bytes) or is_zip(data):
        from tokengrid.readers.containers.archive import archive_members

        return archive_members(io.BytesIO(data) if isinstance(data, bytes) else data)
    if _is_mail(data):
        from tokengrid.readers.containers.mail import mail_members

        return mail_members(data.removeprefix(codecs.BOM_UTF8))
    if cause := _why_refused(data):
        raise DocumentError(ErrorCode.UNSUPPORTED_FORMAT, cause)
    if is_pdf(data):
        from tokengrid.readers.containers.portfolio import portfolio_members

        return portfolio_members(data)
    return None


def _is_mail(data: bytes) -> bool:
    if not _FIRST_HEADER.match(data[:100].removeprefix(codecs.BOM_UTF8)):
        return False
    head = data[:_HEADER_BYTES].removeprefix(codecs.BOM_UTF8)
    headers = _END_OF_HEADERS.split(head, maxsplit=1)[0]
    return bool(_MAIL_HEADER.search(headers))


def _why_refused(data: bytes) -> str | None:
    if data.startswith(_COMPOUND_FILE):
        if _OUTLOOK_STREAM in data:
            return "the file is an Outlook .msg; save the mail as .eml, or save its attachments"
        return OFFICE_DOCUMENT
    return next((cause for start, cause in _REFUSED.items() if data.startswith(start)), None)
