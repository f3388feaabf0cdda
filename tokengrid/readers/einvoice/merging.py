"""One result from an e-invoice's XML and from what was read on its pages."""

from collections import defaultdict, deque
from collections.abc import Mapping
from decimal import Decimal

from msgspec.structs import replace

from tokengrid.decoding.review import recheck
from tokengrid.document import Document
from tokengrid.readers.einvoice.comparison import compare, same
from tokengrid.readers.einvoice.invoice import EInvoice
from tokengrid.readers.einvoice.printed import printed_ibans
from tokengrid.readers.einvoice.values import number
from tokengrid.result import Field, Result
from tokengrid.schema import DEFAULT_SCHEMA, TAX_KINDS, Kind, Role, item_tag

Fields = dict[str, Field]

_DOUBTS_OF_A_READING = ("low_confidence", "unreadable", "invalid")


def merge(invoice: EInvoice, result: Result, document: Document) -> Result:
    """The XML's values win, and the pages' `result` fills what it lacks.

    Boxes are in the frame of `document`, which is one blank page for XML alone.
    """
    if invoice.broken:
        reasons = [*result.review_reasons, "embedded_unreadable"]
        return replace(result, needs_review=True, review_reasons=reasons)
    if not invoice.attached:
        result = replace(result, pages=[], page_range=None, review_reasons=[])
    names = (result.schema or DEFAULT_SCHEMA).names
    header = {name: names[Role(name)] for name in DEFAULT_SCHEMA.fields if name in names}
    columns = {
        c: names[Role(item_tag(c))] for c in DEFAULT_SCHEMA.line_items if item_tag(c) in names
    }
    fields, reasons = _header(invoice, result.fields, header, document)
    rows = [_renamed(row, columns) for row in invoice.line_items]
    column_kinds = (result.schema or DEFAULT_SCHEMA).line_items
    merged = replace(
        result,
        document_type=invoice.document_type,
        fields=fields,
        line_items=_table(rows, result.line_items, column_kinds, columns.get("amount", "")),
        taxes=_table(invoice.taxes, result.taxes, TAX_KINDS, "amount"),
        review_reasons=result.review_reasons + reasons,
    )
    return _without_doubtful_additions(recheck(merged)) if invoice.is_full else recheck(merged)


def _without_doubtful_additions(result: Result) -> Result:
    """A full profile is a whole invoice: what the page adds is not worth a person's time."""
    doubts = (reason.partition(":") for reason in result.review_reasons)
    doubtful = {name for kind, _, name in doubts if kind in _DOUBTS_OF_A_READING}
    fields = {
        name: field
        for name, field in result.fields.items()
        if name not in doubtful or field.origin == "embedded"
    }
    return recheck(replace(result, fields=fields)) if doubtful else result


def _header(
    invoice: EInvoice, read: Fields, names: Mapping[str, str], document: Document
) -> tuple[Fields, list[str]]:
    """`names` gives the result's name for each default one."""
    reasons = []
    fields = invoice.fields | _account(invoice.accounts, document)
    if any(page.words for page in document.pages):
        by_role = {role: read[name] for role, name in names.items() if name in read}
        places, differences = compare(replace(invoice, fields=fields), by_role, document)
        for role, place in places.items():
            fields[role] = replace(fields[role], page=place.page, box=place.box)
        for role, value in differences.items():
            fields[role] = replace(fields[role], printed=value)
            reasons.append(f"embedded_differs:{names.get(role, role)}")
    elif invoice.attached:
        reasons.append("embedded_unchecked")
    if invoice.is_full:
        # A sum that a full profile lacks does not exist.
        sums = {names.get(role) for role, kind in DEFAULT_SCHEMA.fields.items() if kind == "amount"}
        stated = {names.get(role) for role in fields}
        read = {name: field for name, field in read.items() if name not in sums - stated}
    kinds = {name: DEFAULT_SCHEMA.fields[role] for role, name in names.items()}
    embedded = _placed(_renamed(fields, names), read, kinds)
    merged = read | {n: field for n, field in embedded.items() if field.value or n not in read}
    return {name: merged[name] for name in (*kinds, *read) if name in merged}, reasons


def _account(accounts: list[Fields], document: Document) -> Fields:
    """The first account that the pages confirm, or else the first of all."""
    shown = set(printed_ibans(document)) if len(accounts) > 1 else set()
    return min(accounts, key=lambda account: account["iban"].value not in shown, default={})


def _table(
    embedded: list[Fields], read: list[Fields], kinds: Mapping[str, Kind], amount: str
) -> list[Fields]:
    """The XML's rows, each placed by the next row on the pages that has its amount."""
    if not embedded:
        return read
    if len(embedded) == len(read) and not any(amount in row for row in embedded):
        # The BASIC profile of ZUGFeRD 1 names the items, and leaves their prices to the page.
        return [twin | _placed(row, twin, kinds) for row, twin in zip(embedded, read, strict=True)]
    waiting: defaultdict[Decimal | None, deque[Fields]] = defaultdict(deque)
    for row in read:
        waiting[_size(row.get(amount))].append(row)
    rows = []
    for row in embedded:
        twins = waiting.get(_size(row.get(amount)))
        twin = twins.popleft() if twins else {}
        # Columns of a user's own have no place in the XML.
        own = {name: cell for name, cell in twin.items() if name not in DEFAULT_SCHEMA.line_items}
        rows.append(own | _placed(row, twin, kinds))
    return rows


def _size(field: Field | None) -> Decimal | None:
    found = number(field.value) if field and field.value else None
    return None if found is None else abs(found)


def _placed(embedded: Fields, read: Fields, kinds: Mapping[str, Kind]) -> Fields:
    """Each value gets the box of the same value on the page."""
    return {
        name: replace(field, page=read[name].page, box=read[name].box)
        if name in read and same(kinds[name], field.value, read[name].value)
        else field
        for name, field in embedded.items()
    }


def _renamed(fields: Fields, names: Mapping[str, str]) -> Fields:
    return {names[role]: field for role, field in fields.items() if role in names}
