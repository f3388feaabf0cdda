"""How one document writes numbers, dates and money."""

from collections import Counter
from collections.abc import Sequence
from typing import Final, NamedTuple, final

from tokengrid.document import DateOrder, DecimalMark, Hints
from tokengrid.values import countries
from tokengrid.values.countries import Origin
from tokengrid.values.currencies import (
    Candidates,
    named_currencies,
    page_currencies,
    passages_naming,
)
from tokengrid.values.dates import (
    NumericDate,
    has_regional_month,
    numeric_date,
    read_date,
    year_last_dates,
)
from tokengrid.values.numbers import decimal_marks

_THREE_DECIMALS = {"BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"}
_POSSIBLE_TERMS_DAYS = range(186)
_USUAL_TERMS_DAYS = {7, 8, 10, 14, 15, 20, 21, 28, 29, 30, 31, 45, 60, 90}
_SWAPPABLE: tuple[DateOrder, DateOrder] = ("DMY", "MDY")


class Conventions(NamedTuple):
    """What settles a document's ambiguous values. A `*_known` that is False marks a guess.

    `month_country` is set only where a month's name means different months in two countries.
    """

    decimal_mark: DecimalMark = "."
    date_order: DateOrder = "DMY"
    date_order_known: bool = False
    currency: str | None = None
    currency_known: bool = False
    month_country: str | None = None


@final
class Evidence:
    """What a document shows of its conventions: hints, then tagged texts, then all of its `text`.

    `dates` are the invoice date and then the due date. `addresses` start with the vendor's.
    """

    def __init__(
        self,
        text: str,
        hints: Hints,
        *,
        amounts: Sequence[str] = (),
        dates: Sequence[str] = (),
        currencies: Sequence[str] = (),
        addresses: Sequence[str] = (),
    ) -> None:
        self._text: Final = text
        self._hints: Final = hints
        self._figures: Final = "\n".join(amounts)
        self._dates: Final = dates
        self._signs: Final = currencies
        self._origin: Final = Origin(text, addresses)

    def conventions(self) -> Conventions:
        """Decide them all."""
        text, hints, dates, origin = self._text, self._hints, self._dates, self._origin
        currency, currency_known = _currency(
            text, hints.currency, self._signs, self._figures, origin
        )
        order, order_known = (
            (hints.date_order, True)
            if hints.date_order
            else _date_order(text, dates, currency, origin)
        )
        regional = any(map(has_regional_month, dates)) and origin.countries
        return Conventions(
            hints.decimal_mark or _decimal_mark(text, self._figures, currency),
            order,
            order_known,
            currency,
            currency_known,
            regional[0] if regional else None,
        )

    def currency_beside_total(
        self, sign: str | None, first: Conventions
    ) -> tuple[str | None, bool]:
        """The currency, and whether it is known, given the `sign` printed with the total."""
        named = named_currencies(sign) if sign else []
        if not sign or not named:
            # Other sums that do have a sign may be a conversion, and then the page names both.
            if first.currency_known and not self._hints.currency and page_currencies(self._figures):
                others = page_currencies(self._text)
                return first.currency, all(first.currency in candidates for candidates in others)
            return first.currency, first.currency_known
        candidates = min(named, key=len)
        if len(candidates) == 1:
            return candidates[0], True
        if first.currency in candidates and (first.currency_known or not self._signs):
            return first.currency, first.currency_known
        fitting = [s for s in self._signs if any(c[0] in candidates for c in named_currencies(s))]
        return _currency(self._text, self._hints.currency, [sign, *fitting], "", self._origin)


def infer_conventions(text: str, hints: Hints, **tagged: Sequence[str]) -> Conventions:
    """Decide a document's conventions. `tagged` are the texts that `Evidence` takes."""
    return Evidence(text, hints, **tagged).conventions()


def _decimal_mark(text: str, figures: str, currency: str | None) -> DecimalMark:
    undecided: list[str] = []
    for source in (figures, text):
        proven, open_marks = decimal_marks(source)
        if lead := proven.count(",") - proven.count("."):
            return "," if lead > 0 else "."
        undecided = undecided or open_marks
    if not undecided:
        return "."
    # Where every number looks like 12.500, the money has no cents and the mark groups thousands.
    dotted = undecided.count(".") > undecided.count(",")
    return "." if dotted == (currency in _THREE_DECIMALS) else ","


def _date_order(
    text: str, dates: Sequence[str], currency: str | None, origin: Origin
) -> tuple[DateOrder, bool]:
    tagged = [day for day in map(numeric_date, dates) if day and _orders(day)]
    printed = tagged if dates else year_last_dates(text)
    if not printed:
        return "DMY", False
    if all("YMD" in day.readings for day in printed) and _writes_year_first(origin):
        return "YMD", False
    # The date that most needs an answer says which other dates are of its form.
    separator = max(printed, key=lambda day: len(_orders(day))).separator
    proven = _proven_orders(printed, separator)
    everywhere = year_last_dates(text) if tagged and not proven else None
    if everywhere is not None:
        proven = _proven_orders(everywhere, separator)
    if len(proven) == 1:
        return proven.pop(), True
    if separator == ".":
        return "DMY", not proven
    terms = _payment_terms(dates)
    possible = [order for order, days in terms.items() if days in _POSSIBLE_TERMS_DAYS]
    if len(possible) == 1:
        return possible[0], True
    local, local_known = _local_date_order(origin, currency)
    usual = [order for order, days in terms.items() if days in _USUAL_TERMS_DAYS]
    if len(usual) == 1:
        return usual[0], usual[0] == local or not local_known
    # A date of another form that can only be read the other way shows a second convention.
    opposed = any(_orders(day) and local not in day.readings for day in everywhere or printed)
    return local, local_known and not proven and not opposed


def _orders(day: NumericDate) -> list[DateOrder]:
    return [order for order in _SWAPPABLE if order in day.readings]


def _proven_orders(days: list[NumericDate], separator: str) -> set[DateOrder]:
    allowed = (_orders(day) for day in days if day.separator == separator)
    return {orders[0] for orders in allowed if len(orders) == 1}


def _writes_year_first(origin: Origin) -> bool:
    return any(countries.date_order(country) == "YMD" for country in origin.countries[:1])


def _payment_terms(dates: Sequence[str]) -> dict[DateOrder, int]:
    """The days from invoice date to due date, under each order."""
    if len(dates) < 2:
        return {}
    return {
        order: (due - issued).days
        for order in _SWAPPABLE
        if (issued := read_date(dates[0], order)) and (due := read_date(dates[1], order))
    }


def _local_date_order(origin: Origin, currency: str | None) -> tuple[DateOrder, bool]:
    if not origin.countries:
        return "MDY" if currency == "USD" else "DMY", False
    month_first = [countries.date_order(country) == "MDY" for country in origin.countries]
    agreed = len(set(month_first)) == 1 and countries.MIXED_DATE_ORDER.isdisjoint(origin.countries)
    return "MDY" if month_first[0] else "DMY", agreed


def _currency(
    text: str, hint: str | None, tagged: Sequence[str], figures: str, origin: Origin
) -> tuple[str | None, bool]:
    named = Counter([found for sign in tagged for found in named_currencies(sign)])
    named = named or page_currencies(figures)
    if not named and hint:
        return hint, True
    named = named or page_currencies(text)
    if not named:
        return None, False
    [(candidates, count)] = named.most_common(1)
    # A code and a sign that covers it, such as USD and $, are not rivals.
    rivals = sum(n for other, n in named.items() if set(other).isdisjoint(candidates))
    if len(candidates) == 1:
        return candidates[0], count > rivals or candidates[0] == hint
    codes = _codes_among(named, candidates)
    if hint in candidates and not (tagged and codes):
        return hint, True
    if not codes and (passages := passages_naming(text, candidates)):
        codes = _codes_among(page_currencies(passages), candidates)
    if not codes:
        local = map(countries.CURRENCY.get, origin.countries)
        codes = [code for code in local if code and code in candidates]
    return (codes[0], len(set(codes)) == 1 and count > rivals) if codes else (candidates[0], False)


def _codes_among(named: Counter[Candidates], candidates: Candidates) -> list[str]:
    """The candidates that are named outright, the most frequent first."""
    return [
        found[0] for found, _ in named.most_common() if found[1:] == () and found[0] in candidates
    ]
