"""Checks that a result's values agree with each other. They need no words and no model."""

from collections.abc import Mapping
from typing import Final, final

from msgspec import Struct

from tokengrid.decoding import weights
from tokengrid.decoding.arithmetic import EXTRAS, Figures, Sums, TableSum, tax_gap
from tokengrid.decoding.legend import Legend, Tag
from tokengrid.result import Field, Result
from tokengrid.schema import Role

ITEMS_SUM: Final = "items_sum"
TOTALS: Final = "totals"
QUANTITY_TIMES_PRICE: Final = "quantity_times_price"
TAXES: Final = "taxes"
DATES: Final = "dates"
SINGLE_INVOICE: Final = "single_invoice"  # needs the pages, so only the decoder can run it


class Finding(Struct, frozen=True):
    """One way in which a check failed.

    `fields` names header fields. `rows` count from 0, in `line_items`, or in `taxes` for the
    check of that name. `difference` is the printed amount less the one that the others give.
    """

    check: str
    fields: tuple[str, ...] = ()
    rows: tuple[int, ...] = ()
    difference: str | None = None


Verdict = list[Finding] | None  # None where the values that a check needs are absent


@final
class Checker:
    """Runs the checks for one schema."""

    def __init__(self, legend: Legend) -> None:
        self._names: Final = {key: tag.name for key, tag in legend.fields.items()}
        self._sums: Final = [tag for tag in legend.fields.values() if tag.is_number]
        self._figures: Final = [tag for tag in legend.columns.values() if tag.is_number]
        price = legend.columns.get(Role.ITEM_UNIT_PRICE)
        amount = legend.columns.get(Role.ITEM_AMOUNT)
        self._amount: Final = amount.name if amount else ""
        self._price: Final = price.name if price else ""

    def run(self, result: Result) -> dict[str, Verdict]:
        """The verdict of each check, by name."""
        sums = Sums(_numbers(result.fields, self._sums), self._value(result, Role.CURRENCY))
        table = TableSum([self._row(row) for row in result.line_items])
        return {
            ITEMS_SUM: self._items_sum(result, sums, table),
            TOTALS: self._totals(result, sums, table),
            QUANTITY_TIMES_PRICE: self._products(result, table),
            TAXES: self._taxes(result, sums),
            DATES: self._dates(result),
        }

    def _row(self, row: Mapping[str, Field]) -> Figures:
        price = row.get(self._price)
        return Figures(_numbers(row, self._figures), price.adjustment if price else None)

    def _items_sum(self, result: Result, sums: Sums, table: TableSum) -> Verdict:
        gap = sums.rows_gap(table)
        if not gap:
            return None if gap is None else []
        sees_no_tax = Role.SUBTOTAL not in self._names and Role.TAX not in self._names
        if sees_no_tax and table.total and 0 < gap / table.total <= weights.MOST_TAX_SHARE:
            return None
        roles = (Role.TAX, Role.TOTAL) if sums.subtotal is None else (Role.SUBTOTAL,)
        rows = tuple(at for at, row in enumerate(table.rows) if row.amount is not None)
        return [Finding(ITEMS_SUM, self._present(result, *roles), rows, _money(gap))]

    def _totals(self, result: Result, sums: Sums, table: TableSum) -> Verdict:
        gap = sums.gap()
        if gap:
            roles = (Role.SUBTOTAL, *EXTRAS, Role.TAX, Role.WITHHOLDING_TAX, Role.TOTAL)
            return [Finding(TOTALS, self._present(result, *roles), (), _money(gap))]
        idle = [
            Finding(TOTALS, self._present(result, role, Role.TOTAL), (), _money(-sums.extras[role]))
            for role in sums.idle_extras(table)
        ]
        return None if gap is None and not idle else idle

    def _products(self, result: Result, table: TableSum) -> Verdict:
        gaps: dict[int, float] = {}
        for at, row in enumerate(table.rows):
            gap = row.gap()
            # This check finds misreadings. An e-invoice need not keep to it, and was not read.
            if gap is not None and result.line_items[at][self._amount].origin != "embedded":
                gaps[at] = gap
        if not gaps:
            return None
        return [Finding(QUANTITY_TIMES_PRICE, (), (at,), _money(g)) for at, g in gaps.items() if g]

    def _taxes(self, result: Result, sums: Sums) -> Verdict:
        gaps: list[tuple[tuple[str, ...], tuple[int, ...], float]] = []
        amounts: list[float] = []
        for at, tax in enumerate(result.taxes):
            rate, base, amount = [_number(tax.get(part)) for part in ("rate", "base", "amount")]
            if amount is not None:
                amounts.append(amount)
                if rate is not None and base is not None:
                    gaps.append(((), (at,), tax_gap(rate, base, amount, len(result.line_items))))
        if sums.tax is not None and len(amounts) == len(result.taxes) > 0:
            gap = abs(sums.tax) - abs(sum(amounts))
            if abs(gap) > weights.CENT * len(amounts):
                gaps.append((self._present(result, Role.TAX), tuple(range(len(amounts))), gap))
        if not gaps:
            return None
        return [Finding(TAXES, fields, rows, _money(gap)) for fields, rows, gap in gaps if gap]

    def _dates(self, result: Result) -> Verdict:
        issued, due = self._value(result, Role.INVOICE_DATE), self._value(result, Role.DUE_DATE)
        if not issued or not due:
            return None
        if due >= issued:
            return []
        return [Finding(DATES, self._present(result, Role.INVOICE_DATE, Role.DUE_DATE))]

    def _value(self, result: Result, role: Role) -> str | None:
        field = result.fields.get(self._names.get(role, ""))
        return field.value if field else None

    def _present(self, result: Result, *roles: str) -> tuple[str, ...]:
        names = (self._names.get(role, "") for role in roles)
        return tuple(name for name in names if name in result.fields)


def _numbers(fields: Mapping[str, Field], tags: list[Tag]) -> dict[str, float]:
    return {t.key: float(f.value) for t in tags if (f := fields.get(t.name)) and f.value}


def _number(field: Field | None) -> float | None:
    return float(field.value) if field and field.value else None


def _money(amount: float) -> str:
    return f"{amount:.2f}"
