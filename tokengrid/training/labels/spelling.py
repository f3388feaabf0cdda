"""Brings the numbers and dates of a spreadsheet or label file into the spelling of results."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import Self

from tokengrid.document import DateOrder, DecimalMark, Hints
from tokengrid.schema import Kind
from tokengrid.training.labels.label import LabelError
from tokengrid.values import Conventions, read_value
from tokengrid.values.dates import numeric_date
from tokengrid.values.numbers import decimal_marks

Cell = str | Decimal | date

# As Excel writes them in English and some other languages, and as LibreOffice does.
FORMULA_ERROR = re.compile(r"#(?:N/[ADB]|NV|[¡¿]?[A-ZÀ-Þ/0.]+[!?]|#+)|Err:\d{3}")

_EXPONENT = re.compile(r"-?\d(?:[.,]\d+)?E[+-]\d\d", re.IGNORECASE)
_DAY_NUMBER = re.compile(r"([345]\d{4})(?:[.,]\d+)?")  # a date that lost its format, 1982-2064
_DAY_ZERO = date(1899, 12, 30)
_DAYS = ("date", "period")
_MARKS: tuple[DecimalMark, ...] = (".", ",")
_ORDERS: tuple[DateOrder, ...] = ("DMY", "MDY")


class UnreadableValueError(LabelError):
    """One value is not of its field's kind. The others can still be used."""


@dataclass(frozen=True)
class Spelling:
    """The decimal marks and date orders that a source may be using."""

    marks: tuple[DecimalMark, ...] = _MARKS
    orders: tuple[DateOrder, ...] = _ORDERS

    @classmethod
    def of(cls, cells: Iterable[tuple[Kind, Cell]], hints: Hints) -> Self:
        """Narrowed by `hints`, or else by what the cells prove."""
        marks: set[str] = set()
        orders: set[str] = set()
        for kind, cell in cells:
            if isinstance(cell, str) and kind in ("amount", "percent"):
                marks.update(decimal_marks(cell)[0])
            elif isinstance(cell, str) and kind == "date" and (day := numeric_date(cell)):
                possible = day.readings.keys() & _ORDERS
                if len(possible) == 1:
                    orders |= possible
                elif possible and day.separator == ".":  # nobody puts the month first with dots
                    orders.add("DMY")
        return cls(
            (hints.decimal_mark,)
            if hints.decimal_mark
            else tuple(mark for mark in _MARKS if mark in marks) or _MARKS,
            (hints.date_order,)
            if hints.date_order
            else tuple(order for order in _ORDERS if order in orders) or _ORDERS,
        )

    def value(self, kind: Kind, cell: Cell, where: str) -> str:
        """Raises `UnreadableValueError`, or `LabelError` if the cell has two readings."""
        text = f"{cell:f}" if isinstance(cell, Decimal) else str(cell)
        if FORMULA_ERROR.fullmatch(text):
            raise UnreadableValueError(f"{where} is the error of a formula")
        if kind == "date" and (number := _DAY_NUMBER.fullmatch(text)):
            return str(_DAY_ZERO + timedelta(int(number[1])))
        if _EXPONENT.fullmatch(text):
            if kind == "amount":
                return f"{Decimal(text.replace(',', '.')):f}"
            raise UnreadableValueError(f"{where} was rounded by a spreadsheet, as in 1.2E+11")
        if isinstance(cell, date) and kind != "date":
            raise UnreadableValueError(f"{where} was turned into a date by a spreadsheet")
        if kind in ("text", "address", "identifier"):
            return " ".join(text.split())
        marks = self.marks if isinstance(cell, str) else _MARKS[:1]
        readings = {
            read_value(kind, text, Conventions(mark, order))
            for mark in marks
            for order in self.orders
        }
        if len(readings) > 1:
            fix = "--date-order DMY or MDY" if kind in _DAYS else "--decimal-mark , or ."
            raise LabelError(f"{where} can be read in two ways; give {fix}")
        if (value := readings.pop()) is None:
            raise UnreadableValueError(f"{where} cannot be read as a value of kind {kind}")
        return value
