"""What a person typed, or picked on the page, as a value."""

import re
from datetime import date
from typing import NamedTuple

from tokengrid.document import DateOrder, DecimalMark, Hints
from tokengrid.result import Result
from tokengrid.schema import DEFAULT_SCHEMA, Kind, Role
from tokengrid.values import Conventions, infer_conventions, is_ambiguous_date, read_value

# Whoever writes a date with dots puts the day before the month.
_DOTTED = re.compile(r"\d\. ?\d\d?\. ?\d")
_OTHER_MARK: dict[DecimalMark, DecimalMark] = {".": ",", ",": "."}
_OTHER_ORDER: dict[DateOrder, DateOrder] = {"DMY": "MDY", "MDY": "DMY", "YMD": "DMY"}
_EXPECTED: dict[Kind, str] = {
    "amount": "This is not a number. Type one such as 1234.50 or 1.234,50.",
    "percent": "This is not a rate. Type one such as 19 or 7.5%.",
    "date": "There is no such date. Type one such as 31.12.2024 or 31 Dec 2024.",
    "period": "This is not a period. Type one such as 1.3.2024 - 31.3.2024 or March 2024.",
    "currency": "This is not a currency. Type a code such as EUR, or its sign.",
    "iban": "This is not an account number.",
    "tax_id": "This is not a tax ID.",
}


class Meaning(NamedTuple):
    """A value, and words for it that cannot be misread."""

    value: str
    words: str


def meanings(kind: Kind, text: str, result: Result, *, typed: bool) -> list[Meaning]:
    """No value, one, or two where the text is like 1.204 or 03/04/2024. The likelier is first."""
    if typed and kind in ("text", "identifier"):
        # Reading would take PO#17 for a caption and a number, and then no one could enter it.
        return [Meaning(value := " ".join(text.split()), value)]
    usual = _conventions(result)
    readings = [usual]
    if kind == "amount":
        readings.append(usual._replace(decimal_mark=_OTHER_MARK[usual.decimal_mark]))
    elif kind in ("date", "period") and _DOTTED.search(text):
        readings = [usual._replace(date_order="DMY")]
    elif kind == "period" or (kind == "date" and is_ambiguous_date(text)):
        readings.append(usual._replace(date_order=_OTHER_ORDER[usual.date_order]))
    values = dict.fromkeys(read_value(kind, text, conventions) for conventions in readings)
    return [Meaning(value, in_words(kind, value)) for value in values if value]


def expected(kind: Kind) -> str:
    """What to say where a text has no meaning."""
    return _EXPECTED.get(kind, "There is nothing to read in this.")


def in_words(kind: Kind, value: str) -> str:
    """A date with its month's name, and a number with its decimals counted if they mislead."""
    if kind in ("date", "period"):
        try:
            days = [date.fromisoformat(day) for day in value.split("/")]
        except ValueError:
            return value
        return " to ".join(f"{day.day} {day:%B %Y}" for day in days)
    if kind == "amount" and len(value.partition(".")[2]) == 3:
        return f"{value} (three decimals)"
    return value


def _conventions(result: Result) -> Conventions:
    """Those that the invoice's own values show."""
    names = (result.schema or DEFAULT_SCHEMA).names
    read = {name: field for name, field in result.fields.items() if field.origin == "read"}

    def texts(*roles: Role) -> list[str]:
        return [read[names[role]].text for role in roles if names.get(role) in read]

    amounts = texts(Role.TOTAL, Role.SUBTOTAL, Role.TAX)
    dates = texts(Role.INVOICE_DATE, Role.DUE_DATE)
    currency = result.fields.get(names.get(Role.CURRENCY, ""))
    return infer_conventions(
        "\n".join(field.text for field in read.values()),
        Hints(currency=currency.value if currency else None),
        amounts=amounts,
        dates=dates,
        addresses=texts(Role.VENDOR_ADDRESS),
    )
