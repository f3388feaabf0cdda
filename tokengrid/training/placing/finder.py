"""Where a value is printed, whatever its spelling."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property

from tokengrid.decoding.spans import Words
from tokengrid.document import DateOrder, DecimalMark
from tokengrid.schema import Kind
from tokengrid.training.placing.tracing import Match, Tracer
from tokengrid.values import Conventions, read_value
from tokengrid.values.characters import as_digits
from tokengrid.values.currencies import named_currencies

_MARKS: tuple[DecimalMark, ...] = (".", ",")
_ORDERS: tuple[DateOrder, ...] = ("DMY", "MDY", "YMD")
_SLIPPED = 0.9  # the likeness of a number or date that needed a letter read as a digit
_NUMBER_WORDS = 4
_DATE_WORDS = 6
_PERIOD_WORDS = 9


class Finder:
    """Searches one document."""

    def __init__(self, words: Words) -> None:
        self._words = words
        self._tracer = Tracer(words)

    def find(self, kind: Kind, values: Sequence[str]) -> list[Match]:
        """The places of any of `values`, and the near misses, in no order."""
        return [match for value in values for match in self._search(kind, value)]

    def _search(self, kind: Kind, value: str) -> list[Match]:
        match kind:
            case "amount" | "percent":
                # Credit notes print their signs either way.
                return self._numbers.get(abs(Decimal(value)), [])
            case "date":
                return self._dates(value)
            case "period":
                return self._periods.get(value, [])
            case "currency":
                return [
                    Match((index,), 1.0)
                    for index, text in enumerate(self._words.texts)
                    if len(text) > 1 or not text.isalpha()
                    if any(value in codes for codes in named_currencies(text))
                ]
            case _:
                return self._tracer.trace(value, is_prose=kind in ("text", "address"))

    @cached_property
    def _numbers(self) -> dict[Decimal, list[Match]]:
        texts, found = self._words.texts, defaultdict(list)
        for first in range(len(texts)):
            for span in self._spans_from(first, _NUMBER_WORDS, self._words.phrases):
                if not _has_digit(texts[span[-1]]):
                    if span[-1] == first or texts[span[-1]] not in _MARKS:
                        break
                    continue
                readings: dict[Decimal, float] = {}
                for text, likeness in self._spellings(span):
                    kind: Kind = "percent" if "%" in text else "amount"
                    for mark in _MARKS:
                        if value := read_value(kind, text, Conventions(mark)):
                            readings.setdefault(abs(Decimal(value)), likeness)
                for number, likeness in readings.items():
                    found[number].append(Match(span, likeness))
        return found

    def _dates(self, value: str) -> list[Match]:
        """The shortest runs of words that read as the date. Each holds the year's last digits."""
        texts, lines = self._words.texts, self._words.lines
        years = [i for i, text in enumerate(texts) if value[2:4] in as_digits(text)]
        found: list[Match] = []
        for year in years:
            firsts = range(max(year - _DATE_WORDS + 1, 0), year + 1)
            spans = [s for i in firsts for s in self._spans_from(i, _DATE_WORDS, lines)]
            matches = (
                Match(span, likeness)
                for span in sorted(spans, key=len)
                if year in span
                for text, likeness in self._spellings(span)
                for order in _ORDERS
                if read_value("date", text, Conventions(date_order=order)) == value
            )
            if match := next(matches, None):
                found.append(match)
        # A number beside a date may also end like the year, and its run then reaches into the date.
        return [
            one
            for at, one in enumerate(found)
            if not any(
                len(other.words) < len(one.words) and {*other.words} & {*one.words}
                for other in found[max(at - 2, 0) : at + 3]
            )
        ]

    @cached_property
    def _periods(self) -> dict[str, list[Match]]:
        """The runs of words that read as a period, and that hold no shorter run which does."""
        texts, found = self._words.texts, defaultdict[str, list[Match]](list)
        for first in reversed(range(len(texts))):
            for span in self._spans_from(first, _PERIOD_WORDS, self._words.lines):
                if not _has_digit(texts[span[-1]]):
                    continue
                text = self._words.text(list(span))
                values = {read_value("period", text, Conventions(date_order=o)) for o in _ORDERS}
                for value in filter(None, values):
                    if not found[value] or found[value][-1].words[-1] > span[-1]:
                        found[value].append(Match(span, 1.0))
        return found

    def _spans_from(self, first: int, most: int, groups: list[int]) -> Iterator[tuple[int, ...]]:
        for end in range(first + 1, min(first + most, len(groups)) + 1):
            if groups[end - 1] != groups[first]:
                return
            yield tuple(range(first, end))

    def _spellings(self, span: tuple[int, ...]) -> Iterator[tuple[str, float]]:
        printed = [self._words.texts[index] for index in span]
        yield " ".join(printed), 1.0
        mended = [as_digits(text) if _has_digit(text) else text for text in printed]
        if mended != printed:
            yield " ".join(mended), _SLIPPED


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
