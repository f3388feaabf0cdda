"""Cuts a mail into its parts, one at a time.

The standard library parses headers and decodes bodies here. Its own parser of whole mails would
hold every part at once, in six times the mail's size.
"""

import re
from collections.abc import Iterator
from email.message import Message
from email.parser import BytesHeaderParser
from typing import NamedTuple, cast

from tokengrid.errors import DocumentError, ErrorCode

_MAX_HEADER_BYTES = 2**20
_END_OF_HEADERS = re.compile(rb"(?:\A|\n)\r?\n|\Z")


class Entity(NamedTuple):
    """A mail or one of its parts."""

    headers: Message
    body: memoryview

    def content(self) -> bytes:
        """The body without its transfer encoding."""
        carrier = Message()
        encoding = str(self.headers.get("content-transfer-encoding", ""))
        carrier["content-transfer-encoding"] = encoding.strip()
        carrier.set_payload(str(self.body, "ascii", "surrogateescape"))
        return cast(bytes, carrier.get_payload(decode=True))

    def children(self) -> Iterator["Entity"]:
        """The parts of a multipart. Raises `DocumentError` after the last if its end is missing."""
        boundary = self.headers.get_boundary("").encode(errors="replace")
        # With the literal first, the search runs many times faster.
        mark = b"--" + re.escape(boundary)
        delimiter = re.compile(mark + rb"(?<![^\n]" + mark + rb")(--)?[ \t]*(?:\r?\n|\Z)")
        start = None
        for found in delimiter.finditer(self.body):
            if start is not None:
                yield parse_entity(_without_line_end(self.body[start : found.start()]))
            if found[1]:
                return
            start = found.end()
        if start is not None:
            yield parse_entity(self.body[start:])
        raise DocumentError(
            ErrorCode.CORRUPT_FILE, "the mail is damaged or truncated; attachments may be missing"
        )


def parse_entity(data: memoryview) -> Entity:
    """The body is not copied."""
    found = _END_OF_HEADERS.search(data[:_MAX_HEADER_BYTES])
    assert found  # The pattern also matches at the end.
    # This parser's default policy leaves headers as text, which is quick and forgives faults.
    return Entity(BytesHeaderParser().parsebytes(bytes(data[: found.end()])), data[found.end() :])


def _without_line_end(part: memoryview) -> memoryview:
    """The line end before a delimiter belongs to the delimiter."""
    return part[:-2] if bytes(part[-2:]) == b"\r\n" else part[:-1]
