"""A line in the list for each invoice, and which of them are likely duplicates."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from tokengrid.errors import ErrorCode
from tokengrid.result import Failure, Outcome, Result
from tokengrid.review.actions import value_text
from tokengrid.review.changes import Step, corrected, reviewed
from tokengrid.review.doubts import sentence
from tokengrid.review.keys import Key
from tokengrid.review.places import sentence_case
from tokengrid.schema import DEFAULT_SCHEMA, Role
from tokengrid.values import letters_and_digits
from tokengrid.writers.display import page_numbers, printable, title

State = Literal["open", "failed", "passed", "confirmed", "rejected"]

_ROLES = (
    Role.VENDOR_NAME,
    Role.VENDOR_TAX_ID,
    Role.INVOICE_NUMBER,
    Role.INVOICE_DATE,
    Role.TOTAL,
    Role.CURRENCY,
)


class Line(Struct, frozen=True, gc=False):
    """`id` counts the results from 0."""

    id: int
    state: State
    file: str
    reason: str
    vendor: str
    tax_id: str
    number: str
    date: str
    total: str
    currency: str
    duplicate: bool = False


class Listing:
    """Keeps each line until its invoice changes."""

    def __init__(self, keys: Sequence[Key]) -> None:
        self._keys = keys
        self._lines: dict[int, Line] = {}
        self._bearers: defaultdict[Hashable, set[int]] = defaultdict(set)

    def update(self, at: int, outcome: Outcome, steps: Sequence[Step]) -> None:
        """Add or replace a line."""
        for mark in self._marks(at) if at in self._lines else ():
            self._bearers[mark].discard(at)
        self._lines[at] = _line(at, outcome, steps)
        for mark in self._marks(at):
            self._bearers[mark].add(at)

    def line(self, at: int) -> Line:
        """A likely duplicate needs a person, even if all its checks pass."""
        line = self._lines[at]
        if not any(len(self._bearers[mark]) > 1 for mark in self._marks(at)):
            return line
        return replace(line, duplicate=True, state="open" if line.state == "passed" else line.state)

    def duplicates(self, at: int) -> list[Line]:
        """The others that are the same file, or have the same vendor and number."""
        others = {other for mark in self._marks(at) for other in self._bearers[mark]} - {at}
        return [self._lines[other] for other in sorted(others)]

    def _marks(self, at: int) -> list[Hashable]:
        """What duplicates have in common. A rejected invoice is no longer anyone's."""
        line = self._lines[at]
        if line.state == "rejected":
            return []
        number = _bare(line.number)
        vendors = filter(None, (_bare(line.vendor), line.tax_id)) if number else ()
        return [self._keys[at].content, *((vendor, number) for vendor in vendors)]


def _line(at: int, outcome: Outcome, steps: Sequence[Step]) -> Line:
    final = reviewed(outcome, steps)
    result = final if isinstance(final, Result) else corrected(outcome, steps)
    names = (result.schema or DEFAULT_SCHEMA).names
    texts = [value_text(result.fields.get(names.get(role, ""))) for role in _ROLES]
    state, reason = _state(final)
    vendor, tax_id, number, date, total, currency = texts
    return Line(at, state, _file(result), reason, vendor, tax_id, number, date, total, currency)


def _state(outcome: Outcome) -> tuple[State, str]:
    if isinstance(outcome, Failure):
        is_rejected = outcome.error.code is ErrorCode.REJECTED
        return "rejected" if is_rejected else "failed", sentence_case(outcome.error.message)
    if outcome.confirmed:
        return "confirmed", f"Confirmed by {outcome.confirmed.by}"
    reasons = ". ".join(map(sentence, outcome.review_reasons))
    return "open" if outcome.needs_review else "passed", reasons


def _file(result: Result) -> str:
    name, pages = printable(title(result)), page_numbers(result)
    if not 0 < len(pages) < len(result.pages):
        return name
    return f"{name}, pages {pages[0]} to {pages[-1]}" if pages[1:] else f"{name}, page {pages[0]}"


def _bare(text: str) -> str:
    return letters_and_digits(text).casefold()
