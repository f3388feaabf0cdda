"""Dates, in digits or with the name of the month."""

import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from tokengrid.document import DateOrder
from tokengrid.values.characters import LETTER, fold, mend_digits, plain
from tokengrid.values.cldr import MONTHS, REGIONAL_MONTHS

_COMMON = re.compile(r"([0-9]{1,4})([./-])([0-9]{1,2})\2([0-9]{1,4})")
_NAMED = re.compile(r"(?:\d\d?\.? [A-Za-z]{3,}|[A-Za-z]{3,} \d\d?),? \d{4}")
_NUMERIC = re.compile(r"(?<!\d)(\d{1,4}) ?([./-]) ?(\d\d?) ?[./,-] ?(\d{1,4})(?!\d)")
_SPACED = re.compile(r"\D*(\d{1,4})( )(\d\d?) (\d{1,4})\D*")
_YEAR_FIRST = re.compile(
    r"(?<!\d)(?:(\d\d|\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?)|(\d{4})(\d\d)(\d\d))(?!\d)"
)
_YEAR_LAST = re.compile(r"(\d(?<![\w./-]\d)\d?)([./-])(\d\d?)\2(\d{4}|\d\d)(?![./-]?\w)")
_TIME = re.compile(r"(?<!\d)\d\d?[:h]\d\d(?::\d\d(?:\.\d+)?)?(?: ?[+-]\d\d:?\d\d)?(?![\d/])")
_TOKEN = re.compile(rf"\d+|{LETTER}+")
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")

# Over a date's tokens: M a month's name, Y four digits, n one or two. A leading M may be a
# weekday ("mar." is Tuesday in French). A short year counts only where no number is left over.
_LAYOUTS = [
    re.compile(layout)
    for layout in (
        "(?P<d>n)(?P<m>M)(?P<y>Y)",
        "(?P<m>M)(?P<d>n)(?P<y>Y)",
        "(?P<y>Y)(?P<m>M)(?P<d>n)",
        "(?P<y>Y)(?P<d>n)(?P<m>M)",
        "^M?(?P<d>n)(?P<m>M)(?P<y>n)$",
        "^M?(?P<m>M)(?P<d>n)(?P<y>n)$",
    )
]
_SHORTEST = len("1.2.34")
_YEARS = range(1900, 2100)
_FIRST_SHORT_YEAR = 1970


class NumericDate(NamedTuple):
    """A date in digits, with what it would mean in each order that gives a real day."""

    separator: str
    readings: dict[DateOrder, date]


def read_date(text: str, order: DateOrder, country: str | None = None) -> date | None:
    """The one date in the text. `order` decides only where the digits allow several."""
    if len(text) < _SHORTEST:
        return None
    if numeric := numeric_date(text):
        return numeric.readings.get(order) or next(iter(numeric.readings.values()))
    text = _clean(text)
    if found := _YEAR_FIRST.findall(text):
        return _date(*filter(None, found[0])) if len(found) == 1 else None
    return _named_date(text, REGIONAL_MONTHS.get(country or "", {}))


def is_ambiguous_date(text: str) -> bool:
    """Whether day and month could be swapped to give another date."""
    numeric = numeric_date(text)
    if not numeric or not {"DMY", "MDY"} <= numeric.readings.keys():
        return False
    return numeric.readings["DMY"] != numeric.readings["MDY"]


@lru_cache(maxsize=256)  # A document's dates are asked about several times.
def numeric_date(text: str) -> NumericDate | None:
    """The text's date, if it holds exactly one and that is in digits."""
    if common := _COMMON.fullmatch(text):
        return _numeric(*common.groups())
    if _NAMED.fullmatch(text):
        return None
    text = _clean(text)
    if spaced := _SPACED.fullmatch(text):
        return None if _has_month_name(text) else _numeric(*spaced.groups())
    found = [numeric for parts in set(_NUMERIC.findall(text)) if (numeric := _numeric(*parts))]
    return found[0] if len(found) == 1 else None


def year_last_dates(text: str) -> list[NumericDate]:
    """The dates in a whole document that can show whether day or month comes first."""
    found = dict.fromkeys(_YEAR_LAST.findall(text))
    return [numeric for parts in found if (numeric := _numeric(*parts))]


def has_regional_month(text: str) -> bool:
    """Whether the text names a month that depends on the country."""
    words = _TOKEN.findall(fold(text))
    return any(word in names for names in REGIONAL_MONTHS.values() for word in words)


def _clean(text: str) -> str:
    return " ".join(_TIME.sub(" ", mend_digits(plain(text))).split())


def _has_month_name(text: str) -> bool:
    return any(word in MONTHS for word in _TOKEN.findall(fold(text)))


def _numeric(first: str, separator: str, second: str, third: str) -> NumericDate | None:
    candidates: dict[DateOrder, date | None] = {
        "DMY": _date(third, second, first),
        "MDY": _date(third, first, second),
        "YMD": _date(first, second, third),
    }
    readings = {order: day for order, day in candidates.items() if day}
    # Without this, a misprinted 31/02/24 would pass as a day in 2031.
    if "YMD" in readings and len(readings) == 1 and len(first) == 2 and int(first) <= 31:
        return None
    return NumericDate(separator, readings) if readings else None


def _named_date(text: str, regional_months: dict[str, int]) -> date | None:
    shape, values = "", []
    tokens = _TOKEN.findall(fold(text))
    for index, token in enumerate(tokens):
        if token.isdecimal():
            shape += "n" if len(token) <= 2 else "Y" if len(token) == 4 else "x"
            values.append(token)
        elif month := regional_months.get(token) or MONTHS.get(token) or _roman(tokens, index):
            shape += "M"
            values.append(str(month))
    if shape.count("Y") > 1 and shape.count("M") > 1:  # Two dates.
        return None
    for layout in _LAYOUTS:
        if found := layout.search(shape):
            return _date(*(values[found.start(part)] for part in "ymd"))
    return None


def _roman(tokens: list[str], index: int) -> int | None:
    """A Roman month, which stands between two numbers: "5.III.2024"."""
    if tokens[index] not in _ROMAN or not 0 < index < len(tokens) - 1:
        return None
    between_numbers = tokens[index - 1].isdecimal() and tokens[index + 1].isdecimal()
    return _ROMAN.index(tokens[index]) + 1 if between_numbers else None


def _date(year: str, month: str, day: str) -> date | None:
    if len(year) not in (2, 4) or len(month) > 2 or len(day) > 2:
        return None
    number = int(year)
    if len(year) == 2:
        number = _FIRST_SHORT_YEAR + (number - _FIRST_SHORT_YEAR) % 100
    try:
        return date(number, int(month), int(day)) if number in _YEARS else None
    except ValueError:
        return None
