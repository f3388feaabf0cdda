"""What goes in: pages of words with boxes."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from tokengrid import limits
from tokengrid.boxes import Box
from tokengrid.errors import DocumentError, ErrorCode

DateOrder = Literal["DMY", "MDY", "YMD"]
DecimalMark = Literal[".", ","]
_Reason = Annotated[str, Meta(pattern="^[a-z_:]{1,64}$")]


class Word(Struct, frozen=True, gc=False):
    """A word and its box `[x0, y0, x1, y1]`, in the page's units, origin top left."""

    text: str
    box: Box


class Page(Struct, frozen=True):
    """An upright page. Words may come in any order; a blank page has none."""

    width: float
    height: float
    words: list[Word] = []


class Hints(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What the caller already knows. A hint decides where the page is ambiguous."""

    date_order: DateOrder | None = None
    decimal_mark: DecimalMark | None = None
    currency: Annotated[str, Meta(pattern="^[A-Z]{3}$")] | None = None


class Document(Struct, frozen=True, omit_defaults=True):
    """One invoice."""

    pages: list[Page]
    id: Annotated[str, Meta(max_length=limits.MAX_ID_CHARACTERS)] | None = None
    hints: Hints = Hints()
    # What its reader doubts. They are added to the result's own.
    review_reasons: Annotated[tuple[_Reason, ...], Meta(max_length=16)] = ()
    format_version: Literal[1] = 1


_DECODER = msgspec.json.Decoder(Document)


def parse_document(payload: bytes) -> Document:
    """Decode a document's JSON. Its numbers are checked when it is laid out."""
    if len(payload) > limits.MAX_DOCUMENT_BYTES:
        raise DocumentError(
            ErrorCode.LIMIT_EXCEEDED,
            f"the document has {len(payload):,} bytes; the limit is {limits.MAX_DOCUMENT_BYTES:,}",
        )
    try:
        return _DECODER.decode(payload)
    except msgspec.ValidationError as error:
        raise DocumentError(ErrorCode.INVALID_DOCUMENT, f"not a document: {error}") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise DocumentError(ErrorCode.INVALID_JSON, f"not valid JSON: {error}") from None
    except RecursionError:
        raise DocumentError(ErrorCode.INVALID_JSON, "the JSON is nested too deeply") from None
