"""The sheets that CSV and XLSX share: a row for each document, line item and tax rate."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from decimal import Decimal

from tokengrid.errors import ErrorCode
from tokengrid.result import Failure, Field, Outcome, Result
from tokengrid.schema import DEFAULT_SCHEMA, TAX_KINDS, Kind, Role, Schema
from tokengrid.writers.display import failed_checks, printable, shown

Cell = str | Decimal | date | None
AddRow = Callable[[list[Cell]], object]

PLAIN_DECIMAL = re.compile(r"-?[0-9]+(\.[0-9]+)?")
SHEETS = ("Invoices", "Line items", "Taxes")

# With `source`, these tell the invoices of one file apart. They stand last on every sheet.
_PLACE = ["part", "first_page", "last_page"]
_DOCUMENT_LEAD = ["source", "id", "status", "document_type"]
_DOCUMENT_TAIL = ["failed_checks", "review_reasons", "error_code", "error_message", "signed_total"]
_CONFIRMATION = ["confirmed", "confirmed_by", "confirmed_at"]
_ITEM_LEAD = ["source", "id", "line"]


def write_sheets(
    sheets: Sequence[AddRow], outcomes: Iterable[Outcome], schema: Schema | None
) -> None:
    """Add typed rows to each of `SHEETS`, after one that names its columns."""
    schema = _columns(outcomes, schema)
    add_document, add_item, add_tax = sheets
    add_document(_header(_DOCUMENT_LEAD, schema.fields, [*_DOCUMENT_TAIL, *_CONFIRMATION, *_PLACE]))
    add_item(_header(_ITEM_LEAD, schema.line_items, _PLACE))
    add_tax(_header(["source", "id"], TAX_KINDS, ["signed_base", "signed_amount", *_PLACE]))
    total_name = schema.names.get(Role.TOTAL, Role.TOTAL.value)
    for outcome in outcomes:
        key, place = [_text(outcome.source), _text(outcome.id)], _place(outcome)
        last = [*_confirmation(outcome), *place]
        if isinstance(outcome, Failure):
            state = "rejected" if outcome.error.code is ErrorCode.REJECTED else "failed"
            blank = _cells({}, schema.fields)
            cause = [outcome.error.code.value, _text(outcome.error.message)]
            add_document([*key, state, None, *blank, None, None, *cause, None, *last])
            continue
        [total] = _cells(outcome.fields, {total_name: "amount"})
        # Some credit notes print their amounts with a minus, and some without.
        flip = outcome.document_type == "credit_note" and isinstance(total, Decimal) and total > 0
        status = ["needs_review" if outcome.needs_review else "ok", outcome.document_type]
        fields = _cells(outcome.fields, schema.fields)
        doubts = [
            _text("; ".join(names)) for names in (failed_checks(outcome), outcome.review_reasons)
        ]
        add_document([*key, *status, *fields, *doubts, None, None, _signed(total, flip), *last])
        for line, item in enumerate(outcome.line_items, 1):
            add_item([*key, Decimal(line), *_cells(item, schema.line_items), *place])
        for tax in outcome.taxes:
            rate, *amounts = _cells(tax, TAX_KINDS)
            add_tax([*key, rate, *amounts, *(_signed(cell, flip) for cell in amounts), *place])


def _columns(outcomes: Iterable[Outcome], schema: Schema | None) -> Schema:
    """The model's columns, and after them any others that occur; unknown ones are text."""
    fields: dict[str, Field] = {}
    cells: dict[str, Field] = {}
    for outcome in outcomes:
        if isinstance(outcome, Result):
            schema = schema or outcome.schema
            fields |= outcome.fields
            for item in outcome.line_items:
                cells |= item
    schema = schema or DEFAULT_SCHEMA
    return Schema(
        _extended(schema.fields, fields, DEFAULT_SCHEMA.fields),
        _extended(schema.line_items, cells, DEFAULT_SCHEMA.line_items),
        likes=schema.likes,
    )


def _extended(
    kinds: dict[str, Kind], names: Iterable[str], usual: dict[str, Kind]
) -> dict[str, Kind]:
    return kinds | {name: usual.get(name, "text") for name in names if name not in kinds}


def _header(lead: list[str], names: Iterable[str], tail: list[str]) -> list[Cell]:
    """A user's field may have the name of one of our columns; it then gets a prefix."""
    own = (f"field.{name}" if name in lead + tail else name for name in names)
    return [*lead, *map(_text, own), *tail]


def _place(outcome: Outcome) -> list[Cell]:
    pages = outcome.page_range if isinstance(outcome, Result) else None
    return [_text(outcome.part), *(map(Decimal, pages) if pages else [None, None])]


def _confirmation(outcome: Outcome) -> list[Cell]:
    if isinstance(outcome, Failure) or not outcome.confirmed:
        return ["no", None, None]
    return ["yes", _text(outcome.confirmed.by), _text(outcome.confirmed.at)]


def _signed(cell: Cell, flip: bool) -> Cell:
    if not isinstance(cell, Decimal):
        return None
    return cell.copy_negate() if flip and cell else cell


def _cells(fields: dict[str, Field], kinds: dict[str, Kind]) -> list[Cell]:
    return [_typed(fields[name], kind) if name in fields else None for name, kind in kinds.items()]


def _typed(field: Field, kind: Kind) -> Cell:
    if field.value and kind in ("amount", "percent") and PLAIN_DECIMAL.fullmatch(field.value):
        return Decimal(field.value)
    if field.value and kind == "date":
        try:
            return date.fromisoformat(field.value)
        except ValueError:  # An inferred kind can be wrong.
            pass
    return _text(shown(field))


def _text(text: str | None) -> Cell:
    return text and printable(text)
