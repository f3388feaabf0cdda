"""Tables for a terminal."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from tokengrid.decoding.reasons import explained
from tokengrid.result import Failure, Field, Outcome, Result
from tokengrid.writers.display import (
    TAX_COLUMNS,
    failed_checks,
    item_columns,
    printable,
    subtitle,
    title,
)


@dataclass(frozen=True)
class TableWriter:
    """Prints each document as it comes."""

    console: Console

    def write(self, outcome: Outcome) -> None:
        self.console.print(Group(_text(title(outcome), "bold"), *_body(outcome), Text()))


def open_table() -> TableWriter:
    """Write to standard output."""
    return TableWriter(Console())


def write_table(streams: list[IO[bytes]], outcomes: Iterable[Outcome]) -> None:
    """All the tables at once."""
    for outcome in outcomes:
        text = io.StringIO()
        TableWriter(Console(file=text)).write(outcome)
        streams[0].write(text.getvalue().encode())


def _body(outcome: Outcome) -> Iterator[RenderableType]:
    if isinstance(outcome, Failure):
        yield _text(f"failed: {outcome.error.message} ({outcome.error.code})", "red")
        return
    yield _text(subtitle(outcome), "dim")
    if outcome.fields:
        yield _fields(outcome)
    if outcome.line_items:
        yield _rows(outcome.line_items, item_columns(outcome))
    if outcome.taxes:
        yield _rows(outcome.taxes, TAX_COLUMNS, "tax ")
    if failed := failed_checks(outcome):
        yield _text(f"failed checks: {', '.join(failed)}", "red")
    if outcome.needs_review:
        yield _text(f"needs review: {'; '.join(map(explained, outcome.review_reasons))}", "yellow")


def _fields(result: Result) -> Table:
    table = _table(["field", "value", "confidence"])
    table.columns[-1].justify = "right"
    for name, field in result.fields.items():
        table.add_row(_text(name, "cyan"), _value(field), f"{field.confidence:.2f}")
    return table


def _rows(rows: list[dict[str, Field]], columns: Sequence[str], prefix: str = "") -> Table:
    table = _table([prefix + name for name in columns])
    for item in rows:
        table.add_row(*(_value(item[name]) if name in item else "" for name in columns))
    return table


def _table(columns: list[str]) -> Table:
    table = Table(box=box.ROUNDED, border_style="dim")
    for name in columns:
        # The default cuts a long value short, and half an IBAN is of no use.
        table.add_column(_text(name), overflow="fold")
    return table


def _value(field: Field) -> Text:
    if field.value is None:
        return _text(f"{field.text} (unreadable)", "yellow")
    if field.printed is not None:
        return _text(f"{field.value} (the page shows {field.printed})", "yellow")
    return _text(field.value)


def _text(text: str, style: str = "") -> Text:
    """Rich reads markup in a `str`, but not in a `Text`."""
    return Text(printable(text), style)
