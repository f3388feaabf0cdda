"""The attachments of an e-mail, and of the mails that it forwards."""

import email
import mimetypes
import re
from collections.abc import Iterator
from email.errors import (
    CloseBoundaryNotFoundDefect,
    HeaderParseError,
    NoBoundaryInMultipartDefect,
    StartBoundaryNotFoundDefect,
)
from email.header import decode_header, make_header
from email.message import Message
from typing import cast

from tokengrid.errors import DocumentError, ErrorCode
from tokengrid.readers.containers.decoration import is_decoration
from tokengrid.readers.containers.member import MAX_DEPTH, MAX_MEMBERS, Member
from tokengrid.readers.limits import require_at_most

_FORWARDED = ("message/rfc822", "message/global")
_SMIME = ("application/pkcs7-mime", "application/x-pkcs7-mime")
_LOST_PARTS = (
    CloseBoundaryNotFoundDefect,
    NoBoundaryInMultipartDefect,
    StartBoundaryNotFoundDefect,
)
_NEXT_IN_MAILBOX = re.compile(rb"\nFrom \S+ [^\n]{0,80}\n[\w-]+:")
_ENCRYPTED = "the mail is encrypted; open it in a mail program and save its attachments"


def mail_members(data: bytes) -> Iterator[Member]:
    """Yield each attachment that could be an invoice. Raises `DocumentError` if there is none."""
    if data.startswith(b"From ") and _NEXT_IN_MAILBOX.search(data):
        raise DocumentError(
            ErrorCode.UNSUPPORTED_FORMAT, "the file is a mailbox (mbox); save each mail as .eml"
        )
    yield from _members(_parse(data))


def _parse(data: bytes) -> Message:
    # Counted first, as the parser builds an object for every part before it shows any.
    require_at_most(MAX_MEMBERS, data.count(b"\n--") - 1, "members")
    try:
        # The default policy leaves headers as text, and is many times faster than `email.policy`'s.
        return email.message_from_bytes(data)
    except RecursionError:
        raise DocumentError(ErrorCode.LIMIT_EXCEEDED, "the mail is nested too deeply") from None


def _members(mail: Message) -> Iterator[Member]:
    mail = _without_signatures(mail)
    is_empty, is_damaged = True, False
    waiting = [(mail, False)]
    while waiting:
        part, in_body = waiting.pop()
        kind = part.get_content_type()
        is_damaged |= any(isinstance(defect, _LOST_PARTS) for defect in part.defects)
        if kind == "multipart/encrypted":
            raise DocumentError(ErrorCode.UNSUPPORTED_FORMAT, _ENCRYPTED)
        if kind in _FORWARDED or kind in _SMIME:
            is_empty = False
            yield Member(_file_name(part) or "forwarded.eml", members=_inner_members(part))
        elif part.is_multipart():
            children = cast(list[Message], part.get_payload())
            waiting += [(child, kind == "multipart/related") for child in reversed(children)]
        elif part.get_content_maintype() != "multipart":
            name, content = _file_name(part), _content(part)
            if not is_decoration(part, name, content, in_body):
                is_empty = False
                suffix = mimetypes.guess_extension(kind) if not name else None
                yield Member(name or f"attachment{suffix or ''}", [content])
    if is_damaged:
        raise DocumentError(
            ErrorCode.CORRUPT_FILE, "the mail is damaged or truncated; attachments may be missing"
        )
    if is_empty:
        raise DocumentError(
            ErrorCode.EMPTY_FILE,
            "the mail has no invoice attached; if its text is the invoice, print it to PDF",
        )


def _inner_members(part: Message) -> Iterator[Member]:
    if part.is_multipart():
        inner = cast(list[Message], part.get_payload())[0]
        encoding = str(part.get("content-transfer-encoding", "")).strip().lower()
        if encoding == "base64":
            # The standard forbids this, so the parser took the encoded text for a mail's body.
            inner["content-transfer-encoding"] = encoding
            inner = _parse(_content(inner))
        part = inner
    yield from _members(part)


def _without_signatures(mail: Message) -> Message:
    """S/MIME can wrap a whole mail in its signature. The signature is not verified."""
    for _ in range(MAX_DEPTH):
        if mail.get_content_type() not in _SMIME:
            return mail
        from asn1crypto.cms import ContentInfo

        try:
            wrapper = ContentInfo.load(_content(mail))
            if wrapper["content_type"].native != "signed_data":
                raise DocumentError(ErrorCode.UNSUPPORTED_FORMAT, _ENCRYPTED)
            signed = bytes(wrapper["content"]["encap_content_info"]["content"].native)
        except (ValueError, TypeError, KeyError, RecursionError):
            raise DocumentError(ErrorCode.CORRUPT_FILE, "the signed mail is damaged") from None
        mail = _parse(signed)
    raise DocumentError(ErrorCode.LIMIT_EXCEEDED, "the mail is nested too deeply")


def _content(part: Message) -> bytes:
    return cast(bytes | None, part.get_payload(decode=True)) or b""


def _file_name(part: Message) -> str:
    try:
        name = part.get_filename("")
        return str(make_header(decode_header(name))) if "=?" in name else name
    except (HeaderParseError, LookupError, TypeError, ValueError):
        return ""
