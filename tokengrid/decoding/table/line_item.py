"""One row of the table."""

from typing import Final, final

from tokengrid.decoding.arithmetic import Figures, TableSum
from tokengrid.decoding.spans import Chosen, numbers_of
from tokengrid.result import Adjustment


@final
class LineItem:
    """A row's cells by key, its numbers, and how far they are from multiplying out."""

    def __init__(self, cells: Chosen, adjustment: Adjustment | None = None) -> None:
        self.cells: Final = cells
        self.figures: Final = Figures(numbers_of(cells), adjustment)
        self.gap: Final = self.figures.gap()

    def first(self) -> int:
        """The index of its first word."""
        return min([cell.first for cell in self.cells.values()])

    def last(self) -> int:
        """The index of its last word."""
        return max([cell.span.indices[-1] for cell in self.cells.values()])


def sum_of(items: list[LineItem]) -> TableSum:
    """The rows' amounts together."""
    return TableSum([item.figures for item in items])
