"""A spreadsheet of booked values, with a row for each document or for each line item."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from tokengrid.document import Hints
from tokengrid.schema import DEFAULT_SCHEMA, item_tag
from tokengrid.training.evaluation.scoring import same_value
from tokengrid.training.labels.cells import HEADER_WITHIN, Rows, read_sheets
from tokengrid.training.labels.label import Label, LabelError, Values, suggestion
from tokengrid.training.labels.schema_file import SchemaFile
from tokengrid.training.labels.spelling import Cell, Spelling, UnreadableValueError
from tokengrid.training.labels.totals import is_totals

_ABSENT = ("-", "–", "—")
_VENDOR = "vendor_key"
_DOCUMENT_HEADINGS = ("document", "file", "filename", "source")
_PART, _FIRST_PAGE, _LAST_PAGE = "part", "first_page", "last_page"
_TAXES_SHEET_MARK = "signed_amount"  # of an export, whose taxes are no line items
_NO_FRACTION = re.compile(r"[.,]0+$")
_SEPARATORS = re.compile(r"[\W_]+")


@dataclass(frozen=True)
class _Row:
    where: str
    document: str
    vendor: str
    cells: dict[str, Cell]  # by tag, without the blank ones
    part: str | None
    page_range: tuple[int, int] | None


class Spreadsheet:
    """Reads a CSV or XLSX file for one schema.

    What it has to leave out goes to `problems`, and what any export has besides to `notes`.
    """

    def __init__(
        self,
        schema: SchemaFile,
        is_document: Callable[[str], bool],
        problems: list[str],
        notes: list[str],
    ) -> None:
        self._is_document, self._problems, self._notes = is_document, problems, notes
        self._fields, self._kinds = schema.schema.fields, schema.schema.kinds
        self._tags = (
            {_plain(name): item_tag(name) for name in schema.schema.line_items}
            | {_plain(tag): tag for tag in reversed(self._kinds)}
            | {_plain(heading): tag for tag, heading in schema.columns.items()}
        )

    def read(self, path: Path, hints: Hints) -> list[tuple[str, Label]]:
        """The labels, each with the name that the spreadsheet gives its file."""
        sheets = read_sheets(path, lambda cell: _plain(cell) in self._tags)
        rows = [row for name, cells in sheets.items() for row in self._rows(name, cells)]
        if not rows:
            raise LabelError(
                f"{path} has no header row with values below it. Head one column 'document' and "
                f"the others with the schema's names: {', '.join(self._kinds)}"
            )
        cells = ((self._kinds[tag], cell) for row in rows for tag, cell in row.cells.items())
        spelling = Spelling.of(cells, hints)
        labels: dict[tuple[str, object, object], Label] = {}
        for row in rows:
            blank = Label(row.where, part=row.part, page_range=row.page_range)
            label = labels.setdefault((row.document, row.part, row.page_range), blank)
            label.vendor = label.vendor or row.vendor or None
            self._add(label, row, spelling)
        return [(document, label) for (document, _, _), label in labels.items()]

    def _rows(self, sheet: str, rows: Rows) -> list[_Row]:
        counts = [sum(_plain(cell) in self._tags for cell in row) for row in rows[:HEADER_WITHIN]]
        if not any(counts):
            return []
        start = counts.index(max(counts))
        header, body = rows[start], rows[start + 1 :]
        headings = list(map(_plain, header))
        if _plain(_TAXES_SHEET_MARK) in headings:
            return []
        key = self._document_column(sheet, headings, body)
        extras = {
            name: headings.index(_plain(name))
            for name in (_VENDOR, _PART, _FIRST_PAGE, _LAST_PAGE)
            if _plain(name) in headings and _plain(name) not in self._tags
        }
        columns = self._columns(sheet, header, {key, *extras.values()})

        last = max((at for at, row in enumerate(body, start + 2) if any(map(str, row))), default=0)

        found: list[_Row] = []
        for number, listed in enumerate(body, start + 2):
            row, where = dict(enumerate(listed)), f"{sheet}, row {number}"
            cells = {tag: row[at] for tag, at in columns.items() if row.get(at, "") != ""}
            if not cells or listed == header:
                continue
            if any(cell != "" for cell in listed[len(header) :]) and len(listed) > len(header):
                self._problems.append(f"{where} has more cells than the header")
                continue
            document = str(row.get(key, ""))
            extra = {name: str(row.get(at, "")) for name, at in extras.items()}
            above = found[-1].cells if found and number == last and not document else None
            if not self._is_document(document) and is_totals(listed, cells, self._kinds, above):
                self._notes.append(f"{where} is left out as a row of totals")
            elif document:
                try:
                    part, pages = _place_in_file(document, extra)
                except ValueError:
                    self._problems.append(f"{where}: first_page or last_page is no whole number")
                    continue
                vendor = extra.get(_VENDOR, "")
                found.append(_Row(where, document, vendor, cells, part, pages))
            elif found and self._fields.keys().isdisjoint(cells):
                # Under a merged cell, a further line item has nothing but its own cells.
                found.append(replace(found[-1], where=where, cells=cells))
            else:
                self._problems.append(f"{where} names no document")
        return found

    def _document_column(self, sheet: str, headings: list[str], body: Rows) -> int:
        """The column that is headed like it, or else the one that names the most files."""

        def merit(at: int) -> tuple[bool, int, bool]:
            tag, is_headed = self._tags.get(headings[at]), headings[at] in _DOCUMENT_HEADINGS
            # Files are often named by their invoice number, but by a quantity only by chance.
            if tag and self._fields.get(tag) != "identifier":
                return False, 0, False
            files = sum(map(self._is_document, {str(row[at]) for row in body if at < len(row)}))
            return is_headed and files > 0, files, is_headed

        best = max(range(len(headings)), key=merit)
        if not any(merit(best)):
            raise LabelError(f"{sheet} has no column with the file names of the documents")
        return best

    def _columns(self, sheet: str, header: list[Cell], taken: set[int | None]) -> dict[str, int]:
        columns: dict[str, int] = {}
        left_out = {*map(_plain, (*DEFAULT_SCHEMA.fields, *DEFAULT_SCHEMA.line_items)), ""}
        for at, heading in enumerate(header):
            if tag := self._tags.get(_plain(heading)):
                if columns.setdefault(tag, at) != at:
                    raise LabelError(f"{sheet} has two columns for {tag}")
            elif at not in taken and _plain(heading) not in left_out:
                self._notes.append(
                    f"{sheet}: passing over the column {str(heading)!r}, which the schema lacks"
                    + suggestion(str(heading).lower(), self._kinds)
                )
        return columns

    def _add(self, label: Label, row: _Row, spelling: Spelling) -> None:
        item: Values = {}
        for tag, cell in row.cells.items():
            kind, where = self._kinds[tag], f"{row.where}: {tag}"
            try:
                accepted = [] if cell in _ABSENT else [spelling.value(kind, cell, where)]
            except UnreadableValueError as error:
                self._problems.append(str(error))
                continue
            if tag not in self._fields:
                item[tag.removeprefix(item_tag(""))] = accepted
                continue
            earlier = label.fields.setdefault(tag, accepted)
            if earlier != accepted and not (
                earlier and accepted and same_value(kind, earlier[0], accepted[0])
            ):
                raise LabelError(
                    f"{where} differs from an earlier row of the same document. If the file holds "
                    f"several invoices, add the columns {_FIRST_PAGE} and {_LAST_PAGE}"
                )
        if item:
            label.line_items = label.line_items or []
            label.line_items += [item] if any(item.values()) else []


def _place_in_file(
    document: str, extra: dict[str, str]
) -> tuple[str | None, tuple[int, int] | None]:
    """Raises `ValueError`."""
    # In a ledger, a column "Part" may as well hold the numbers of spare parts.
    has_parts = _FIRST_PAGE in extra or document.lower().endswith((".zip", ".eml"))
    first, last = (_NO_FRACTION.sub("", extra.get(name, "")) for name in (_FIRST_PAGE, _LAST_PAGE))
    pages = (int(first), int(last or first)) if first else None
    return (extra.get(_PART) or None) if has_parts else None, pages


def _plain(heading: Cell) -> str:
    return _SEPARATORS.sub("", str(heading)).casefold()
