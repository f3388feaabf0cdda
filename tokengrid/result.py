"""What comes out: a `Result` for each document that was read, a `Failure` for each other."""

from typing import Literal

import msgspec
from msgspec import Struct

from tokengrid.boxes import Box
from tokengrid.errors import ErrorCode
from tokengrid.schema import Schema

FORMAT_VERSION = 2  # version 1 is a part of it, and is read as it is

DocumentType = Literal[
    "invoice", "credit_note", "receipt", "pro_forma", "reminder", "statement", "other"
]
Origin = Literal["read", "derived", "embedded", "corrected"]


class Adjustment(Struct, frozen=True, gc=False):
    """What else a row says about its price: amount = quantity x price x `factor` + `addend`.

    A price per hundred has the factor 0.01, and a discount of 10% the factor 0.9.
    """

    factor: float = 1.0
    addend: float = 0.0


class Field(Struct, frozen=True, gc=False, omit_defaults=True):
    """One value and where it stands.

    `value` is a plain decimal, an ISO date, an ISO currency or cleaned text, or null where
    `text` cannot be read as one. `page` counts from 1. A value from an e-invoice's XML that
    was not found on a page has neither `page` nor `box`, nor has one that a person typed.
    """

    text: str
    value: str | None
    confidence: float
    origin: Origin
    page: int | None
    box: Box | None
    adjustment: Adjustment | None = None  # only on a row's unit price
    printed: str | None = None  # the value on the page, where an e-invoice's XML has another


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


class Confirmation(Struct, frozen=True):
    """The login name of the person who confirmed an invoice, and the time in ISO 8601."""

    by: str
    at: str


class Result(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The header fields and line items of one document. Absent fields are left out."""

    format_version: int
    source: str | None = None
    part: str | None = None  # the member of an archive or e-mail
    sha256: str | None = None
    id: str | None = None
    producer: Producer
    schema: Schema | None = None  # the model's, if it renames a field or lacks a required one
    pages: list[PageSize]
    page_range: tuple[int, int] | None = None  # the first and last page of this invoice, from 1
    further_invoices: list[int] = []  # the pages, from 1, on which other invoices start
    document_type: DocumentType
    fields: dict[str, Field]
    line_items: list[dict[str, Field]]
    taxes: list[dict[str, Field]] = []  # by rate: `rate`, `base` and `amount`
    checks: list[Check]
    error_rate: float | None = None  # the one that the caller accepts
    needs_review: bool
    review_reasons: list[str]
    confirmed: Confirmation | None = None


class ErrorDetail(Struct, frozen=True):
    """Why a document failed, and whether sending it again can help."""

    code: ErrorCode
    message: str
    retryable: bool


class Failure(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Stands in the place of the result of a document that could not be read."""

    format_version: int
    source: str | None = None
    part: str | None = None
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
