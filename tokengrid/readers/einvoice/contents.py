"""Reads an invoice's values by the table of its syntax."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import cache
from typing import Any

from lxml import etree
from msgspec.structs import replace

from tokengrid.errors import DocumentError, ErrorCode
from tokengrid.readers.einvoice.invoice import EInvoice
from tokengrid.readers.einvoice.parsing import Element
from tokengrid.readers.einvoice.syntax import Group, Paths, Syntax
from tokengrid.readers.einvoice.values import embedded, number
from tokengrid.result import Adjustment, DocumentType, Field
from tokengrid.schema import DEFAULT_SCHEMA, TAX_KINDS, Kind, Role

Texts = dict[str, str]

# Codes of UNTDID 1001 and 7161.
_CREDIT_NOTES = {"81", "83", "261", "262", "296", "308", "381", "396", "420", "458", "532"}
_PRO_FORMA = "325"
_INSURANCE = "IN"

_MAX_MENTION_CHARACTERS = 64


def read_contents(root: Element, syntax: Syntax, attached: bool) -> EInvoice:
    """Raises `DocumentError` if the XML has neither a number nor a total."""
    accounts = [texts for _, texts in _each(root, syntax.accounts) if "iban" in texts]
    header = _header(root, syntax) | _extras(root, syntax)
    if Role.INVOICE_NUMBER not in header and Role.TOTAL not in header:
        raise DocumentError(ErrorCode.CORRUPT_FILE, "the e-invoice has neither number nor total")
    fields = _fields(header, DEFAULT_SCHEMA.fields)
    rows = (_row(row, texts, syntax) for row, texts in _each(root, syntax.rows))
    return EInvoice(
        document_type=_document_type(root, syntax, fields),
        fields=fields,
        line_items=[row for row in rows if row],
        taxes=[_fields(texts, TAX_KINDS) for _, texts in _each(root, syntax.taxes) if texts],
        attached=attached,
        accounts=[_fields(texts, DEFAULT_SCHEMA.fields) for texts in accounts],
        debited_iban=_text(root, syntax.debited_iban),
        mentions=_mentions(root, syntax) if attached else [],
    )


def _header(root: Element, syntax: Syntax) -> Texts:
    texts = {
        role.value: _address(root, paths, syntax)
        if DEFAULT_SCHEMA.fields[role] == "address"
        else _text(root, paths)
        for role, paths in syntax.fields.items()
    }
    start, end = (_text(root, paths) for paths in syntax.period)
    if start and end:
        texts[Role.SERVICE_PERIOD] = f"{start}/{end}"
    return {name: text for name, text in texts.items() if text}


def _address(root: Element, paths: Paths, syntax: Syntax) -> str:
    for address in _xpath(" | ".join(paths))(root):
        lines = (" ".join(_text(address, (p,)) for p in line) for line in syntax.address_lines)
        return "\n".join(filter(None, map(str.strip, lines)))
    return ""


def _extras(root: Element, syntax: Syntax) -> Texts:
    """Every charge but insurance counts as freight, so that the rows lead to the subtotal."""
    sums: dict[Role, Decimal] = {}
    for _, extra in _each(root, syntax.extras):
        charge = Role.INSURANCE if extra.get("code") == _INSURANCE else Role.FREIGHT
        role = Role.DISCOUNT if _is_allowance(extra) else charge
        sums[role] = sums.get(role, Decimal()) + _amount(extra)
    stated = {role: number(_text(root, paths)) for role, paths in syntax.extra_sums.items()}
    return {role: f"{amount:f}" for role, amount in (sums or stated).items() if amount}


def _row(row: Element, texts: Texts, syntax: Syntax) -> dict[str, Field]:
    extras = [extra for _, extra in _each(row, syntax.row_extras)]
    allowances = [extra for extra in extras if _is_allowance(extra)]
    discount = sum(map(_amount, allowances))
    charges = sum(map(_amount, extras)) - discount
    if discount:
        texts["discount"] = f"{discount:f}"
        if len(allowances) == 1 and "rate" in allowances[0]:
            texts["discount_rate"] = allowances[0]["rate"]
    cells = _fields(texts, DEFAULT_SCHEMA.line_items)
    base_quantity = number(texts.get("base_quantity", "")) or 1
    adjustment = Adjustment(1 / float(base_quantity), float(charges - discount))
    if "unit_price" in cells and adjustment != Adjustment():
        cells["unit_price"] = replace(cells["unit_price"], adjustment=adjustment)
    return cells


def _is_allowance(extra: Texts) -> bool:
    return extra.get("is_charge", "").lower() in ("false", "0")


def _amount(extra: Texts) -> Decimal:
    return number(extra.get("amount", "")) or Decimal()


def _document_type(root: Element, syntax: Syntax, fields: Mapping[str, Field]) -> DocumentType:
    code = _text(root, syntax.type_code)
    is_negative = Role.TOTAL in fields and fields[Role.TOTAL].text.startswith("-")
    if code == _PRO_FORMA:
        return "pro_forma"
    is_credit = root.tag.endswith("CreditNote") or code in _CREDIT_NOTES or is_negative
    return "credit_note" if is_credit else "invoice"


def _mentions(root: Element, syntax: Syntax) -> list[str]:
    """Empties the rows, so it comes last."""
    for row in _xpath(syntax.rows.path)(root):
        row.clear()
    texts = set(map(str.strip, root.itertext()))
    return sorted(text for text in texts if 0 < len(text) <= _MAX_MENTION_CHARACTERS)


def _fields(texts: Texts, kinds: Mapping[str, Kind]) -> dict[str, Field]:
    return {name: embedded(kind, texts[name]) for name, kind in kinds.items() if name in texts}


def _each(parent: Element, group: Group) -> Iterator[tuple[Element, Texts]]:
    for element in _xpath(group.path)(parent):
        found = ((name, _text(element, paths)) for name, paths in group.values.items())
        yield element, {name: text for name, text in found if text}


def _text(element: Element, paths: Paths) -> str:
    for path in paths:
        if text := _xpath(f"string({path})")(element).strip():
            return str(text)
    return ""


@cache  # Bounded: every path is from the tables.
def _xpath(path: str) -> Any:  # noqa: ANN401 - lxml has no type annotations
    return etree.XPath(path, regexp=False, smart_strings=False)
