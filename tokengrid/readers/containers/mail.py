"""The attachments of an e-mail. A forwarded mail is one of them."""

import mimetypes
import re
from collections.abc import Iterator
from email.errors import HeaderParseError
from email.header import decode_header, make_header
from email.message import Message

from tokengrid.errors import DocumentError, ErrorCode
from tokengrid.readers.containers.decoration import is_decoration
from tokengrid.readers.containers.member import MAX_MEMBERS, Member
from tokengrid.readers.containers.mime import Entity, parse_entity
from tokengrid.readers.limits import require_at_most

_MAX_MIME_DEPTH = 32
_FORWARDED = ("message/rfc822", "message/global")
_SMIME = ("application/pkcs7-mime", "application/x-pkcs7-mime")
_NEXT_IN_MAILBOX = re.compile(rb"\nFrom \S+ [^\n]{0,80}\n[\w-]+:")
_ENCRYPTED = "the mail is encrypted; open it in a mail program and save its attachments"


def mail_members(data: bytes) -> Iterator[Member]:
    """Yield each attachment that could be an invoice. Raises `DocumentError` if there is none."""
    if data.startswith(b"From ") and _NEXT_IN_MAILBOX.search(data):
        raise DocumentError(
            ErrorCode.UNSUPPORTED_FORMAT, "the file is a mailbox (mbox); save each mail as .eml"
        )
    # Parts that are skipped take time too.
    require_at_most(MAX_MEMBERS, data.count(b"\n--") - 1, "members")
    is_empty = True
    for member in _members(parse_entity(memoryview(data)), "", 0):
        is_empty = False
        yield member
    if is_empty:
        raise DocumentError(
            ErrorCode.EMPTY_FILE,
            "the mail has no invoice attached; if its text is the invoice, print it to PDF",
        )


def _members(entity: Entity, parent_kind: str, depth: int) -> Iterator[Member]:
    if parent_kind == "multipart/digest":
        entity.headers.set_default_type("message/rfc822")
    kind, name = entity.headers.get_content_type(), _file_name(entity.headers)
    if depth > _MAX_MIME_DEPTH:
        raise DocumentError(ErrorCode.LIMIT_EXCEEDED, "the mail is nested too deeply")
    if kind == "multipart/encrypted":
        raise DocumentError(ErrorCode.UNSUPPORTED_FORMAT, _ENCRYPTED)
    if kind.startswith("multipart/"):
        for child in entity.children():
            yield from _members(child, kind, depth + 1)
    elif kind in _SMIME and depth == 0:
        yield from _members(parse_entity(memoryview(_signed_content(entity))), kind, depth + 1)
    elif kind in _SMIME:
        yield Member(name.removesuffix(".p7m"), _signed_chunks(entity))
    elif kind in _FORWARDED:
        yield Member(name or "forwarded.eml", [entity.content()])
    else:
        content = entity.content()
        if not is_decoration(entity.headers, name, content, parent_kind == "multipart/related"):
            yield Member(name or f"attachment{mimetypes.guess_extension(kind) or ''}", [content])


def _signed_content(entity: Entity) -> bytes:
    """S/MIME can wrap a whole mail, or one file, in its signature. That is not verified."""
    from asn1crypto.cms import ContentInfo

    try:
        wrapper = ContentInfo.load(entity.content())
        if wrapper["content_type"].native != "signed_data":
            raise DocumentError(ErrorCode.UNSUPPORTED_FORMAT, _ENCRYPTED)
        return bytes(wrapper["content"]["encap_content_info"]["content"].native)
    except (ValueError, TypeError, KeyError, RecursionError):
        raise DocumentError(ErrorCode.CORRUPT_FILE, "the signed content is damaged") from None


def _signed_chunks(entity: Entity) -> Iterator[bytes]:
    yield _signed_content(entity)


def _file_name(headers: Message) -> str:
    try:
        name = headers.get_filename("")
        return str(make_header(decode_header(name))) if "=?" in name else name
    except (HeaderParseError, LookupError, TypeError, ValueError):
        return ""
