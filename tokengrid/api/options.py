"""The options of a call, from its query or from the fields of its form."""

from typing import Annotated, Any, TypedDict
from urllib.parse import parse_qsl

import msgspec
from msgspec import Meta

from tokengrid.api.answers import Cause, RefusedError
from tokengrid.document import DateOrder, DecimalMark, Hints
from tokengrid.readers import EmbeddedMode, OcrMode


class Options(TypedDict, total=False):
    """Those of `tokengrid extract`. Each description also ends the message for a wrong value."""

    ocr: Annotated[OcrMode, Meta(description="when to use OCR: auto, always or never")]
    embedded: Annotated[
        EmbeddedMode, Meta(description="whether to take a PDF's e-invoice XML: auto or never")
    ]
    date_order: Annotated[DateOrder, Meta(description="how to read 03/04/05: DMY, MDY or YMD")]
    decimal_mark: Annotated[DecimalMark, Meta(description="how to read 1.234: '.' or ','")]
    currency: Annotated[
        str,
        Meta(
            pattern="^[A-Za-z]{3}$",
            max_length=3,
            description="the currency of an ambiguous sign: an ISO code such as CAD",
        ),
    ]
    error_rate: Annotated[
        float,
        Meta(gt=0, lt=1, description="the accepted chance of a wrong booked value, such as 0.05"),
    ]
    name: Annotated[
        str, Meta(max_length=1000, description="a raw body's `source`: up to 1,000 characters")
    ]


SCHEMAS: dict[str, Any] = msgspec.json.schema(Options)["$defs"]["Options"]["properties"]


def parse_query(query: bytes) -> Options:
    """The options in a query string."""
    options = Options()
    text = query.decode(errors="backslashreplace")
    for name, value in parse_qsl(text, keep_blank_values=True, errors="backslashreplace"):
        add_option(options, name, value)
    return options


def require_known(name: str) -> None:
    """A misspelt hint must not pass unnoticed, and give a wrong date."""
    if name not in SCHEMAS:
        message = f"unknown parameter {name!r}. Files go in the form field `file`; the options are "
        raise RefusedError(Cause.BAD_REQUEST, message + ", ".join(SCHEMAS))


def add_option(options: Options, name: str, value: str) -> None:
    """Check one more option, and add it."""
    require_known(name)
    if name in options:
        raise RefusedError(Cause.BAD_REQUEST, f"{name} is given twice")
    try:
        options.update(msgspec.convert({name: value}, Options, strict=False))
    except msgspec.ValidationError:
        message = f"{name} has a wrong value. It says {SCHEMAS[name]['description']}"
        raise RefusedError(Cause.BAD_REQUEST, message) from None


def hints_in(options: Options) -> Hints:
    """Those options that travel with a document."""
    currency = options.get("currency", "").upper() or None
    order, mark = options.get("date_order"), options.get("decimal_mark")
    return Hints(order, mark, currency, options.get("error_rate"))
