"""Markdown tables whose columns also line up in a terminal."""

from collections.abc import Iterable, Sequence

Row = Sequence[object]


def table(header: Row, rows: Iterable[Row]) -> str:
    """The first column is set to the left, and the others to the right."""
    lines = [list(map(str, row)) for row in (header, *rows)]
    first, *widths = (max(3, *map(len, column)) for column in zip(*lines, strict=True))
    lines.insert(1, ["-" * first, *(":".rjust(width, "-") for width in widths)])
    return "\n".join(
        f"| {' | '.join([name.ljust(first), *map(str.rjust, cells, widths)])} |"
        for name, *cells in lines
    )
