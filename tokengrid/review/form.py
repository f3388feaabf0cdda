"""One invoice as the page shows it. The page adds no judgement of its own."""

from collections.abc import Sequence
from typing import get_args

from msgspec import Struct

from tokengrid.boxes import Box, union
from tokengrid.result import DocumentType, Field, Outcome, PageSize, Result
from tokengrid.review.actions import value_text
from tokengrid.review.changes import Row, Step, Table, corrected, extraction
from tokengrid.review.doubts import Doubt, doubts
from tokengrid.review.listing import Line
from tokengrid.review.places import Place, kinds, label
from tokengrid.review.values import in_words
from tokengrid.schema import DEFAULT_SCHEMA, Kind, Role, item_tag
from tokengrid.writers.display import failed_checks, page_numbers, printable

_VENDOR = (Role.VENDOR_NAME, Role.VENDOR_ADDRESS, Role.VENDOR_TAX_ID, Role.IBAN, Role.BIC)
_BUYER = (
    Role.BUYER_NAME,
    Role.BUYER_ADDRESS,
    Role.BUYER_TAX_ID,
    Role.SHIP_TO_NAME,
    Role.SHIP_TO_ADDRESS,
)
_GROUPS = ("Invoice", "Amounts", "Vendor", "Buyer")
# These have an input even while they are empty. Any other is added from a menu.
_USUAL = {
    *(Role.INVOICE_NUMBER, Role.INVOICE_DATE, Role.DUE_DATE, Role.VENDOR_NAME, Role.CURRENCY),
    *(Role.SUBTOTAL, Role.TAX, Role.TOTAL),
    *(Role.ITEM_DESCRIPTION, Role.ITEM_QUANTITY, Role.ITEM_UNIT_PRICE, Role.ITEM_AMOUNT),
}
_MOST_DUPLICATES = 3


class Spot(Struct, frozen=True):
    """A box on a page, which counts from 1."""

    page: int
    box: Box


class Cell(Struct, frozen=True):
    """A value as its input shows it. `note` is shown while that has the focus."""

    text: str
    note: str
    spot: Spot | None
    corrected: bool


class Column(Struct, frozen=True):
    """A header field, or a column of a table. Those that name an item stand above its figures."""

    name: str
    label: str
    is_number: bool
    is_usual: bool
    names_item: bool


class Group(Struct, frozen=True):
    """Header fields that belong together."""

    title: str
    columns: list[Column]


class Grid(Struct, frozen=True):
    """A table. `bands` has the extent of each row on its page."""

    table: Table
    title: str
    row_name: str
    columns: list[Column]
    rows: list[dict[str, Cell]]
    bands: list[Spot | None]


class Form(Struct, frozen=True):
    """With a `warning`, the page asks once more before it confirms."""

    line: Line
    revision: int
    can_undo: bool
    pages: dict[int, PageSize]
    document_type: DocumentType
    document_types: dict[str, str]
    groups: list[Group]
    fields: dict[str, Cell]
    grids: list[Grid]
    doubts: list[Doubt]
    warning: str | None


def form(
    outcome: Outcome, steps: Sequence[Step], revision: int, line: Line, duplicates: list[Line]
) -> Form:
    """Everything for one screen."""
    result, read = corrected(outcome, steps), extraction(outcome, steps)
    header = kinds(result, None)
    return Form(
        line=line,
        revision=revision,
        can_undo=bool(steps),
        pages={number: result.pages[number - 1] for number in page_numbers(result)},
        document_type=result.document_type,
        document_types={name: label(name) for name in get_args(DocumentType)},
        groups=_groups(result),
        fields={n: _cell(f, header[n], read.fields.get(n)) for n, f in result.fields.items()},
        grids=[
            _grid(result, "line_items", "Line items", "line", result.line_items),
            _grid(result, "taxes", "Taxes by rate", "tax line", result.taxes),
        ],
        doubts=_doubts(result, line, duplicates),
        warning=_warning(result, read, duplicates),
    )


def _doubts(result: Result, line: Line, duplicates: list[Line]) -> list[Doubt]:
    likely = list(map(_duplicate, duplicates[:_MOST_DUPLICATES]))
    if line.state == "failed":
        return [Doubt(f"{line.reason}."), Doubt("Type its values, or reject it."), *likely]
    return likely if line.state in ("confirmed", "rejected") else likely + doubts(result)


def _warning(result: Result, read: Result, duplicates: list[Line]) -> str | None:
    if any(other.state == "confirmed" for other in duplicates):
        return "A likely duplicate is confirmed already."
    if result != read and failed_checks(result):
        return "A check still fails after your changes."
    return None


def _duplicate(other: Line) -> Doubt:
    confirmed = ", which is confirmed" if other.state == "confirmed" else ""
    return Doubt(f"Likely a duplicate of {other.file}{confirmed}.", invoice=other.id)


def _groups(result: Result) -> list[Group]:
    roles = (result.schema or DEFAULT_SCHEMA).roles
    groups = {title: Group(title, []) for title in _GROUPS}
    for name, kind in kinds(result, None).items():
        role = roles.get(name)
        title = "Amounts" if kind in ("amount", "currency") else "Invoice"
        title = "Vendor" if role in _VENDOR else "Buyer" if role in _BUYER else title
        groups[title].columns.append(_column(Place(name), kind, role))
    return list(groups.values())


def _grid(result: Result, table: Table, title: str, row_name: str, rows: list[Row]) -> Grid:
    roles = (result.schema or DEFAULT_SCHEMA).roles if table == "line_items" else {}
    known = kinds(result, table)
    columns = [_column(Place(n, table), k, roles.get(item_tag(n))) for n, k in known.items()]
    cells = [{name: _cell(field, known[name]) for name, field in row.items()} for row in rows]
    return Grid(table, title, row_name, columns, cells, list(map(_band, rows)))


def _column(place: Place, kind: Kind, role: Role | None) -> Column:
    """A field without a role is one of the user's own, and so is wanted."""
    return Column(
        place.name,
        printable(label(place.name, place.table)),
        is_number=kind in ("amount", "percent"),
        is_usual=role is None or role in _USUAL,
        names_item=role in (Role.ITEM_DESCRIPTION, Role.ITEM_PRODUCT_CODE),
    )


def _cell(field: Field, kind: Kind, read: Field | None = None) -> Cell:
    """A typed value has no place of its own, so the page shows where the one `read` stands."""
    is_corrected = field.origin == "corrected"
    notes = []
    if field.value is None:
        notes.append("Printed like this, and not readable as a value")
    elif (words := in_words(kind, field.value)) != field.value:
        notes.append(words)
    if is_corrected and read and read.value != field.value:
        notes.append(f"Was {value_text(read)}")
    if field.printed is not None:
        notes.append(f"The page shows {printable(field.printed)}")
    if field.origin == "derived":
        notes.append("Worked out from other values")
    if field.origin == "embedded":
        notes.append("From the e-invoice")
    return Cell(value_text(field), " · ".join(notes), _spot(field) or _spot(read), is_corrected)


def _spot(field: Field | None) -> Spot | None:
    return Spot(field.page, field.box) if field and field.page and field.box else None


def _band(row: Row) -> Spot | None:
    spots = [spot for spot in map(_spot, row.values()) if spot]
    if not spots:
        return None
    page = spots[0].page
    return Spot(page, union(spot.box for spot in spots if spot.page == page))
