"""A CSV file for each sheet."""

import codecs
import csv
from collections.abc import Iterable
from decimal import Decimal
from typing import IO

from tokengrid.result import Outcome
from tokengrid.schema import Schema
from tokengrid.writers.sheets import PLAIN_DECIMAL, AddRow, Cell, write_sheets


def write_csv(streams: list[IO[bytes]], outcomes: Iterable[Outcome], schema: Schema | None) -> None:
    """Write documents, line items and taxes to the three streams."""
    write_sheets([_sheet(stream) for stream in streams], outcomes, schema)


def _sheet(stream: IO[bytes]) -> AddRow:
    # Without a byte order mark, Excel reads the file in the machine's legacy encoding.
    text = codecs.getwriter("utf-8-sig")(stream)
    # Quotes keep text in one cell for a spreadsheet that also splits at semicolons or tabs.
    rows = csv.writer(text, quoting=csv.QUOTE_ALL)
    return lambda cells: rows.writerow(map(_spell, cells))


def _spell(cell: Cell) -> str:
    if isinstance(cell, Decimal):
        return f"{cell:f}"
    text = "" if cell is None else str(cell)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if is_formula and not PLAIN_DECIMAL.fullmatch(text) else text
