"""How much change a rollout may bring."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from msgspec.structs import replace

from tokengrid.comparison.changes import Kind
from tokengrid.comparison.files import Comparison
from tokengrid.errors import TokengridError

_LIMIT = re.compile(r"(?P<count>[0-9]+)|(?P<percent>[0-9]+(?:\.[0-9]+)?) ?%")


@dataclass(frozen=True)
class Limit:
    """A number of invoices, or a share of them."""

    count: int = 0
    share: Fraction = Fraction(0)

    @classmethod
    def parse(cls, text: str, option: str) -> Self:
        """From `3` or `2.5%`."""
        if not (match := _LIMIT.fullmatch(text.strip())):
            raise TokengridError(f"{option} takes a number of invoices or a share, as in 3 or 2.5%")
        return cls(int(match["count"] or 0), Fraction(match["percent"] or 0) / 100)


def gated(comparison: Comparison, limits: Mapping[Kind, Limit]) -> Comparison:
    """The comparison with the limits that it exceeds. No invoice may newly fail."""
    if not comparison.invoices:
        raise TokengridError("no invoice could be read, so nothing was compared")
    allowed: dict[Kind, Limit] = {"failed": Limit(), **limits}
    exceeded = [
        kind
        for kind, count in comparison.counts.items()
        if (limit := allowed.get(kind)) and count > limit.count + limit.share * comparison.invoices
    ]
    return replace(comparison, exceeded=exceeded)
