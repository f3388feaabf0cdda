"""An Excel workbook."""

import io
import shutil
from collections.abc import Iterable
from contextlib import ExitStack
from datetime import date
from decimal import Decimal
from functools import cache
from pathlib import Path
from tempfile import mkdtemp
from typing import IO, Self

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from tokengrid.result import Outcome
from tokengrid.schema import Schema
from tokengrid.writers.sheets import SHEETS, Cell, write_sheets

# Excel's limits. It rounds longer numbers, and counts earlier days wrongly or not at all.
MAX_ROWS = 1_048_576
_MAX_DIGITS = 15
_FIRST_DATE = date(1900, 3, 1)

_WIDE_COLUMNS = ("source", "part", "name", "address", "iban", "description", "reasons", "message")


def write_xlsx(
    streams: list[IO[bytes]],
    outcomes: Iterable[Outcome],
    schema: Schema | None,
    scratch: Path | None,
) -> None:
    """XlsxWriter keeps rows in named files. They go in `scratch`, which the next run clears."""
    with ExitStack() as stack:
        if scratch:
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir(0o700)
        folder = scratch or mkdtemp()
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        packed = stack.enter_context(_Packed(streams[0]))
        book = Workbook(packed, {"constant_memory": True, "use_zip64": True, "tmpdir": folder})
        write_sheets([_Sheet(book, name).add for name in SHEETS], outcomes, schema)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None


class _Packed:
    """After an error, XlsxWriter's ZIP file would try to finish itself and print a traceback."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stream = io.BytesIO()

    def __getattr__(self, name: str) -> object:
        return getattr(self._stream, name)


class _Sheet:
    """Rows under a header. They go on in a further worksheet when one is full."""

    def __init__(self, book: Workbook, name: str) -> None:
        self._book = book
        self._name = name
        self._style = cache(lambda pattern: book.add_format({"num_format": pattern}))
        self._header: list[str] = []
        self._worksheets = 0
        self._row = 0

    def add(self, cells: list[Cell]) -> None:
        if not self._header:
            self._header = list(map(str, cells))
            self._start_worksheet()
            return
        if self._row == MAX_ROWS - 1:
            self._start_worksheet()
        self._row += 1
        for column, cell in enumerate(cells):
            if cell not in (None, ""):
                self._write(column, cell)

    def _start_worksheet(self) -> None:
        self._worksheets += 1
        suffix = f" {self._worksheets}" if self._worksheets > 1 else ""
        self._sheet = self._book.add_worksheet(self._name + suffix)
        self._row = 0
        bold = self._book.add_format({"bold": True, "bottom": 1})
        for column, name in enumerate(self._header):
            self._sheet.set_column(column, column, 34 if name.endswith(_WIDE_COLUMNS) else 17)
            self._sheet.write_string(0, column, name, bold)
        self._sheet.freeze_panes(1, 1)

    def _write(self, column: int, cell: Cell) -> None:
        at = (self._row, column)
        if isinstance(cell, Decimal) and len(cell.as_tuple().digits) <= _MAX_DIGITS:
            decimals = len(f"{cell:f}".partition(".")[2])
            pattern = f"#,##0.{'0' * decimals}".rstrip(".")
            self._sheet.write_number(*at, float(cell), self._style(pattern))
        elif isinstance(cell, date) and cell >= _FIRST_DATE:
            self._sheet.write_datetime(*at, cell, self._style("yyyy-mm-dd"))
        else:
            self._sheet.write_string(*at, str(cell), self._style("@"))
