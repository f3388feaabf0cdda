"""What comes out: a `Result` for each document that was read, a `Failure` for each other."""

from typing import Literal

import msgspec
from msgspec import Struct

from tokengrid.boxes import Box
from tokengrid.errors import ErrorCode

FORMAT_VERSION = 1

DocumentType = Literal["invoice", "credit_note", "other"]


class Field(Struct, frozen=True, gc=False):
    """One value and where it stands.

    `value` is a plain decimal, an ISO date, an ISO currency or cleaned text, or null where
    `text` cannot be read as one. `page` counts from 1.
    """

    text: str
    value: str | None
    confidence: float
    origin: Literal["read", "derived"]
    page: int
    box: Box


class Check(Struct, frozen=True):
    """One consistency check; `skipped` when the values that it needs are absent."""

    name: str
    status: Literal["passed", "failed", "skipped"]


class PageSize(Struct, frozen=True):
    """A page's size, in the units of its boxes."""

    width: float
    height: float


class Producer(Struct, frozen=True):
    """The release, model hash and runtime that made a result."""

    version: str
    model: str
    runtime: str


class Result(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The header fields and line items of one document. Absent fields are left out."""

    format_version: int
    source: str | None = None
    sha256: str | None = None
    id: str | None = None
    producer: Producer
    pages: list[PageSize]
    document_type: DocumentType
    fields: dict[str, Field]
    line_items: list[dict[str, Field]]
    checks: list[Check]
    needs_review: bool
    review_reasons: list[str]


class ErrorDetail(Struct, frozen=True):
    """Why a document failed, and whether sending it again can help."""

    code: ErrorCode
    message: str
    retryable: bool


class Failure(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Stands in the place of the result of a document that could not be read."""

    format_version: int
    source: str | None = None
    sha256: str | None = None
    id: str | None = None
    error: ErrorDetail


Outcome = Result | Failure

_RETRYABLE = {ErrorCode.UNAVAILABLE, ErrorCode.DEADLINE_EXCEEDED}
_RESULT = msgspec.json.Decoder(Result)
_FAILURE = msgspec.json.Decoder(Failure)


def failure(code: ErrorCode, message: str, document_id: str | None = None) -> Failure:
    """Build the outcome of a document that failed."""
    detail = ErrorDetail(code, message, retryable=code in _RETRYABLE)
    return Failure(format_version=FORMAT_VERSION, id=document_id, error=detail)


def parse_outcome(payload: bytes) -> Outcome:
    """Decode one line of output. Raises `msgspec.DecodeError` if it is neither kind."""
    try:
        return _RESULT.decode(payload)
    except msgspec.ValidationError:
        return _FAILURE.decode(payload)
