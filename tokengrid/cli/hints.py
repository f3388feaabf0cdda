"""The options that say how to read an ambiguous page."""

import msgspec

from tokengrid.document import DateOrder, DecimalMark, Hints
from tokengrid.errors import TokengridError


def parse_hints(order: DateOrder | None, mark: DecimalMark | None, currency: str | None) -> Hints:
    """From `--date-order`, `--decimal-mark` and `--currency`."""
    given = Hints(order, mark, currency and currency.upper())
    try:
        return msgspec.convert(msgspec.to_builtins(given), Hints)
    except msgspec.ValidationError:
        raise TokengridError("--currency takes a three-letter ISO code, such as CAD") from None
