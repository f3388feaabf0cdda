"""What a person can do to an invoice, and the outcome that follows from it."""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from tokengrid.decoding.review import recheck
from tokengrid.errors import ErrorCode
from tokengrid.result import (
    FORMAT_VERSION,
    Confirmation,
    DocumentType,
    Failure,
    Field,
    Outcome,
    Producer,
    Result,
    failure,
)
from tokengrid.version import VERSION
from tokengrid.writers.display import page_numbers

Row = dict[str, Field]
Table = Literal["line_items", "taxes"]
Index = Annotated[int, Meta(ge=0)]
Rejection = Literal["duplicate", "not_an_invoice", "other"]

UNCONFIRMED = "unconfirmed"

_REJECTIONS: dict[Rejection, str] = {
    "duplicate": "rejected as a duplicate",
    "not_an_invoice": "rejected as not an invoice",
    "other": "rejected",
}


class SetField(Struct, frozen=True, tag="field"):
    """Give a header field a value, or none."""

    name: str
    field: Field | None


class SetRows(Struct, frozen=True, tag="rows", omit_defaults=True):
    """Put `rows` in the place of those from `start` to before `stop`.

    The first change to a table holds all of it as it was `seen`. The numbers refer to that, so
    no later extraction can move a correction to another row.
    """

    table: Table
    start: Index
    stop: Index
    rows: list[Row]
    seen: list[Row] | None = None


class SetType(Struct, frozen=True, tag="document_type"):
    """Say what kind of document it is."""

    document_type: DocumentType


class Confirm(Struct, frozen=True, tag="confirm"):
    """Vouch for the extraction that was `seen`, with the changes so far. No later one counts."""

    seen: Result


class Reject(Struct, frozen=True, tag="reject"):
    """Keep the invoice out of the books."""

    why: Rejection


class Undo(Struct, frozen=True, tag="undo"):
    """Take back the last change that still stands."""


Change = SetField | SetRows | SetType | Confirm | Reject | Undo


class Step(Struct, frozen=True):
    """A change, who made it and when."""

    by: str
    at: str
    change: Change


def standing(history: Sequence[Step]) -> list[Step]:
    """The steps that were not undone."""
    steps: list[Step] = []
    for step in history:
        if isinstance(step.change, Undo):
            del steps[-1:]
        else:
            steps.append(step)
    return steps


def extraction(outcome: Outcome, steps: Sequence[Step]) -> Result:
    """The values that `steps` change. For a file that was not read, a person starts from none."""
    seen = [step.change.seen for step in steps if isinstance(step.change, Confirm)]
    if seen:
        return replace(seen[-1], source=outcome.source, id=outcome.id)
    if isinstance(outcome, Result):
        return outcome
    return Result(
        format_version=FORMAT_VERSION,
        source=outcome.source,
        part=outcome.part,
        sha256=outcome.sha256,
        id=outcome.id,
        producer=Producer(VERSION, model="", runtime="person"),
        pages=[],
        document_type="invoice",
        fields={},
        line_items=[],
        checks=[],
        needs_review=True,
        review_reasons=[],
    )


def corrected(outcome: Outcome, steps: Sequence[Step]) -> Result:
    """The values after `steps`, checked again. Who has confirmed or rejected them is left out."""
    result = extraction(outcome, steps)
    edits = [s.change for s in steps if isinstance(s.change, SetField | SetRows | SetType)]
    if not edits:
        return result
    fields, document_type = dict(result.fields), result.document_type
    tables: dict[str, list[Row]] = {}
    for edit in edits:
        match edit:
            case SetField(name, None):
                fields.pop(name, None)
            case SetField(name, Field() as field):
                fields[name] = field
            case SetRows(table, start, stop, rows, seen):
                tables.setdefault(table, list(seen or ()))[start:stop] = rows
            case SetType():
                document_type = edit.document_type
    changed = replace(result, document_type=document_type, fields=fields, confirmed=None, **tables)
    return recheck(changed)


def reviewed(outcome: Outcome, steps: Sequence[Step]) -> Outcome:
    """What goes to the books. A rejected invoice is a failure, which no program would book."""
    if not steps:
        return outcome
    last = steps[-1]
    if isinstance(last.change, Reject):
        return _rejected(outcome, f"{_REJECTIONS[last.change.why]} by {last.by} at {last.at}")
    result = corrected(outcome, steps)
    # Rows that were added and left empty.
    items, taxes = (list(filter(None, rows)) for rows in (result.line_items, result.taxes))
    result = replace(result, format_version=FORMAT_VERSION, line_items=items, taxes=taxes)
    if not isinstance(last.change, Confirm):
        reasons = [*dict.fromkeys([*result.review_reasons, UNCONFIRMED])]
        return replace(result, needs_review=True, review_reasons=reasons)
    confirmed = Confirmation(last.by, last.at)
    return replace(result, needs_review=False, review_reasons=[], confirmed=confirmed)


def _rejected(outcome: Outcome, message: str) -> Failure:
    if isinstance(outcome, Result) and 0 < len(pages := page_numbers(outcome)) < len(outcome.pages):
        message = f"pages {pages[0]} to {pages[-1]}: {message}"
    rejected = failure(ErrorCode.REJECTED, message, outcome.id)
    return replace(rejected, source=outcome.source, part=outcome.part, sha256=outcome.sha256)
