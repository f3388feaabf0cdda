"""Looks for a value among the words of the pages, with no help from the model."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from itertools import accumulate
from typing import NamedTuple, get_args

from tokengrid.boxes import Box, union
from tokengrid.document import DateOrder, DecimalMark, Document, Word
from tokengrid.values import Conventions, find_ibans, read_value
from tokengrid.values.reading import MAX_VALUE_CHARACTERS

_AMOUNT_WORDS = 4  # 1 234 567,00
_DATE_WORDS = 5  # 21 de octubre de 2023
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


class Place(NamedTuple):
    """Where a value stands. `page` counts from 1."""

    page: int
    box: Box


def compact(text: str) -> str:
    """Only the letters and digits, in capitals."""
    return _NOT_ALPHANUMERIC.sub("", text).upper()


def find_identifier(document: Document, value: str) -> Place | None:
    """Its letters and digits in any spacing, but not as a piece of a longer number."""
    if not 0 < len(characters := compact(value)) <= MAX_VALUE_CHARACTERS:
        return None
    before = r"(?<!\d)(?<!\d[-/.,])" if characters[0].isdigit() else r"(?<![^\W_])"
    spaced = r"[\W_]{0,3}".join(map(re.escape, characters))
    pattern = re.compile(rf"{before}{spaced}(?![^\W_]|[-/.,]\d)", re.IGNORECASE)
    return next((place for _, place in _matches(document, pattern.finditer)), None)


def find_amount(document: Document, value: str) -> Place | None:
    """With either decimal mark and either sign, as credit notes print both."""
    wanted = abs(Decimal(value))

    def reads_so(text: str) -> bool:
        marks = get_args(DecimalMark)
        readings = (read_value("amount", text, Conventions(decimal_mark=mark)) for mark in marks)
        return any(reading and abs(Decimal(reading)) == wanted for reading in readings)

    return _find_run(document, str(int(wanted))[-3:], _AMOUNT_WORDS, reads_so)


def find_date(document: Document, value: str) -> Place | None:
    """In any order of day, month and year."""

    def reads_so(text: str) -> bool:
        orders = get_args(DateOrder)
        return any(read_value("date", text, Conventions(date_order=o)) == value for o in orders)

    return _find_run(document, value[2:4], _DATE_WORDS, reads_so)


def printed_ibans(document: Document) -> list[str]:
    """Everything in the shape of an IBAN."""
    return [compact(match[0]) for match, _ in _matches(document, find_ibans)]


def _matches(
    document: Document, search: Callable[[str], Iterable[re.Match[str]]]
) -> Iterator[tuple[re.Match[str], Place]]:
    for number, page in enumerate(document.pages, start=1):
        ends = list(accumulate(len(word.text) + 1 for word in page.words))
        for match in search(_joined(page.words)):
            first, last = bisect_right(ends, match.start()), bisect_right(ends, match.end() - 1)
            yield match, _place(number, page.words[first : last + 1])


def _find_run(
    document: Document, digits: str, most_words: int, reads_so: Callable[[str], bool]
) -> Place | None:
    """The first short run of words that `reads_so`. Only runs around these `digits` are tried."""
    for number, page in enumerate(document.pages, start=1):
        for at, word in enumerate(page.words):
            if digits not in word.text:
                continue
            for length in range(1, most_words + 1):
                for start in range(max(at - length + 1, 0), at + 1):
                    run = page.words[start : start + length]
                    if reads_so(_joined(run)):
                        return _place(number, run)
    return None


def _joined(words: list[Word]) -> str:
    return " ".join(word.text for word in words)


def _place(page: int, words: list[Word]) -> Place:
    return Place(page, union(word.box for word in words))
