"""XML writes each kind of value in one way, so none of a page's conventions apply."""

import re
from datetime import date
from decimal import Decimal

from tokengrid.result import Field
from tokengrid.schema import Kind
from tokengrid.values import Conventions, read_value

_DECIMAL = re.compile(r"[+-]?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})")
# UBL writes 2024-03-01 and CII 20240301. A time or a zone may follow.
_DATE = re.compile(r"([0-9]{4})-?([0-9]{2})-?([0-9]{2})")


def embedded(kind: Kind, text: str) -> Field:
    """The field of a text from the XML."""
    return Field(text, _value(kind, text), 1.0, "embedded", None, None)


def number(text: str) -> Decimal | None:
    """The text as a number, if it is one."""
    return Decimal(text) if _DECIMAL.fullmatch(text) else None


def _value(kind: Kind, text: str) -> str | None:
    match kind:
        case "amount" | "percent":
            found = number(text)
            return None if found is None else f"{found:f}"
        case "date":
            return _date(text)
        case "period":
            start, _, end = map(_date, text.partition("/"))
            return f"{start}/{end}" if start and end else None
        case "text" | "identifier":
            return " ".join(text.split())
    return read_value(kind, text, Conventions())


def _date(text: str) -> str | None:
    found = _DATE.match(text)
    try:
        return date(*map(int, found.groups())).isoformat() if found else None
    except ValueError:
        return None
