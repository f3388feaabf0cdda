"""What the page asks for, and the change that it makes to an invoice as that stands now."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct

from tokengrid.boxes import Box
from tokengrid.errors import TokengridError
from tokengrid.result import Field, Outcome, Result
from tokengrid.review import changes
from tokengrid.review.changes import Change, Index, Row, Step, Table
from tokengrid.review.places import Place, kinds
from tokengrid.review.values import Meaning, expected, meanings
from tokengrid.writers.display import printable, shown

MAX_TEXT_CHARACTERS = 10_000

_STALE = "This invoice was changed in another window. Look at it as it is now, and try again."


class RefusedError(TokengridError):
    """Nothing was saved. With `choices`, the person must say which of them is meant."""

    def __init__(self, message: str, choices: Sequence[Meaning] = ()) -> None:
        super().__init__(message)
        self.choices = choices


class Picked(Struct, frozen=True):
    """Where the words stand that a person selected."""

    page: Annotated[int, Meta(ge=1)]
    box: Box


class Enter(Struct, frozen=True, tag="enter"):
    """Put `text` in the place of the value that `was` shown. `meaning` answers a choice."""

    place: Place
    text: Annotated[str, Meta(max_length=MAX_TEXT_CHARACTERS)]
    was: str
    picked: Picked | None = None
    meaning: str | None = None


class AddRow(Struct, frozen=True, tag="add_row"):
    """Insert an empty row, which gets this number."""

    table: Table
    row: Index


class RemoveRow(Struct, frozen=True, tag="remove_row"):
    """Remove a row, counted from 0."""

    table: Table
    row: Index


class Confirm(Struct, frozen=True, tag="confirm"):
    """Confirm the invoice as it is shown."""


Action = Enter | AddRow | RemoveRow | Confirm | changes.SetType | changes.Reject | changes.Undo


def change_for(
    action: Action, outcome: Outcome, steps: Sequence[Step], *, is_stale: bool
) -> Change | None:
    """None if all is as asked already. `is_stale` says that the page shows an earlier state."""
    result = changes.corrected(outcome, steps)
    if is_stale and not _is_unaffected(action, result):
        raise RefusedError(_STALE)
    last = steps[-1].change if steps else None
    match action:
        case Enter(Place(name, None)):
            field = _field(action, result, result.fields.get(name))
            return None if field == result.fields.get(name) else changes.SetField(name, field)
        case Enter(Place(name, str() as table, at)):
            row = _row(result, table, at)
            cell = _field(action, result, row.get(name))
            edited = row | {name: cell} if cell else {n: c for n, c in row.items() if n != name}
            return None if edited == row else _set_rows(result, steps, table, at, 1, [edited])
        case AddRow(table, at):
            return _set_rows(result, steps, table, min(at, len(_rows(result, table))), 0, [{}])
        case RemoveRow(table, at):
            _row(result, table, at)
            return _set_rows(result, steps, table, at, 1, [])
        case Confirm():
            if not result.fields:
                raise RefusedError("There is nothing to confirm. Type its values, or reject it.")
            seen = changes.extraction(outcome, steps)
            return None if isinstance(last, changes.Confirm) else changes.Confirm(seen)
        case changes.SetType(document_type):
            return None if document_type == result.document_type else action
        case changes.Reject():
            return None if action == last else action
        case _:
            return changes.Undo() if steps else None


def value_text(field: Field | None) -> str:
    """What a field's input holds."""
    return printable(shown(field)) if field else ""


def _is_unaffected(action: Action, result: Result) -> bool:
    """Two people may correct different header fields. Rows may have moved."""
    if not isinstance(action, Enter) or action.place.table:
        return False
    return value_text(result.fields.get(action.place.name)) == action.was


def _field(action: Enter, result: Result, before: Field | None) -> Field | None:
    kind = kinds(result, action.place.table).get(action.place.name)
    if kind is None:
        raise RefusedError("This invoice has no such field.")
    text, picked = action.text.strip(), action.picked
    if not text:
        return None
    found = meanings(kind, text, result, typed=picked is None)
    if not found:
        raise RefusedError(expected(kind))
    chosen = [meaning for meaning in found if action.meaning == meaning.value] or found
    if chosen[1:]:
        raise RefusedError("This can be read in two ways. Which is meant?", chosen)
    value = chosen[0].value
    # The old box stays only with the old value: training would take it for the new one's place.
    place = picked or (before if before and before.value == value else None)
    page, box = (place.page, place.box) if place else (None, None)
    return Field(text, value, 1.0, "corrected", page, box, before.adjustment if before else None)


def _rows(result: Result, table: Table) -> list[Row]:
    return result.line_items if table == "line_items" else result.taxes


def _row(result: Result, table: Table, at: int) -> Row:
    if at >= len(rows := _rows(result, table)):
        raise RefusedError("This invoice has no such row.")
    return rows[at]


def _set_rows(
    result: Result, steps: Sequence[Step], table: Table, at: int, count: int, rows: list[Row]
) -> Change:
    is_kept = any(isinstance(s.change, changes.SetRows) and s.change.table == table for s in steps)
    return changes.SetRows(table, at, at + count, rows, None if is_kept else _rows(result, table))
