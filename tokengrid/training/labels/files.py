"""A label file: JSON with the values of one invoice, or a list of them for a file of several."""

import codecs
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path

import msgspec
from msgspec import Struct

from tokengrid.document import Hints
from tokengrid.schema import DEFAULT_SCHEMA, Kind, Schema
from tokengrid.training.labels.label import (
    FORMAT_VERSION,
    Label,
    LabelError,
    Region,
    Values,
    suggestion,
)
from tokengrid.training.labels.spelling import Spelling, UnreadableValueError

_Value = str | int | float
_Given = dict[str, list[_Value] | _Value | None]


class _File(Struct):
    format_version: int = FORMAT_VERSION
    fields: _Given = {}
    line_items: list[_Given] | None = None
    words: list[Region] = []
    vendor_key: str | None = None
    part: str | None = None
    page_range: tuple[int, int] | None = None


class LabelFiles:
    """Reads label files for one schema, and notes in `problems` what it has to leave out."""

    def __init__(self, schema: Schema, hints: Hints, problems: list[str]) -> None:
        self._schema, self._problems = schema, problems
        self._spelling = Spelling.of([], Hints(hints.date_order, hints.decimal_mark or "."))
        self._unknown: set[str] = set()

    def read(self, path: Path) -> list[Label]:
        """None of them if the file is no label."""
        try:
            content = path.read_bytes().removeprefix(codecs.BOM_UTF8)
            given = msgspec.json.decode(content, type=_File | list[_File])
        except OSError as error:
            self._problems.append(f"cannot read {path}: {error.strerror}")
            return []
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            self._problems.append(f"{path} is no label in UTF-8 JSON: {error}")
            return []
        invoices = given if isinstance(given, list) else [given]
        return [label for invoice in invoices if (label := self._label(path, invoice))]

    def _label(self, path: Path, given: _File) -> Label | None:
        if given.format_version != FORMAT_VERSION:
            raise LabelError(
                f"{path} has format version {given.format_version}, and this release reads "
                f"{FORMAT_VERSION}; upgrade Tokengrid"
            )
        if not given.fields and not given.words and given.line_items is None:
            self._problems.append(f'{path} has no "fields", "line_items" or "words"')
            return None
        label = Label(str(path), self._values(path, given.fields, False), vendor=given.vendor_key)
        label.part, label.page_range = given.part, given.page_range
        if given.line_items is not None and self._schema.line_items:
            label.line_items = [self._values(path, row, True) for row in given.line_items]
        label.regions = [r for r in given.words if self._kind(path, r.field, r.row is not None)]
        return label

    def _values(self, path: Path, given: _Given, in_row: bool) -> Values:
        values = {}
        for name, accepted in given.items():
            if not (kind := self._kind(path, name, in_row)) or accepted is None:
                continue
            listed = accepted if isinstance(accepted, list) else [accepted]
            cells = [one.strip() if isinstance(one, str) else Decimal(str(one)) for one in listed]
            try:
                if "" not in cells:
                    values[name] = [self._spelling.value(kind, c, f"{path}: {name}") for c in cells]
            except UnreadableValueError as error:
                self._problems.append(str(error))
        return values

    def _kind(self, path: Path, name: str, in_row: bool) -> Kind | None:
        def table(schema: Schema) -> Mapping[str, Kind]:
            return schema.line_items if in_row else schema.fields

        kinds = table(self._schema)
        # Leaving out a default field is the schema's choice, and no slip of the label's.
        if name not in kinds and name not in table(DEFAULT_SCHEMA) and name not in self._unknown:
            self._unknown.add(name)
            what = "line-item column" if in_row else "field"
            self._problems.append(
                f"{path}: unknown {what} {name!r}, which the schema lacks{suggestion(name, kinds)}"
            )
        return kinds.get(name)
