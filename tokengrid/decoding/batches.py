"""Finds where further invoices start in a scanner's batch.

A page starts one if it is headed like an invoice, and is not the same invoice as the pages
before it. Terms, annexes and later pages fail one test or the other.
"""

import re
from itertools import pairwise
from typing import Final, final

import numpy as np

from tokengrid.arrays import Floats
from tokengrid.decoding import weights
from tokengrid.decoding.candidates import read_span
from tokengrid.decoding.legend import Legend
from tokengrid.decoding.spans import Candidate, Span, Words
from tokengrid.schema import Role
from tokengrid.values import Conventions, letters_and_digits

_TITLES: Final = (
    Role.INVOICE_TITLE,
    Role.CREDIT_NOTE_TITLE,
    Role.RECEIPT_TITLE,
    Role.PRO_FORMA_TITLE,
    Role.REMINDER_TITLE,
    Role.STATEMENT_TITLE,
)
_VENDOR: Final = (Role.VENDOR_NAME, Role.VENDOR_TAX_ID, Role.IBAN)
_PLAIN_SIGNS: Final = (Role.VENDOR_NAME, Role.BUYER_NAME, Role.TOTAL)
_OTHERS: Final = (Role.INVOICE_NUMBER, Role.INVOICE_DATE, Role.OTHER_TITLE, Role.PAGE_NUMBER)
_SUMS: Final = (Role.TOTAL, Role.AMOUNT_DUE, Role.SUBTOTAL)
_ROLES: Final = (*_TITLES, *_PLAIN_SIGNS, *_VENDOR, *_SUMS, *_OTHERS)
_COUNT: Final = r"(\d{1,3})(?: ?(?:/|of|von|de|di|sur|van|av|af|z|od) ?(\d{1,3}))?(?![\d.,/])"
_TAGGED_COUNT: Final = re.compile(rf"(?<![\d./]){_COUNT}")
_CAPTIONED_COUNT: Final = re.compile(
    r"(?<!on )(?<!see )(?<!auf )(?<!en )"  # "see page 3" is no count
    rf"\b(?:page|seite|blatt|p[aá]g(?:ina|\.)|sid[ae]|stron?a|strana|folha) ?:? ?{_COUNT}"
)


@final
class _Page:
    """What one page says of the invoice that it belongs to."""

    def __init__(self, words: Words, page: int, likely: dict[str, list[tuple[int, float]]]) -> None:
        self._words: Final = words
        self._page: Final = page
        self._likely: Final = likely
        self._compact: str | None = None
        self.has_title: Final = any(role in likely for role in _TITLES)

    def has(self, role: Role) -> bool:
        return role in self._likely

    def texts(self, role: Role) -> list[str]:
        return [self._words.text(run.indices) for run in self._runs(role)]

    def marks(self, *roles: Role) -> list[str]:
        """The letters and digits of its values of these roles."""
        marks = [letters_and_digits(text) for role in roles for text in self.texts(role)]
        return [mark for mark in marks if mark]

    def shows(self, marks: list[str], least: int = weights.LEAST_NUMBER_CHARACTERS) -> bool:
        """Whether any of the marks that have `least` characters is printed on it."""
        if self._compact is None:
            self._compact = letters_and_digits(self._text())
        return any(mark in self._compact for mark in marks if len(mark) >= least)

    def count(self) -> tuple[int, int]:
        """Its "2 of 3". Either is 0 if it is not printed."""
        for place, count in _TAGGED_COUNT.findall(", ".join(self.texts(Role.PAGE_NUMBER)).lower()):
            if count and int(place) <= int(count):  # a bare figure is too easily something else
                return int(place), int(count)
        found = _CAPTIONED_COUNT.search(self._text().lower())
        return (int(found[1]), int(found[2] or 0)) if found else (0, 0)

    def head_signs(self) -> int:
        """How many things it has that an invoice's first page has; 0 if it cannot be one."""
        plain = self.has_title + sum(self.has(role) for role in _PLAIN_SIGNS)
        if (
            plain + self.has(Role.INVOICE_NUMBER) + self.has(Role.INVOICE_DATE)
            < weights.LEAST_HEAD_SIGNS - 1
        ):
            return 0  # as for most later pages, which are then spared the reading below
        place, _ = self.count()
        numbers = self.marks(Role.INVOICE_NUMBER)
        is_numbered = any(len(mark) > 1 and not mark.isalpha() for mark in numbers)
        is_issued = self.has(Role.VENDOR_TAX_ID) or self.has(Role.IBAN)
        if place > 1 or not (self.has_title or is_issued or place or self.has(Role.BUYER_NAME)):
            return 0
        dates = self._runs(Role.INVOICE_DATE)
        is_dated = any(read_span(self._words, run, "date", Conventions()).value for run in dates)
        is_billed = any(self.has(role) for role in (*_SUMS, Role.INVOICE_TITLE))
        if not is_numbered and not (is_dated and is_billed):
            return 0
        return plain + is_numbered + is_dated + (is_issued or place == 1)

    def _runs(self, role: Role) -> list[Span]:
        return self._words.runs(self._likely.get(role, []))[: weights.MOST_SPANS]

    def _text(self) -> str:
        span = self._words.on_page(self._page)
        return " ".join(self._words.texts[span.start : span.stop])


def further_invoices(words: Words, pages: int, probabilities: Floats, legend: Legend) -> list[int]:
    """The pages, from 1, on which invoices after the first start."""
    every = _pages(words, pages, probabilities, legend)
    starts = [0]
    for at in range(1, pages):
        # The first few pages say which invoice it is, and the last one whether it goes on.
        known = every[starts[-1] : min(at - 1, starts[-1] + weights.MOST_INVOICE_PAGES)]
        if _is_another(every[at], [*known, every[at - 1]]):
            starts.append(at)
    # Pages without a sum are no invoice of their own, but a cover letter or an annex.
    billed = [
        start
        for start, end in pairwise([*starts, pages])
        if any(page.has(role) for page in every[start:end] for role in _SUMS)
    ]
    return [start + 1 for start in billed[1:]]


def has_rival_numbers(words: Words, numbers: list[Candidate], totals: list[Span]) -> bool:
    """Whether pages carry different invoice numbers and several totals, start or no start."""
    numbered = {words.pages[n.first] for n in numbers if n.value and n.score > weights.SURE_NUMBER}
    summed = {words.pages[total.indices[0]] for total in totals if total.score > weights.LIKELY}
    return len(numbered) > 1 and len(summed) > 1


def _pages(words: Words, pages: int, probabilities: Floats, legend: Legend) -> list[_Page]:
    known = legend.fields | legend.cues
    roles = [role for role in dict.fromkeys(_ROLES) if role in known]
    head = probabilities.take([known[role].index for role in roles], axis=1)
    # A buyer or another title decides for or against an untitled page, so it must be likely.
    decisive = (Role.BUYER_NAME, Role.OTHER_TITLE)
    least = [weights.LIKELY if role in decisive else weights.LEAST_IN_HEAD for role in roles]
    places: list[int] = (head > np.array(least, np.float32)).ravel().nonzero()[0].tolist()
    by_page: list[dict[str, list[tuple[int, float]]]] = [{} for _ in range(pages)]
    for place in places:
        index, role = divmod(place, len(roles))
        by_page[words.pages[index]].setdefault(roles[role], []).append((index, 1.0))
    return [_Page(words, page, tagged) for page, tagged in enumerate(by_page)]


def _is_another(page: _Page, invoice: list[_Page]) -> bool:
    numbers = [mark for one in invoice for mark in one.marks(Role.INVOICE_NUMBER)]
    own = page.marks(Role.INVOICE_NUMBER)
    if not set(own).isdisjoint(numbers):
        return False
    signs = page.head_signs()
    if signs < weights.LEAST_HEAD_SIGNS:
        return False
    is_whole = signs >= weights.WHOLE_HEAD_SIGNS
    last_place, last_count = invoice[-1].count()
    if last_place < last_count and not is_whole:
        return False
    if not page.shows(numbers) and not _share_vendor(page, invoice):
        return True
    if page.has(Role.OTHER_TITLE) and not page.has_title:
        return False  # its delivery note or time sheet
    # One vendor's next invoice follows a total, and has a number of its own or else a date and sum.
    if not any(one.has(Role.TOTAL) for one in invoice):
        return False
    if own:
        return (is_whole or (page.has_title and bool(numbers))) and _is_new(own, invoice)
    return (
        is_whole
        and not page.shows(numbers)
        and _is_new(page.marks(Role.INVOICE_DATE, Role.TOTAL), invoice)
    )


def _share_vendor(page: _Page, invoice: list[_Page]) -> bool:
    least, own = weights.LEAST_VENDOR_CHARACTERS, page.marks(*_VENDOR)
    return any(
        page.shows(marks, least) or one.shows(own, least) or not set(own).isdisjoint(marks)
        for one, marks in [(one, one.marks(*_VENDOR)) for one in invoice]
    )


def _is_new(marks: list[str], invoice: list[_Page]) -> bool:
    return not any(one.shows(marks) for one in invoice)
