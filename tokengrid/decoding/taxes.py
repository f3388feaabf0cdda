"""Splits the tax by rate. Rate, base and amount are paired by their line and by arithmetic."""

import re
from collections.abc import Iterator
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal
from itertools import combinations, groupby
from typing import Final, final

from tokengrid.decoding import weights
from tokengrid.decoding.arithmetic import Sums, same, tax_gap
from tokengrid.decoding.candidates import read_span, read_word
from tokengrid.decoding.header.totals import summed, tax_groups
from tokengrid.decoding.spans import Candidate, Chosen, Ranked, Span, Spans, Words
from tokengrid.decoding.table.line_item import LineItem
from tokengrid.schema import Role
from tokengrid.values import Conventions

_ANY_SIZE: Final = Context(MAX_PREC)
_DIGIT: Final = re.compile(r"\d")
_FIGURE: Final = re.compile(r"\W{0,2}\d[\d.,']*\W{0,3}$")


@final
class TaxSplitter:
    """Finds the taxes of one document. Each is a `rate`, `base` and `amount`, where known."""

    def __init__(
        self,
        words: Words,
        spans: Spans,
        ranked: Ranked,
        header: Chosen,
        sums: Sums,
        items: list[LineItem],
        conventions: Conventions,
    ) -> None:
        self._words: Final = words
        self._spans: Final = spans
        self._ranked: Final = ranked
        self._header: Final = header
        self._sums: Final = sums
        self._items: Final = items
        self._conventions: Final = conventions

    def split(self) -> list[Chosen]:
        """The taxes in the order of their print. Their amounts make the whole tax."""
        tax = self._header.get(Role.TAX)
        if tax is None or tax.number is None:
            return []
        amounts = self._amounts(tax)
        taxes = [self._completed(amount) for amount in amounts]
        if not all("base" in one for one in taxes):
            taxes = self._from_summary(tax) or self._from_rows(tax) or taxes
        # A tax of nothing at no rate says no more than the field does.
        return [one for one in taxes if len(one) > 1 or one["amount"].number]

    def _amounts(self, tax: Candidate) -> list[Candidate]:
        groups = [terms for _, terms in tax_groups(self._ranked.get(Role.TAX_PART, []))]
        # The distinct ones go first: they hold a tax of zero, and hold it once.
        # Last come any two or three, in case a figure elsewhere was taken for a tax.
        parts = groups[1][: weights.MOST_TAX_RATES] if groups else []
        some = [list(terms) for count in (2, 3) for terms in combinations(parts, count)]
        for terms in groups[1:] + groups[:1] + some:
            if len(terms) > 1 and same(sum([t.number or 0.0 for t in terms]), tax.number or 0.0):
                return terms if len(terms) <= weights.MOST_TAX_RATES else [tax]
        return [tax]

    def _completed(self, amount: Candidate) -> Chosen:
        """The amount with the nearest rate and base that give it, or else with its line's rate."""
        number = amount.number or 0.0
        tried: set[float] = set()
        others: list[Candidate] | None = None
        for rate in self._rates(amount):
            share = rate.number
            if share is None or share in tried or not 0 <= share < 100:
                continue
            tried.add(share)
            base = self._taxed(self._likeliest_bases(amount), rate, number)
            if base is None:
                others = self._other_bases(amount) if others is None else others
                base = self._taxed(others, rate, number) or self._derived_base(amount, rate)
            if base is not None:
                return {"rate": _borne_out(rate), "base": _borne_out(base), "amount": amount}
            if len(tried) == weights.MOST_TAX_RATES:
                break
        beside = [r for r in self._rates_beside(amount.first) if r.number is not None]
        if len({rate.number for rate in beside}) == 1 and bool(beside[0].number) == bool(number):
            return {"rate": beside[0], "amount": amount}
        return {"amount": amount}

    def _rates(self, amount: Candidate) -> Iterator[Candidate]:
        """The nearer to the amount, the sooner. Most documents need only the first."""
        yield from self._rates_beside(amount.first)
        yield from self._ranked.get(Role.TAX_PART_RATE, [])
        for item in self._items:
            if rate := item.cells.get(Role.ITEM_TAX_RATE):
                yield rate
        if amount.number:
            texts = self._words.texts
            for index in [index for index in self._near(amount) if "%" in texts[index]]:
                yield self._percentage(index)
            # In a table, only the heading may have the percent sign.
            words, indices = self._words, self._figures_beside(amount)
            bare = [read_word(words, index, "percent", self._conventions) for index in indices]
            yield from sorted(bare, key=self._unlike_a_rate)

    def _rates_beside(self, index: int) -> list[Candidate]:
        if tagged := self._tagged_beside(Role.TAX_PART_RATE, index):
            return tagged
        signs = [i for i in self._words.around(index) if "%" in self._words.texts[i]]
        return [self._percentage(i) for i in sorted(signs, key=lambda i: abs(i - index))]

    def _percentage(self, index: int) -> Candidate:
        """The word with the percent sign, and the one before it if that has the number."""
        has_number = _DIGIT.search(self._words.texts[index])
        indices = [index] if has_number or not index else [index - 1, index]
        span = Span(indices, [weights.UNTAGGED_SCORE] * len(indices))
        return read_span(self._words, span, "percent", self._conventions)

    def _taxed(self, bases: list[Candidate], rate: Candidate, tax: float) -> Candidate | None:
        """The first base that gives the tax at this rate."""
        share, rows = rate.number or 0.0, len(self._items)
        for base in bases:
            is_free = base.origin == "derived" or base.first not in rate.span.indices
            if is_free and base.number and not tax_gap(share, base.number, tax, rows):
                return base
        return None

    def _likeliest_bases(self, amount: Candidate) -> list[Candidate]:
        bases = self._tagged_beside(Role.TAX_PART_BASE, amount.first)
        # Any base gives a tax of zero, so among several rates only its place can tell.
        if Role.SUBTOTAL in self._header and (amount.number or not self._sums.tax):
            bases.append(self._header[Role.SUBTOTAL])
        return bases

    def _other_bases(self, amount: Candidate) -> list[Candidate]:
        words, conventions = self._words, self._conventions
        bases = [read_word(words, i, "amount", conventions) for i in self._figures_beside(amount)]
        if amount.number:
            bases += self._ranked.get(Role.TAX_PART_BASE, []) + self._ranked.get(Role.SUBTOTAL, [])
        return bases

    def _derived_base(self, amount: Candidate, rate: Candidate) -> Candidate | None:
        """The rows of that rate, or with one rate the total less the tax."""
        rows = self._rows_by_rate().get(rate.number or 0.0)
        bases = [_rows_sum(rows)] if rows else []
        total = self._header.get(Role.TOTAL)
        if amount.number == self._sums.tax and total is not None and total.value:
            bases.append(_derived(total, Decimal(total.value) - Decimal(amount.value or 0)))
        return self._taxed(bases, rate, amount.number or 0.0)

    def _tagged_beside(self, role: Role, index: int) -> list[Candidate]:
        lines = self._words.lines
        found = [one for one in self._ranked.get(role, []) if lines[one.first] == lines[index]]
        return sorted(found, key=lambda one: abs(one.first - index))

    def _figures_beside(self, amount: Candidate) -> Iterator[int]:
        """The other numbers on each line that prints the amount as a tax."""
        texts = self._words.texts
        spans = self._spans.get(Role.TAX, []) + self._spans.get(Role.TAX_PART, [])
        repeats = [span.indices[0] for span in spans[: weights.MOST_SPANS]]
        for first in dict.fromkeys([amount.first, *repeats]):
            if texts[first] == texts[amount.first]:
                for index in sorted(self._words.around(first), key=lambda i: abs(i - first)):
                    if index != first and "%" not in texts[index] and _DIGIT.search(texts[index]):
                        yield index

    def _from_summary(self, tax: Candidate) -> list[Chosen]:
        """Lines near the tax that the network missed, if their amounts make the whole tax."""
        words = self._words
        # A summary's line may have been taken for a row, but does not multiply out as one.
        rows = {words.lines[i.cells[Role.ITEM_AMOUNT].first] for i in self._items if i.gap == 0}
        free = [i for i in self._near(tax) if words.lines[i] not in rows]
        figures = [
            i for i in free if not words.texts[i].isalpha() and _FIGURE.match(words.texts[i])
        ]
        by_rate: dict[float | None, Chosen] = {}
        for _, line in groupby(figures, words.lines.__getitem__):
            if found := self._on_line(list(line)[-weights.MOST_SUMMARY_FIGURES :]):
                by_rate[found["rate"].number] = found
        whole = sum([one["amount"].number or 0.0 for one in by_rate.values()])
        return list(by_rate.values()) if same(abs(whole), abs(tax.number or 0.0)) else []

    def _near(self, tax: Candidate) -> range:
        most = weights.MOST_WORDS_AROUND_TAX
        return range(max(tax.first - most, 0), min(tax.first + most, len(self._words.texts)))

    def _on_line(self, figures: list[int]) -> Chosen:
        """Three figures of which the last is the tax on the others."""
        if len(figures) < 3:
            return {}
        words = self._words
        read = [
            read_word(words, i, "percent" if "%" in words.texts[i] else "amount", self._conventions)
            for i in figures
        ]
        for first, second, amount in combinations([one for one in read if one.number], 3):
            if tax_gap(first.number or 0.0, second.number or 0.0, amount.number or 0.0, 0):
                continue
            # The product is the same either way round, and a rate has a sign or is rounder.
            rate, base = sorted((first, second), key=self._unlike_a_rate)
            if 0 < (rate.number or 0.0) < 100:
                parts = {"rate": rate, "base": base, "amount": amount}
                return {name: _borne_out(part) for name, part in parts.items()}
        return {}

    def _unlike_a_rate(self, figure: Candidate) -> tuple[bool, bool, bool, float]:
        number, after = figure.number or 0.0, figure.span.indices[-1] + 1
        has_sign = "%" in figure.text or self._words.texts[after : after + 1] == ["%"]
        return not has_sign, number < 0, number % 0.5 != 0, number

    def _rows_by_rate(self) -> dict[float, list[LineItem]]:
        by_rate: dict[float, list[LineItem]] = {}
        for item in self._items:
            rate = item.figures.numbers.get(Role.ITEM_TAX_RATE)
            if rate is not None and item.figures.amount is not None:
                by_rate.setdefault(rate, []).append(item)
        return by_rate

    def _from_rows(self, tax: Candidate) -> list[Chosen]:
        """Where only the rows tell several rates, and their taxes make the whole one."""
        taxes: list[Chosen] = []
        for rows in self._rows_by_rate().values():
            rate, base = rows[0].cells[Role.ITEM_TAX_RATE], _rows_sum(rows)
            exact = Decimal(base.value or 0) * Decimal(rate.value or 0) / 100
            amount = exact.quantize(Decimal("0.01"), ROUND_HALF_UP, _ANY_SIZE)
            taxes.append({"rate": rate, "base": base, "amount": _derived(tax, amount)})
        whole = sum([one["amount"].number or 0.0 for one in taxes])
        return taxes if len(taxes) > 1 and same(whole, tax.number or 0.0) else []


def _borne_out(candidate: Candidate) -> Candidate:
    return candidate.supported(weights.ARITHMETIC_EVIDENCE)


def _rows_sum(rows: list[LineItem]) -> Candidate:
    return summed([row.cells[Role.ITEM_AMOUNT] for row in rows])


def _derived(source: Candidate, number: Decimal) -> Candidate:
    return Candidate(
        source.span, source.text, f"{number:f}", source.score, float(number), "derived"
    )
