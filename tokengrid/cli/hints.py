"""The options that travel with each document."""

from typing import Annotated

import msgspec
from typer import Option

from tokengrid.document import DateOrder, DecimalMark, Hints
from tokengrid.errors import TokengridError

ErrorRate = Annotated[
    float | None,
    Option(help="Also review where a wrong booked value is likelier, such as 0.05.", metavar="R"),
]


def parse_hints(
    order: DateOrder | None, mark: DecimalMark | None, currency: str | None, rate: float | None
) -> Hints:
    """From `--date-order`, `--decimal-mark`, `--currency` and `--error-rate`."""
    if rate is not None and not 0 < rate < 1:
        raise TokengridError("--error-rate takes a share above 0 and below 1, such as 0.05")
    given = Hints(order, mark, currency and currency.upper(), rate)
    try:
        return msgspec.convert(msgspec.to_builtins(given), Hints)
    except msgspec.ValidationError:
        raise TokengridError("--currency takes a three-letter ISO code, such as CAD") from None
