"""Finds where further invoices start in a scanner's batch.

A page starts one if it is headed like an invoice, and is not the same invoice as the pages
before it. Terms, annexes and later pages fail one test or the other.
"""

import re
from typing import Final, final

import numpy as np

from tokengrid.arrays import Floats
from tokengrid.decoding import weights
from tokengrid.decoding.legend import Legend
from tokengrid.decoding.spans import Candidate, Words
from tokengrid.schema import Role
from tokengrid.values import letters_and_digits

_TITLES: Final = (
    Role.INVOICE_TITLE,
    Role.CREDIT_NOTE_TITLE,
    Role.RECEIPT_TITLE,
    Role.PRO_FORMA_TITLE,
    Role.REMINDER_TITLE,
    Role.STATEMENT_TITLE,
)
_VENDOR: Final = (Role.VENDOR_NAME, Role.VENDOR_TAX_ID, Role.IBAN)
_HEAD: Final = (
    Role.INVOICE_NUMBER,
    Role.INVOICE_DATE,
    Role.VENDOR_NAME,
    Role.BUYER_NAME,
    Role.TOTAL,
)
_ROLES: Final = (*_TITLES, *_HEAD, *_VENDOR[1:], Role.OTHER_TITLE, Role.PAGE_NUMBER)
_COUNT: Final = r"(\d{1,3})(?: ?(?:/|of|von|de|di|sur|van|av|af|z|od) ?(\d{1,3}))?(?![\d.,/])"
_TAGGED_COUNT: Final = re.compile(_COUNT)
_CAPTIONED_COUNT: Final = re.compile(
    r"(?<!on )(?<!see )(?<!auf )(?<!en )"  # "see page 3" is no count
    rf"\b(?:page|seite|blatt|p[aá]g(?:ina|\.)|sid[ae]|stron?a|strana|folha) ?:? ?{_COUNT}"
)


@final
class _Page:
    """What a page says of the invoice that it belongs to, in letters and digits."""

    def __init__(
        self, words: Words, span: range, probabilities: Floats, tags: dict[str, int]
    ) -> None:
        self._text: Final = " ".join(words.texts[span.start : span.stop])
        likely = probabilities[span.start : span.stop, list(tags.values())] > weights.LIKELY
        roles, places = np.nonzero(likely.T)
        keys = list(tags)
        tagged: dict[str, list[tuple[int, float]]] = {}
        for role, place in zip(roles.tolist(), places.tolist(), strict=True):
            tagged.setdefault(keys[role], []).append((span.start + place, 1.0))
        self._runs: Final = {
            key: [words.text(run.indices) for run in words.runs(pairs)[: weights.MOST_SPANS]]
            for key, pairs in tagged.items()
        }
        self.has_title: Final = any(role in tagged for role in _TITLES)
        self.signs: Final = self.has_title + sum(role in tagged for role in _HEAD)
        self._compact: str | None = None

    def has(self, role: Role) -> bool:
        return role in self._runs

    def marks(self, *roles: Role) -> list[str]:
        """Its values of these roles."""
        found = [letters_and_digits(text) for role in roles for text in self._runs.get(role, ())]
        return [mark for mark in found if mark]

    def shows(self, marks: list[str]) -> bool:
        """Whether any of the marks is printed on it."""
        if self._compact is None:
            self._compact = letters_and_digits(self._text)
        return any(m in self._compact for m in marks if len(m) >= weights.LEAST_MARK_CHARACTERS)

    def count(self) -> tuple[int, int]:
        """Its "2 of 3". Either is 0 if it is not printed."""
        tagged = self._runs.get(Role.PAGE_NUMBER)
        found = _TAGGED_COUNT.search(tagged[0].lower()) if tagged else None
        found = found or _CAPTIONED_COUNT.search(self._text.lower())
        return (int(found[1]), int(found[2] or 0)) if found else (0, 0)


def further_invoices(words: Words, pages: int, probabilities: Floats, legend: Legend) -> list[int]:
    """The pages, from 1, on which invoices after the first start."""
    known = legend.fields | legend.cues
    tags: dict[str, int] = {role: known[role].index for role in _ROLES if role in known}
    starts: list[int] = []
    invoice: list[_Page] = []
    for number in range(pages):
        page = _Page(words, words.on_page(number), probabilities, tags)
        if invoice and _starts_another(page, invoice):
            starts.append(number + 1)
            invoice = []
        # A few pages say which invoice it is, and the last one whether it goes on.
        invoice = [*invoice[: weights.MOST_COPIED_PAGES], page]
    return starts


def has_rival_numbers(words: Words, numbers: list[Candidate]) -> bool:
    """Whether two pages carry different invoice numbers, though no start of an invoice is seen."""
    sure = [one for one in numbers if one.value and one.score > weights.SURE_NUMBER]
    return len({words.pages[one.first] for one in sure}) > 1


def _starts_another(page: _Page, invoice: list[_Page]) -> bool:
    if page.signs < weights.LEAST_HEAD_SIGNS - 1 or max(one.signs for one in invoice) < 2:
        return False
    if page.has(Role.OTHER_TITLE) and not page.has_title:
        return False  # a delivery note or a time sheet
    place, _ = page.count()
    last_place, last_count = invoice[-1].count()
    if place > 1 or (last_place < last_count and place != 1):
        return False
    if page.signs + (place == 1) < weights.LEAST_HEAD_SIGNS:
        return False
    numbers = [mark for one in invoice for mark in one.marks(Role.INVOICE_NUMBER)]
    own = page.marks(Role.INVOICE_NUMBER)
    if not set(own).isdisjoint(numbers):
        return False
    is_new_number = bool(own) and not any(one.shows(own) for one in invoice)
    vendor = [mark for one in invoice for mark in one.marks(*_VENDOR)]
    is_same_vendor = page.shows(vendor) or any(one.shows(page.marks(*_VENDOR)) for one in invoice)
    if not is_same_vendor and not page.shows(numbers):
        return True
    # One vendor's next invoice has a title and a number of its own, and follows a total.
    is_finished = any(one.has(Role.TOTAL) for one in invoice)
    return is_new_number and bool(numbers) and page.has_title and is_finished
