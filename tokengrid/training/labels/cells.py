"""The cells of a CSV file or an Excel workbook."""

import csv
import io
import warnings
import zipfile
from collections.abc import Callable
from contextlib import closing
from datetime import date, datetime
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

from tokengrid.training.labels.label import LabelError
from tokengrid.training.labels.spelling import FORMULA_ERROR, Cell

Rows = list[list[Cell]]  # a blank cell is ""

MAX_BYTES = 256 * 2**20  # of a workbook, unpacked
HEADER_WITHIN = 50

_DELIMITERS = ",;\t|"


def read_sheets(path: Path, is_heading: Callable[[Cell], bool]) -> dict[str, Rows]:
    """Each sheet by a name for messages. A CSV file's delimiter is the one that gives headings."""
    try:
        _check_size(path, path.stat().st_size)
        if zipfile.is_zipfile(path):
            return _read_workbook(path)
        if path.suffix.lower() in (".xlsx", ".xls"):
            raise LabelError(f"{path} is damaged, has a password or is old XLS; save it as XLSX")
        return {str(path): _split(path.read_text("utf-8-sig"), is_heading)}
    except OSError as error:
        raise LabelError(f"cannot read {path}: {error.strerror or error}") from None
    except UnicodeDecodeError:
        raise LabelError(f'{path} is not UTF-8 text; save it as "CSV UTF-8" or as XLSX') from None
    except csv.Error as error:
        raise LabelError(f"{path} is not well-formed CSV: {error}") from None


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise LabelError(f"{path} holds {size:,} bytes; the limit is {MAX_BYTES:,}")


def _split(text: str, is_heading: Callable[[Cell], bool]) -> Rows:
    def headings(delimiter: str) -> int:
        rows = islice(csv.reader(io.StringIO(text), delimiter=delimiter), HEADER_WITHIN)
        return max((sum(map(is_heading, row)) + (len(row) > 1) for row in rows), default=0)

    delimiter = max(_DELIMITERS, key=headings)
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    return [[cell.strip() for cell in row] for row in rows]


def _read_workbook(path: Path) -> dict[str, Rows]:
    from openpyxl import load_workbook

    sheets = {}
    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(path, sum(member.file_size for member in archive.infolist()))
        with (
            warnings.catch_warnings(action="ignore"),  # about styles, which are not needed
            path.open("rb") as file,
            closing(load_workbook(file, read_only=True, data_only=True)) as book,
        ):
            for sheet in book.worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # some programs state too few rows
                    rows = [list(map(_cell, row)) for row in sheet.iter_rows()]
                    sheets[f"{path}, sheet {sheet.title}"] = rows
    except LabelError:
        raise
    except Exception as error:  # openpyxl has no errors of its own for a damaged workbook
        raise LabelError(f"{path} is no XLSX workbook ({type(error).__name__})") from None
    return sheets


def _cell(cell: Any) -> Cell:  # noqa: ANN401 - openpyxl is not typed
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "e" and not FORMULA_ERROR.fullmatch(str(value)):
        return "#VALUE!"
    if isinstance(value, date):
        return value.date() if isinstance(value, datetime) else value
    if isinstance(value, int | float) and not isinstance(value, bool):
        shown = value * 100 if cell.number_format.endswith("%") else value
        return Decimal(f"{shown:.15g}")  # Excel's own precision
    return str(value).strip()
