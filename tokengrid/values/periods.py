"""Spans of days, whose first date often leaves out what the last one says."""

import re
from calendar import monthrange
from datetime import date

from tokengrid.document import DateOrder
from tokengrid.values.characters import LETTER, plain
from tokengrid.values.dates import numeric_date, read_date

_GAP = re.compile(r" ?[-~/] ?| ")
_UNTIL = re.compile(
    r" - |~| (?:to|till?|until|thru|through|bis(?: zum)?|au?|al|à|até|hasta|tot|t/m|do|až) ",
    re.IGNORECASE,
)
_DAY = re.compile(r"\D*(\d\d?)(?:\.|st|nd|rd|th|er)?")
_MONTH_IN_DIGITS = re.compile(r"\D*(?:(?P<m>\d\d?)[./-](?P<y>\d{4})|(?P<Y>\d{4})[./-](?P<M>\d\d))")
_WORD = re.compile(f"{LETTER}+")

Period = tuple[date, date]


def read_period(text: str, order: DateOrder, country: str | None = None) -> Period | None:
    """The first and last day of two dates, of one or several months, or of a single day."""
    text = " ".join(plain(text).split())
    # One of the two dates may show the order of both.
    for tried in (order, "MDY" if order == "DMY" else "DMY"):
        if period := _two_dates(text, tried, country):
            return period
    marks = list(_UNTIL.finditer(text)) or list(re.finditer("-", text))
    if len(marks) == 1:
        first, last = text[: marks[0].start()].strip(), text[marks[0].end() :].strip()
        if period := _shortened(first, last, order, country):
            return period
    if day := read_date(text, order, country):
        return None if _UNTIL.search(text) else (day, day)
    return _month(text, country)


def _two_dates(text: str, order: DateOrder, country: str | None) -> Period | None:
    for gap in _GAP.finditer(text):
        halves = text[: gap.start()], text[gap.end() :]
        first = read_date(halves[0], order, country)
        last = read_date(halves[1], order, country) if first else None
        if first and last and first <= last:
            digits = [day.readings for day in map(numeric_date, halves) if day]
            if all(order in readings or "YMD" in readings for readings in digits):
                return first, last
    return None


def _shortened(first: str, last: str, order: DateOrder, country: str | None) -> Period | None:
    """As in `1.-31.3.2024`, `Dec 15 - Jan 14, 2024`, `May 1-31, 2024` and `Jan - Mar 2024`."""
    end = read_date(last, order, country)
    if end is None and (months := _month(last, country)):
        opening = _month(first, country) or _month(f"{first} {months[1].year}", country)
        return (opening[0], months[1]) if opening and opening[0] <= months[1] else None
    end = end or read_date(" ".join([*_WORD.findall(first), last]), order, country)
    if end is None:
        return None
    digits = numeric_date(last)
    if digits and order not in digits.readings:
        order = next(iter(digits.readings))
    for year in (end.year, end.year - 1):
        whole = f"{first.rstrip('.,')}{digits.separator if digits else ' '}{year}"
        if (start := read_date(whole, order, country)) and start <= end:
            return start, end
    day = _DAY.fullmatch(first)
    return (end.replace(day=int(day[1])), end) if day and 0 < int(day[1]) <= end.day else None


def _month(text: str, country: str | None) -> Period | None:
    if digits := _MONTH_IN_DIGITS.fullmatch(text):
        first = read_date(f"1.{digits['m'] or digits['M']}.{digits['y'] or digits['Y']}", "DMY")
        first = first if first and first.day == 1 else None
    elif re.fullmatch(r"\D+\d{4}\D*", text):
        first = read_date(f"1 {text}", "DMY", country)
    else:
        return None
    return (first, first.replace(day=monthrange(first.year, first.month)[1])) if first else None
