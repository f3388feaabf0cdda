"""Uses the table's sum to drop rows that are no line items, and to bear out the others."""

from itertools import accumulate

from tokengrid.decoding import weights
from tokengrid.decoding.arithmetic import Sums, same
from tokengrid.decoding.table.figures import FIGURES
from tokengrid.decoding.table.line_item import LineItem, sum_of
from tokengrid.schema import Role


def real_rows(items: list[LineItem], sums: Sums) -> list[LineItem]:
    """The rows to keep. One that multiplies out is dropped only as a part of another."""
    if 2 * sum(item.figures.amount is not None for item in items) > len(items):
        items = [item for item in items if _has_value(item)]
    if len(items) < 2:
        return items
    if not sums.rows_gap(sum_of(items)):
        return _without_taxes(items, sums)
    # Tax summaries, payments and annexes follow the table; a section's sum stands within it.
    options = _without_repeats(items)
    for count in range(1, min(len(items), weights.MOST_DROPPED_ROWS + 1)):
        if items[-count].gap == 0:
            break
        options.append(items[:-count])
    doubtful = sorted([item for item in items if item.gap != 0], key=_weakest_score)
    for dropped in doubtful[: weights.MOST_DROPPED_ROWS]:
        options.append([item for item in items if item is not dropped])
    if sums.tax and sums.gap() == 0:  # sums that bear each other out can rule out whole pages
        options.append(_summary(items, sums))
    return next((rest for rest in options if sums.rows_gap(sum_of(rest)) == 0), items)


def _without_repeats(items: list[LineItem]) -> list[list[LineItem]]:
    """The rows without the sums that head sections, those that end them, or a package's parts."""
    amounts = [item.figures.amount or 0.0 for item in items]
    most = weights.MOST_DROPPED_ROWS
    heads: set[int] = set()
    feet: set[int] = set()
    parts: set[int] = set()
    for at, amount in enumerate(amounts):
        below = _terms(amount, amounts[at + 1 : at + 1 + most])
        if items[at].gap == 0:
            parts.update(range(at + 1, at + 1 + below))
        elif below:
            heads.add(at)
        if items[at].gap != 0 and _terms(amount, amounts[max(at - most, 0) : at][::-1]):
            feet.add(at)
    return [
        [item for at, item in enumerate(items) if at not in dropped]
        for dropped in (heads, feet, parts)
        if dropped
    ]


def _summary(items: list[LineItem], sums: Sums) -> list[LineItem]:
    """The first rows, if they make the subtotal or total and the rest is only their detail."""
    targets = [target for target in (sums.subtotal, sums.total) if target]
    amounts = [item.figures.amount or 0.0 for item in items]
    for count, so_far in enumerate(accumulate(amounts), 1):
        if any(same(so_far, target) for target in targets):
            return items if any(item.gap == 0 for item in items[count:]) else items[:count]
    return items


def _terms(whole: float, amounts: list[float]) -> int:
    """How many of the first amounts make `whole`, if it takes two or more. Else 0."""
    for count, so_far in enumerate(accumulate(amounts), 1):
        if count > 1 and whole and same(whole, so_far):
            return count
    return 0


def _without_taxes(items: list[LineItem], sums: Sums) -> list[LineItem]:
    """Where the rows make the total and their first ones the subtotal, the rest is its tax."""
    if sums.subtotal is None or not sums.tax or sum_of(items).gives(sums.subtotal, 0.0):
        return items
    for count in range(1, min(len(items), weights.MOST_DROPPED_ROWS + 1)):
        if items[-count].gap == 0:
            break
        if same(sum_of(items[:-count]).total, sums.subtotal):
            return items[:-count]
    return items


def confirmed_keys(items: list[LineItem], sums: Sums) -> list[tuple[str, ...]]:
    """For each row, the cells that arithmetic bears out to the cent. A loose match is no proof."""
    table = sum_of(items)
    targets = [target for target in (sums.subtotal, sums.total) if target is not None]
    adds_up = any(same(table.total + b, target) for target in targets for b in sums.betweens)
    amount = (Role.ITEM_AMOUNT,) if adds_up else ()
    return [FIGURES if item.figures.is_exact else amount for item in items]


def _has_value(item: LineItem) -> bool:
    figures = item.figures
    return figures.amount is not None or None not in (figures.quantity, figures.price)


def _weakest_score(item: LineItem) -> float:
    return min([cell.score for cell in item.cells.values()])
