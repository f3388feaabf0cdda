"""What must hold between an invoice's numbers. Both the choice of values and the checks use it.

A gap is the printed amount less the one that follows from the others. It is 0 where rounding
explains the difference, and None where the numbers that it needs are absent.
"""

import math
from collections.abc import Mapping
from typing import Final, final

from tokengrid.decoding import weights
from tokengrid.result import Adjustment
from tokengrid.schema import Role

EXTRAS: Final = (Role.DISCOUNT, Role.FREIGHT, Role.INSURANCE)

# Bound once, since looking up an enum's member costs as much as the rest of a row's sum.
_QUANTITY: Final = Role.ITEM_QUANTITY
_PRICE: Final = Role.ITEM_UNIT_PRICE
_AMOUNT: Final = Role.ITEM_AMOUNT
# Nobody rounds a total to a whole one of these.
_VALUABLE_UNITS: Final = frozenset(("EUR", "USD", "GBP", "CHF", "CAD", "AUD", "NZD", "SGD"))


@final
class Figures:
    """The numbers of one row, from a mapping by role."""

    def __init__(self, numbers: Mapping[str, float], adjustment: Adjustment | None = None) -> None:
        self.quantity: Final = numbers.get(_QUANTITY)
        self.price: Final = numbers.get(_PRICE)
        self.amount: Final = numbers.get(_AMOUNT)
        self.numbers: Final = numbers
        self.adjustment: Final = adjustment
        # Whether quantity times price is the amount, with nothing to round or to explain.
        self.is_exact: Final[bool] = (
            self.quantity is not None
            and self.price is not None
            and self.amount is not None
            and abs(self.quantity * self.price - self.amount) < weights.NO_DIFFERENCE
        )

    def gap(self) -> float | None:
        """The amount against quantity times price, with the row's own discount or tax."""
        if self.is_exact:
            return 0.0
        if self.quantity is None or self.price is None or self.amount is None:
            return None
        product = self.quantity * self.price
        if self.adjustment is not None:
            product = product * self.adjustment.factor + self.adjustment.addend
        if self.amount < 0:  # a credit's sign often stands at its amount alone
            product = -abs(product)
        discount = math.copysign(self.numbers.get(Role.ITEM_DISCOUNT, 0.0), product)
        kept = 1 - abs(self.numbers.get(Role.ITEM_DISCOUNT_RATE, 0.0)) / 100
        taxed = 1 + abs(self.numbers.get(Role.ITEM_TAX_RATE, 0.0)) / 100
        nets = (product * kept, product - discount, product - discount * abs(self.quantity))
        # A price is printed to the cent, and a quantity such as a third of an hour is cut short.
        rounded = abs(self.quantity) + (abs(self.price) if self.quantity % 1 else 0.0)
        tolerance = weights.HALF_CENT + min(
            weights.HALF_CENT * rounded, weights.PRICE_ROUNDING_SHARE * abs(self.amount)
        )
        for net in {*nets, product}:
            for expected in (net, net * taxed, net / taxed):
                if abs(self.amount - expected) <= tolerance:
                    return 0.0
        return self.amount - (nets[1] if discount else nets[0])


@final
class TableSum:
    """The rows' amounts together."""

    def __init__(self, rows: list[Figures]) -> None:
        self.rows: Final = rows
        self.amounts: Final = [row.amount for row in rows if row.amount is not None]
        self.total: Final = math.fsum(self.amounts)

    def gives(self, target: float, between: float) -> bool:
        """Whether the rows and what stands `between` make `target`, but for their rounding."""
        difference = abs(self.total + between - target)
        if difference <= weights.CENT:
            return True
        if difference > weights.CENT + weights.HALF_CENT * len(self.rows):
            return False
        rounded = sum(not row.is_exact for row in self.rows)
        spread = min(weights.HALF_CENT * rounded, weights.ROUNDING_SPREAD * math.sqrt(rounded))
        if difference > weights.CENT + spread:
            return False
        # However many rows there are, their rounding never hides a whole one.
        return all(difference < abs(amount) / 2 for amount in self.amounts if amount)

    def lists(self, extra: float) -> bool:
        """Whether a discount or charge of the totals only repeats what the rows hold."""
        credits = sum(amount for amount in self.amounts if amount < 0)
        rebates = sum(
            (row.quantity or 0) * (row.price or 0) - (row.amount or 0) for row in self.rows
        )
        return any(same(abs(extra), abs(listed)) for listed in (*self.amounts, credits, rebates))


@final
class Sums:
    """The amounts of the header, from a mapping by role."""

    def __init__(self, numbers: Mapping[str, float], currency: str | None) -> None:
        self.subtotal: Final = numbers.get(Role.SUBTOTAL)
        self.tax: Final = numbers.get(Role.TAX)
        self.total: Final = numbers.get(Role.TOTAL)
        self.withheld: Final = abs(numbers.get(Role.WITHHOLDING_TAX, 0.0))
        self.rounds_whole: Final = currency not in _VALUABLE_UNITS
        self.extras: Final[dict[str, float]] = {r: numbers[r] for r in EXTRAS if numbers.get(r)}
        if Role.DISCOUNT in self.extras:  # printed with either sign, it makes the sum smaller
            is_credit = (self.subtotal or self.total or 0.0) < 0
            self.extras[Role.DISCOUNT] = abs(self.extras[Role.DISCOUNT]) * (1 if is_credit else -1)
        self.betweens: Final = _subset_sums(list(self.extras.values()))
        self._rows_targets: Final[list[float]] = [] if self.subtotal is None else [self.subtotal]
        if self.total is not None:
            self._rows_targets.extend((self.total, self.total - (self.tax or 0.0)))

    def follows(self, net: float, tax: float, total: float, between: float) -> bool:
        """Whether `total` follows, perhaps less the withheld tax or rounded for cash."""
        exact = net + tax + between
        return self._rounds_to(exact, total, bool(tax)) or (
            self.withheld > 0
            and self._rounds_to(exact - math.copysign(self.withheld, exact), total, True)
        )

    def gap(self) -> float | None:
        """The total against subtotal, tax and extras. Each extra may be part of the subtotal."""
        if self.total is None:
            return None
        tax = self.tax or 0.0
        if self.subtotal is None:
            # A tax is still a part of its total.
            return self.total - tax if tax * (self.total - tax) < 0 else None
        if any(self.follows(self.subtotal, tax, self.total, extra) for extra in self.betweens):
            return 0.0
        return min([self.total - self.subtotal - tax - extra for extra in self.betweens], key=abs)

    def rows_gap(self, table: TableSum) -> float | None:
        """The subtotal against the rows, or the total where they are printed gross."""
        targets = self._rows_targets
        if not table.amounts or not targets:
            return None
        for extra in self.betweens:
            if self._rows_give(table, extra):
                return 0.0
        target = targets[0] if self.subtotal is not None else targets[-1]
        return min([target - table.total - extra for extra in self.betweens], key=abs)

    def idle_extras(self, table: TableSum) -> list[str]:
        """The roles of the discounts and charges that no sum needs and no row repeats."""
        return [role for role in self.extras if not self._has_place(role, table)]

    def _has_place(self, role: str, table: TableSum) -> bool:
        extra = self.extras[role]
        others = _subset_sums([value for other, value in self.extras.items() if other != role])
        for between in [extra + other for other in others]:
            if self._rows_give(table, between) or (
                self.subtotal is not None
                and self.total is not None
                and self.follows(self.subtotal, self.tax or 0.0, self.total, between)
            ):
                return True
        if self.rows_gap(table) == 0:
            return table.lists(extra)
        # Without rows to go by, it may be a part of the first sum.
        first = self.total if self.subtotal is None else self.subtotal
        return role == Role.DISCOUNT or first is None or abs(extra) <= abs(first)

    def _rows_give(self, table: TableSum, between: float) -> bool:
        if not table.amounts:
            return False
        for target in self._rows_targets:
            if table.gives(target, between):
                return True
        if self.total is None:
            return False
        if self.subtotal is None:
            return self.follows(table.total, self.tax or 0.0, self.total, between)
        # A credit note may list what it credits without signs.
        return self.subtotal < 0 and self.total < 0 and table.gives(-self.subtotal, -between)

    def _rounds_to(self, exact: float, total: float, is_taxed: bool) -> bool:
        difference = abs(total - exact)
        if difference <= weights.CENT:
            return True
        if difference <= weights.CASH_STEP / 2:
            return abs(math.remainder(total, weights.CASH_STEP)) < weights.NO_DIFFERENCE
        is_whole = self.rounds_whole and is_taxed and total % 1 == 0
        return is_whole and difference <= min(0.5, weights.WHOLE_ROUNDING_SHARE * abs(exact))


def same(first: float, second: float) -> bool:
    """Equal to the cent."""
    return abs(first - second) <= weights.HALF_CENT


def tax_gap(rate: float, base: float, amount: float, rows: int) -> float:
    """A tax against its base and rate. It may be rounded in each of `rows`, or to a whole unit."""
    gap = abs(amount) - abs(base * rate) / 100
    tolerance = weights.CENT + weights.ROUNDING_SPREAD * math.sqrt(rows)
    if amount % 1 == 0:
        tolerance = max(tolerance, min(1.0, weights.WHOLE_ROUNDING_SHARE * abs(amount)))
    return 0.0 if abs(gap) <= tolerance else gap


def _subset_sums(numbers: list[float]) -> list[float]:
    sums = [0.0]
    for number in numbers:
        sums += [other + number for other in sums]
    return sums
