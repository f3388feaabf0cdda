"""The table that says where a syntax keeps each value."""

from collections.abc import Mapping
from dataclasses import dataclass

from tokengrid.schema import Role

# XPaths without namespaces. The first that finds a text wins.
Paths = tuple[str, ...]


@dataclass(frozen=True)
class Group:
    """A repeated element, and the paths from there to its values."""

    path: str
    values: Mapping[str, Paths]


@dataclass(frozen=True)
class Syntax:
    """Paths start at the invoice's root. Those of an address find its element."""

    type_code: Paths
    fields: Mapping[Role, Paths]
    period: tuple[Paths, Paths]  # start and end
    address_lines: tuple[Paths, ...]  # from an address; the texts of one line are joined
    extras: Group  # allowances and charges on the whole invoice: `is_charge`, `amount`, `code`
    extra_sums: Mapping[Role, Paths]  # all that a thin profile says of them
    accounts: Group
    debited_iban: Paths
    taxes: Group
    rows: Group  # also `base_quantity`, the number of units that the price is for
    row_extras: Group  # from a row: `is_charge`, `amount`, `rate`
