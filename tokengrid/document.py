"""What goes in: pages of words with boxes."""

from functools import cache
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Raw, Struct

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
    # The chance of a wrong booked value above which the caller wants a review.
    error_rate: Annotated[float, Meta(gt=0, lt=1)] | None = None


class Document(Struct, frozen=True, omit_defaults=True):
    """One invoice."""

    pages: list[Page]
    id: Annotated[str, Meta(max_length=limits.MAX_ID_CHARACTERS)] | None = None
    hints: Hints = Hints()
    # What its reader doubts. They are added to the result's own.
    review_reasons: Annotated[tuple[_Reason, ...], Meta(max_length=16)] = ()
    format_version: Literal[1] = 1


_DECODER = msgspec.json.Decoder(Document)
# However many pages a shorter document has, they are built within milliseconds.
_COUNTED_FROM_BYTES = 2**20


def parse_document(payload: bytes) -> Document:
    """Decode a document's JSON. Its numbers are checked when it is laid out."""
    if len(payload) > limits.MAX_DOCUMENT_BYTES:
        raise DocumentError(
            ErrorCode.LIMIT_EXCEEDED,
            f"the document has {len(payload):,} bytes; the limit is {limits.MAX_DOCUMENT_BYTES:,}",
        )
    try:
        if len(payload) > _COUNTED_FROM_BYTES:
            _page_counter().decode(payload)
        return _DECODER.decode(payload)
    except msgspec.ValidationError as error:
        raise DocumentError(ErrorCode.INVALID_DOCUMENT, f"not a document: {error}") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise DocumentError(ErrorCode.INVALID_JSON, f"not valid JSON: {error}") from None
    except RecursionError:
        raise DocumentError(ErrorCode.INVALID_JSON, "the JSON is nested too deeply") from None


@cache
def list_start() -> type[Struct]:
    """Takes a JSON array to one item past the limit of pages, and builds nothing for the rest."""
    items = [(f"item{n}", Raw, Raw()) for n in range(limits.MAX_DOCUMENT_PAGES + 1)]
    return msgspec.defstruct("ListStart", items, array_like=True)


@cache
def _page_counter() -> msgspec.json.Decoder[Struct]:
    """Refuses each list of too many pages as it meets it, since a key may be given twice."""

    def require_few(pages: Struct) -> None:
        if len(msgspec.structs.astuple(pages)[-1]):
            raise DocumentError(
                ErrorCode.LIMIT_EXCEEDED,
                f"the document has too many pages; the limit is {limits.MAX_DOCUMENT_PAGES:,}",
            )

    checked = {"__post_init__": require_few}
    pages = msgspec.defstruct("Pages", [], bases=(list_start(),), namespace=checked)
    return msgspec.json.Decoder(msgspec.defstruct("Document", [("pages", pages)]))
