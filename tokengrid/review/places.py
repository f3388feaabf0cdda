"""The values that an invoice can have, and what a clerk calls them."""

from msgspec import Struct

from tokengrid.result import Result
from tokengrid.review.changes import Index, Table
from tokengrid.schema import DEFAULT_SCHEMA, TAX_KINDS, Kind

_LABELS: dict[Table | None, dict[str, str]] = {
    None: {
        "vendor_name": "Vendor",
        "vendor_tax_id": "Vendor tax ID",
        "buyer_name": "Buyer",
        "buyer_tax_id": "Buyer tax ID",
        "ship_to_name": "Ship to",
        "iban": "IBAN",
        "bic": "BIC",
    },
    "line_items": {
        "product_code": "Code",
        "unit_price": "Price",
        "tax_rate": "Tax %",
        "discount_rate": "Discount %",
    },
    "taxes": {"rate": "Rate %", "base": "Net amount", "amount": "Tax amount"},
}


class Place(Struct, frozen=True):
    """A header field, or a cell in a row of a table."""

    name: str
    table: Table | None = None
    row: Index = 0


def kinds(result: Result, table: Table | None) -> dict[str, Kind]:
    """The header's fields or a table's columns: the schema's, and as text any others that occur."""
    schema = result.schema or DEFAULT_SCHEMA
    known, rows = {
        None: (schema.fields, [result.fields]),
        "line_items": (schema.line_items, result.line_items),
        "taxes": (TAX_KINDS, result.taxes),
    }[table]
    others: dict[str, Kind] = {name: "text" for row in rows for name in row if name not in known}
    return known | others


def label(name: str, table: Table | None = None) -> str:
    """Such as "Invoice date"."""
    return _LABELS[table].get(name) or sentence_case(name.replace("_", " "))


def sentence_case(words: str) -> str:
    """Unlike `str.capitalize`, this leaves "IBAN" as it is."""
    return words[:1].upper() + words[1:]
