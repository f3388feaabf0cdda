"""Where a run's outcomes go, and what becomes of files that are there already."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import filterfalse
from pathlib import Path

from tokengrid.batch.journal import Journal
from tokengrid.result import Failure, Outcome
from tokengrid.schema import Schema
from tokengrid.writers import Format, OutputError, open_writer, output_paths

_BY_SUFFIX = {".csv": Format.CSV, ".xlsx": Format.XLSX, ".html": Format.HTML, ".htm": Format.HTML}


class Output:
    """JSON Lines in a file are their own journal. Any other format has one beside it, until
    the run has ended with nothing left to retry.
    """

    def __init__(
        self, format: Format | None, out: Path | None, *, resume: bool, overwrite: bool
    ) -> None:
        """Refuse a call that would lose a file. Nothing is written yet."""
        if resume and (overwrite or out is None):
            raise OutputError("--resume needs --out PATH, and excludes --overwrite")
        self.format = format or _default_format(out)
        self.paths = output_paths(self.format, out)
        self._out = out
        self._journal = None
        # A pipe or a device can be neither resumed nor overwritten.
        if out is not None and (out.is_file() or not out.exists()):
            if self.format != Format.JSONL:
                self.paths.append(out.with_name(f"{out.name}.partial.jsonl"))
            self._journal = Journal(out if self.format == Format.JSONL else self.paths[-1])
        self._resumed = self._journal if resume and self._has_journal() else None
        if not overwrite and not self._resumed:
            self._refuse_existing()

    @property
    def kept(self) -> int:
        """The outcomes of earlier runs that stay in the output."""
        return self._resumed.kept if self._resumed else 0

    def plan(self, inputs: Iterable[Path]) -> None:
        """When resuming, find out what is done."""
        if self._resumed:
            self._resumed.resume(inputs)

    def remaining(self, inputs: Iterable[Path]) -> Iterable[Path]:
        """The inputs that no earlier run has read."""
        return filterfalse(self._resumed.is_done, inputs) if self._resumed else inputs

    @contextmanager
    def open(self, schema: Schema | None) -> Iterator[Callable[[Outcome], None]]:
        """A function that writes an outcome."""
        journal, resumed = self._journal, self._resumed
        beside = journal if self.format != Format.JSONL else None
        retryable = False
        with ExitStack() as stack:
            writers = []
            if not journal or (beside and not resumed):
                writers.append(stack.enter_context(open_writer(self.format, self._out, schema)))
            if journal:
                if not resumed:
                    journal.path.write_bytes(b"")
                writers.append(stack.enter_context(open_writer(Format.JSONL, journal.path)))

            def write(outcome: Outcome) -> None:
                nonlocal retryable
                retryable |= isinstance(outcome, Failure) and outcome.error.retryable
                for writer in writers:
                    writer.write(outcome)

            yield write
        if resumed:
            resumed.sort()
        if resumed and beside:
            with open_writer(self.format, self._out, schema) as writer:
                for outcome in beside.outcomes():
                    writer.write(outcome)
        if beside and not retryable:
            beside.path.unlink()

    def _has_journal(self) -> bool:
        return self._journal is not None and self._journal.path.is_file()

    def _refuse_existing(self) -> None:
        for path in self.paths:
            if path.is_file() and path.stat().st_size:
                advice = "--resume to go on with it, or " if self._has_journal() else ""
                raise OutputError(f"{path} exists: give {advice}--overwrite to replace it")


def _default_format(out: Path | None) -> Format:
    if out is None:
        return Format.TABLE if sys.stdout.isatty() else Format.JSONL
    return _BY_SUFFIX.get(out.suffix.lower(), Format.JSONL)
