"""Results that people have confirmed in `tokengrid review`, as labels."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from tokengrid.readers import File
from tokengrid.result import Field, Result
from tokengrid.review.changes import SetField, SetRows, Step, reviewed
from tokengrid.review.reviewed import read_with_steps
from tokengrid.schema import DEFAULT_SCHEMA, Kind, Schema
from tokengrid.training.labels.label import Label, LabelError, Labels, Region, Values
from tokengrid.writers.display import title


def read_results(path: Path, schema: Schema) -> Labels:
    """Confirmed invoices are labelled, and those that nobody has touched are unlabelled."""
    labels, unconfirmed = Labels(), 0
    for outcome, steps in read_with_steps(path, labels.notes.append):
        result = reviewed(outcome, steps)
        # An e-invoice that is only XML has no page to learn from.
        if not isinstance(result, Result) or not result.source or not (result.pages or steps):
            continue
        file = File(_locate(result.source, path), result.source, result.part, result.sha256)
        label = Label(title(result), part=result.part, page_range=result.page_range)
        if result.confirmed:
            _fill(label, result, steps, schema)
            labels.labelled.append((file, label))
        elif steps:
            unconfirmed += 1
        else:
            labels.unlabelled.append((file, label))
    if unconfirmed:
        labels.notes.append(
            f"Leaving out {unconfirmed:,} invoices that are changed but not confirmed."
        )
    if not labels.labelled:
        raise LabelError(
            f"{path} has no confirmed invoice; confirm some with: tokengrid review {path}"
        )
    return labels


def _locate(source: str, results: Path) -> Path:
    """Results name their files from where they were made, which is mostly here or beside them."""
    return (Path(source) if Path(source).exists() else results.parent / source).absolute()


def _fill(label: Label, result: Result, steps: Sequence[Step], schema: Schema) -> None:
    """A value that neither the model nor the person gave is unknown: few people add every field."""
    changes = [step.change for step in steps]
    theirs = result.schema or DEFAULT_SCHEMA
    kinds = _shared(schema.fields, theirs.fields)
    edited = {change.name for change in changes if isinstance(change, SetField)}
    label.fields = _values(result.fields, kinds, absent=edited)
    label.picks = _picks(result.fields, kinds, None)

    kinds = _shared(schema.line_items, theirs.line_items)
    edits = [one for one in changes if isinstance(one, SetRows) and one.table == "line_items"]
    rows = [*result.line_items, *(row for edit in edits for row in edit.seen or ())]
    if kinds and rows:
        columns = {name for row in rows for name in row}
        label.line_items = [_values(row, kinds, absent=columns) for row in result.line_items]
        for number, row in enumerate(result.line_items):
            label.picks += _picks(row, kinds, number)


def _shared(ours: Mapping[str, Kind], theirs: Mapping[str, Kind]) -> list[str]:
    return [name for name, kind in ours.items() if theirs.get(name) == kind]


def _values(fields: Mapping[str, Field], names: Iterable[str], absent: Collection[str]) -> Values:
    """Of the `names` that `fields` lacks, those in `absent` are known not to be printed."""
    values: Values = {}
    for name in names:
        field = fields.get(name)
        if field is None and name in absent:
            values[name] = []
        elif field and field.value is not None and field.origin != "derived":
            values[name] = [field.value]
    return values


def _picks(fields: Mapping[str, Field], names: Collection[str], row: int | None) -> list[Region]:
    return [
        Region(name, field.box, field.page, row)
        for name, field in fields.items()
        if name in names and field.origin == "corrected" and field.value is not None
        if field.box and field.page
    ]
