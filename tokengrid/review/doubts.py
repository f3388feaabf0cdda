"""Why an invoice needs a person: each reason in words, with its values and its difference."""

from collections.abc import Iterator

from msgspec import Struct

from tokengrid.decoding import checks
from tokengrid.decoding.checks import Finding
from tokengrid.decoding.reasons import explained
from tokengrid.decoding.review import findings
from tokengrid.result import Result
from tokengrid.review.changes import UNCONFIRMED
from tokengrid.review.places import Place, kinds, label, sentence_case
from tokengrid.schema import DEFAULT_SCHEMA, Role

DOCUMENT_TYPE = Place("")  # No field has this name.


class Doubt(Struct, frozen=True):
    """The first of `places` is where to look first. `invoice` is another one that it is about."""

    text: str
    places: list[Place] = []
    invoice: int | None = None


def doubts(result: Result) -> list[Doubt]:
    """One for each reason for review, or for each row in which a check fails."""
    found = findings(result) if result.review_reasons else []
    return [
        doubt
        for reason in result.review_reasons
        if reason != UNCONFIRMED
        for doubt in _doubts(reason, result, found)
    ]


def sentence(reason: str) -> str:
    """A reason for review, with nothing of its invoice."""
    return sentence_case(explained(reason))


def _doubts(reason: str, result: Result, found: list[Finding]) -> Iterator[Doubt]:
    kind, _, name = reason.partition(":")
    names = (result.schema or DEFAULT_SCHEMA).names
    if kind == "check_failed" and (failures := [one for one in found if one.check == name]):
        yield from (_of_finding(finding, result) for finding in failures)
    elif kind in ("not_an_invoice", "disclaimer"):
        yield Doubt(f"{sentence(reason)}.", [DOCUMENT_TYPE])
    elif reason == "unreadable:line_items":
        unread = [
            Place(column, "line_items", at)
            for at, row in enumerate(result.line_items)
            for column, cell in row.items()
            if cell.value is None
        ]
        yield Doubt(f"{sentence(reason)}.", unread)
    else:
        name = names.get(Role.TOTAL, "") if kind == "previous_balance" else name
        field = result.fields.get(name)
        printed = f": it shows {field.printed}" if field and field.printed else ""
        places = [Place(name)] if name in kinds(result, None) else []
        yield Doubt(f"{sentence(reason)}{printed}.", places)


def _of_finding(finding: Finding, result: Result) -> Doubt:
    # A check names what it compares against last, and that is the likeliest to be wrong.
    fields = [Place(name) for name in reversed(finding.fields)]
    amount = (result.schema or DEFAULT_SCHEMA).names.get(Role.ITEM_AMOUNT, "")
    items = [Place(amount, "line_items", at) for at in finding.rows]
    taxes = [Place("amount", "taxes", at) for at in finding.rows]
    difference = finding.difference or ""
    gap = f"{difference.lstrip('-')} {'less' if difference.startswith('-') else 'more'} than"
    named = [label(place.name).lower() for place in fields]
    match finding.check:
        case checks.ITEMS_SUM:
            target = " less ".join(named) or "total"
            return Doubt(f"The {target} is {gap} the sum of the line items.", fields + items)
        case checks.TOTALS:
            parts = ", ".join(reversed(named[1:]))
            return Doubt(f"The total is {gap} the other amounts give ({parts}).", fields)
        case checks.QUANTITY_TIMES_PRICE:
            line = finding.rows[0] + 1
            return Doubt(f"In line {line}, the amount is {gap} quantity times price.", items)
        case checks.TAXES if fields:
            return Doubt(f"The tax is {gap} the sum of the taxes by rate.", fields + taxes)
        case checks.TAXES:
            line = finding.rows[0] + 1
            return Doubt(f"In tax line {line}, the tax is {gap} its rate gives.", taxes)
    return Doubt(f"{sentence(f'check_failed:{finding.check}')}.", fields)
