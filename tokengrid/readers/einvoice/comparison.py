"""Whether the pages of a PDF show the invoice that its XML describes.

The words are the first witness: a value that stands nowhere on the pages differs. The model is the
second, since another invoice's number or total may well stand somewhere on them. It can also be
wrong, so it is believed only where something else speaks for its reading.
"""

import re
from collections.abc import Mapping

from tokengrid.document import Document
from tokengrid.readers.einvoice import printed
from tokengrid.readers.einvoice.invoice import EInvoice
from tokengrid.readers.einvoice.printed import Place, compact
from tokengrid.readers.einvoice.values import number
from tokengrid.result import Field
from tokengrid.schema import DEFAULT_SCHEMA, Kind, Role

_FINDERS = {
    Role.INVOICE_NUMBER: printed.find_identifier,
    Role.INVOICE_DATE: printed.find_date,
    Role.TOTAL: printed.find_amount,
    Role.AMOUNT_DUE: printed.find_amount,
    Role.IBAN: printed.find_identifier,
}
_IDENTITY = (Role.INVOICE_NUMBER, Role.INVOICE_DATE, Role.TOTAL)
_LIKELY = 0.5
_SURE = 0.95
_DIGIT = re.compile(r"\d")


def same(kind: Kind, embedded: str | None, read: str | None) -> bool:
    """Whether the page shows the XML's value, in any spelling and with either sign."""
    if embedded is None or read is None:
        return False
    if kind in ("amount", "percent"):
        first, second = number(embedded), number(read)
        return first is not None and second is not None and abs(first) == abs(second)
    if kind == "address":
        # The XML ends in a country code, where the page has the country's name or nothing.
        return compact(read).startswith(compact(embedded.rpartition(",")[0] or embedded))
    return compact(embedded) == compact(read)


def compare(
    invoice: EInvoice, read: Mapping[str, Field], document: Document
) -> tuple[dict[str, Place], dict[str, str | None]]:
    """Where the words show a value that the model missed, and the fields that differ.

    `read` holds the model's fields under their default names. Each differing field comes with
    the page's value, if that is known.
    """
    places: dict[str, Place] = {}
    absent: list[str] = []
    for role, find in _FINDERS.items():
        value = _value(invoice.fields, role)
        if value is None or same(DEFAULT_SCHEMA.fields[role], value, _value(read, role)):
            continue
        if place := find(document, value):
            places[role] = place
        else:
            absent.append(role)
    differing = [role for role in absent if _must_be_shown(role, invoice, read)]
    differing += _contested(invoice, read, places)
    differences = {role: _value(read, role) for role in differing}
    if Role.IBAN in absent and (other := _other_iban(invoice, document)):
        differences[Role.IBAN] = other
    return {role: place for role, place in places.items() if role not in differences}, differences


def _must_be_shown(role: str, invoice: EInvoice, read: Mapping[str, Field]) -> bool:
    if role == Role.AMOUNT_DUE:
        # A paid invoice need not print its zero, and a total that differs is reported once.
        due, total = invoice.fields[role].text, _value(invoice.fields, Role.TOTAL)
        return bool(number(due)) and not same("amount", due, total)
    if role == Role.INVOICE_DATE:
        # With no other date read, this one may only be in a form that is not understood.
        return _value(read, role) is not None
    return role != Role.IBAN


def _contested(
    invoice: EInvoice, read: Mapping[str, Field], places: Mapping[str, Place]
) -> list[str]:
    """The values that stand on a page, but in whose place the model rightly reads another."""
    strangers: list[str] = [
        role
        for role in _IDENTITY
        if role in places
        and (value := _value(read, role))
        and read[role].confidence >= _LIKELY
        # A model that errs mostly takes an order number, a due date or a subtotal of this invoice.
        and not any(same(DEFAULT_SCHEMA.fields[role], text, value) for text in invoice.mentions)
    ]
    if len(strangers) > 1:
        return strangers
    return [role for role in strangers if _is_convincing(role, invoice.fields[role], read[role])]


def _is_convincing(role: str, embedded: Field, read: Field) -> bool:
    if role == Role.INVOICE_NUMBER:
        # Another number of the same series, as on a reminder or a credit note.
        shapes = {_DIGIT.sub("0", compact(field.value or "")) for field in (embedded, read)}
        return len(shapes) == 1 or read.confidence >= _SURE
    return role == Role.TOTAL and read.confidence >= _SURE


def _other_iban(invoice: EInvoice, document: Document) -> str | None:
    buyers = compact(invoice.debited_iban)
    return next((iban for iban in printed.printed_ibans(document) if iban != buyers), None)


def _value(fields: Mapping[str, Field], name: str) -> str | None:
    return fields[name].value if name in fields else None
