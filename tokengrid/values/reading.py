"""One entry point for every kind of value."""

import unicodedata

from tokengrid.schema import Kind
from tokengrid.values.conventions import Conventions
from tokengrid.values.currencies import read_currency
from tokengrid.values.dates import read_date
from tokengrid.values.ibans import read_iban
from tokengrid.values.identifiers import read_identifier, read_tax_id
from tokengrid.values.numbers import read_amount, read_percent
from tokengrid.values.periods import read_period
from tokengrid.values.prose import read_address, read_text

# No number, date or code is longer. This bounds the work on one text.
MAX_VALUE_CHARACTERS = 200


def read_value(kind: Kind, text: str, conventions: Conventions) -> str | None:
    """The value of a printed text (words joined by spaces, lines by "\\n"), or None."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text)  # some PDFs hold a letter and its accent apart
    if kind == "text":
        return read_text(text)
    if kind == "address":
        return read_address(text)
    return _read_short(kind, text, conventions) if len(text) <= MAX_VALUE_CHARACTERS else None


def _read_short(kind: Kind, text: str, conventions: Conventions) -> str | None:
    match kind:
        case "amount":
            return read_amount(text, conventions.decimal_mark)
        case "percent":
            return read_percent(text)
        case "identifier":
            return read_identifier(text)
        case "date":
            day = read_date(text, conventions.date_order, conventions.month_country)
            return day.isoformat() if day else None
        case "period":
            days = read_period(text, conventions.date_order, conventions.month_country)
            return f"{days[0]}/{days[1]}" if days else None
        case "currency":
            return read_currency(text, conventions.currency)
        case "tax_id":
            return read_tax_id(text)
        case "iban":
            return read_iban(text)
    raise ValueError(f"unknown kind of value: {kind!r}")
