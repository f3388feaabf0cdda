"""A second reading of e-invoices, which shares neither parser nor paths with the product's."""

import re
from decimal import Decimal
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring

import pypdfium2

Numbers = tuple[Decimal | None, ...]


class Facts(NamedTuple):
    """What a result must repeat."""

    identity: tuple[str | None, str | None, Decimal | None]  # number, date, total
    taxes: list[Numbers]  # rate, base, amount
    rows: list[tuple[str | None, Numbers]]  # description; quantity, unit price, amount


def attached_xml(pdf: bytes) -> bytes:
    """The first attachment that is a Cross Industry Invoice."""
    with pypdfium2.PdfDocument(pdf) as document:
        attachments = map(document.get_attachment, range(document.count_attachments()))
        contents = (bytes(attachment.get_data()) for attachment in attachments)
        return next(content for content in contents if b"ExchangedDocument" in content)


def facts_of(xml: bytes) -> Facts:
    """Elements are found by patterns of their names, at any depth."""
    root = fromstring(xml)
    return _cii(root) if _all(root, ".*TradeTransaction") else _ubl(root)


def _cii(root: Element) -> Facts:
    [head] = _all(root, "(Header)?ExchangedDocument")
    [settlement] = _all(root, "Applicable.*TradeSettlement")
    day = _text(head, "IssueDateTime") or ""
    taxes = [
        _numbers(tax, ".*ApplicablePercent", "BasisAmount", "CalculatedAmount")
        for tax in _all(settlement, "ApplicableTradeTax")
    ]
    rows = [
        (
            _text(line, "SpecifiedTradeProduct/Name"),
            _numbers(line, "BilledQuantity", "NetPrice.*/ChargeAmount", "LineTotalAmount"),
        )
        for line in _all(root, "Included.*LineItem")
        if _all(line, "BilledQuantity|Name")
    ]
    [total] = _numbers(settlement, "GrandTotalAmount")
    return Facts((_text(head, "ID"), f"{day[:4]}-{day[4:6]}-{day[6:8]}", total), taxes, rows)


def _ubl(root: Element) -> Facts:
    [invoice] = _all(root, "Invoice|CreditNote")
    taxes = [
        _numbers(tax, "Percent", "TaxableAmount", "TaxAmount")
        for tax in invoice.findall("{*}TaxTotal/{*}TaxSubtotal")
    ]
    rows = [
        (
            _text(line, "Item/Name"),
            _numbers(line, "(Invoiced|Credited)Quantity", "PriceAmount", "LineExtensionAmount"),
        )
        for line in _all(invoice, "(Invoice|CreditNote)Line")
    ]
    [total] = _numbers(invoice, "TaxInclusiveAmount")
    return Facts((_text(invoice, "ID"), _text(invoice, "IssueDate"), total), taxes, rows)


def _all(element: Element, path: str) -> list[Element]:
    found = [element]
    for name in path.split("/"):
        tag = re.compile(rf"(\{{.*\}})?({name})")
        found = [inner for outer in found for inner in outer.iter() if tag.fullmatch(inner.tag)]
    return found


def _text(element: Element, path: str) -> str | None:
    texts = (" ".join("".join(found.itertext()).split()) for found in _all(element, path))
    return next(texts, None) or None


def _numbers(element: Element, *paths: str) -> Numbers:
    texts = (_text(element, path) for path in paths)
    return tuple(Decimal(text) if text else None for text in texts)
