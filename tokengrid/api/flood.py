"""Turns calls away while the queue is full, at a small part of the cost of the ordinary way.

In a flood most calls are refused, and parsing and routing each would take the readers' cores.
"""

import re

from tokengrid.api.admission import Admission, Lane, full
from tokengrid.api.answers import RefusedError
from tokengrid.api.metrics import Metrics

_HEAD = re.compile(
    rb"POST /v1/extract(?:\?[!-~]*)? HTTP/1\.1\r\n((?:[\w-]++:[ -~]*+\r\n){1,40})\r\n"
)
_LENGTH = re.compile(rb"\ncontent-length: ?(\d{1,12})\r")
# These change where a call ends, or what follows it.
_UNUSUAL = re.compile(rb"\n(?:transfer-encoding|expect|upgrade|connection(?!: keep-alive\r)):")


class Flood:
    """Knows only plain calls, whose head comes in one piece. All others go the ordinary way."""

    def __init__(self, admission: Admission, metrics: Metrics, max_upload_bytes: int) -> None:
        self._admission, self._metrics, self._max_bytes = admission, metrics, max_upload_bytes
        self._error = full(Lane.TEXT)
        self.answer = _on_the_wire(self._error)

    def refuse(self, data: bytes) -> int:
        """If `data` starts a call that is to get `answer`, its length with its body. Else 0."""
        if self._admission.has_place(Lane.TEXT) or not (head := _HEAD.match(data)):
            return 0
        fields = b"\n" + head[1].lower()
        length = _LENGTH.search(fields)
        if not length or fields.count(b"\ncontent-length:") > 1 or _UNUSUAL.search(fields):
            return 0
        if int(length[1]) > self._max_bytes:
            return 0
        self._metrics.count_refusal(self._error.cause)
        return head.end() + int(length[1])


def _on_the_wire(error: RefusedError) -> bytes:
    response = error.response()
    fields = b"".join(b"%b: %b\r\n" % field for field in response.raw_headers)
    return b"HTTP/1.1 503 Service Unavailable\r\n%b\r\n%b" % (fields, bytes(response.body))
