"""Writes outcomes to a file or to the terminal, one module a format.

with open_writer(Format.XLSX, Path("invoices.xlsx"), DEFAULT_SCHEMA) as writer:
    for outcome in outcomes:
        writer.write(outcome)
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from enum import StrEnum
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from tokengrid.errors import TokengridError
from tokengrid.result import Outcome
from tokengrid.schema import Schema
from tokengrid.writers.jsonl import Spool, open_jsonl, write_jsonl
from tokengrid.writers.whole import hidden_beside, is_special, replacing, require_writable
from tokengrid.writers.writer import Writer

__all__ = [
    "Format",
    "OutputError",
    "Writer",
    "naming",
    "open_spool",
    "open_writer",
    "output_paths",
    "write_all",
]

# Takes a stream for each of `output_paths`, and outcomes that it may go through several times.
_Renderer = Callable[[list[IO[bytes]], Iterable[Outcome]], None]


class Format(StrEnum):
    """`jsonl` and `table` can go to standard output; the others need a path."""

    JSONL = "jsonl"
    TABLE = "table"
    CSV = "csv"
    XLSX = "xlsx"
    HTML = "html"


class OutputError(TokengridError):
    """The output has nowhere to go."""


def output_paths(format: Format, out: Path | None) -> list[Path]:
    """Every file that `open_writer` would write. Raises `OutputError` if `out` is needed."""
    if out is None:
        if format not in (Format.JSONL, Format.TABLE):
            raise OutputError(f"the format {format} is written to a file: give --out PATH")
        return []
    if format == Format.CSV:
        others = ("line_items", "taxes")
        return [out, *(out.parent / f"{out.stem}.{sheet}{out.suffix}" for sheet in others)]
    return [out]


@contextmanager
def open_writer(format: Format, out: Path | None, schema: Schema | None = None) -> Iterator[Writer]:
    """Write to `out`, or to standard output. JSON Lines are appended; other files are replaced.

    However the block is left, the output then holds every outcome written so far. If it cannot
    be written whole, the earlier file stays. Without a `schema`, the outcomes give the columns.
    """
    output_paths(format, out)
    with ExitStack() as stack:
        if format == Format.JSONL:
            with naming(out):
                writer: Writer = stack.enter_context(open_jsonl(out))
        elif out is None:
            from tokengrid.writers.table import open_table

            writer = open_table()
        else:
            writer = stack.enter_context(open_spool(format, out))
            stack.callback(_write_whole, format, out, writer, schema, pictures=True)
        yield writer


def write_all(
    format: Format,
    out: Path | None,
    outcomes: Iterable[Outcome],
    schema: Schema | None = None,
    *,
    pictures: bool = True,
) -> None:
    """Replace `out` with all the outcomes, or leave it as it is if anything is raised.

    Without `pictures`, a report is written at once, with no page drawn.
    """
    with open_spool(format, out) if out else open_writer(format, None) as writer:
        for outcome in outcomes:
            writer.write(outcome)
        if out and isinstance(writer, Spool):
            _write_whole(format, out, writer, schema, pictures)


@contextmanager
def open_spool(format: Format, out: Path) -> Iterator[Spool]:
    """Where outcomes wait for `out`. Opening it shows a missing folder or package early."""
    _renderer(format, out, None, pictures=False)
    with ExitStack() as stack:
        with naming(out):
            require_writable(out)
            # It has no name, so nothing of it is left after a kill.
            folder = None if is_special(out) else out.resolve().parent
            stream = stack.enter_context(TemporaryFile(dir=folder, buffering=0))
        yield Spool(stream)


@contextmanager
def naming(out: Path | None) -> Iterator[None]:
    """Turn the system's errors into one that names the output, whichever side file met them."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(f"cannot write {out or 'the output'}: {error.strerror}") from None


def _write_whole(
    format: Format, out: Path, outcomes: Spool, schema: Schema | None, pictures: bool
) -> None:
    with naming(out), replacing(output_paths(format, out)) as streams:
        _renderer(format, out, schema, pictures)(streams, outcomes)


def _renderer(format: Format, out: Path, schema: Schema | None, pictures: bool) -> _Renderer:
    # Imported on demand: some formats need an extra, and none should slow another's start.
    match format:
        case Format.JSONL:
            return write_jsonl
        case Format.TABLE:
            from tokengrid.writers.table import write_table

            return write_table
        case Format.CSV:
            from tokengrid.writers.csv import write_csv

            return partial(write_csv, schema=schema)
        case Format.XLSX:
            from tokengrid.writers.xlsx import write_xlsx

            scratch = None if is_special(out) else hidden_beside(out, "sheets")
            return partial(write_xlsx, schema=schema, scratch=scratch)
        case Format.HTML:
            from tokengrid.writers.html import write_html

            return partial(write_html, pictures=pictures)
