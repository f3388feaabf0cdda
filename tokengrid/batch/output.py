"""Where a run's outcomes go, and what becomes of files that are there already."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import filterfalse
from pathlib import Path
from typing import Self

from tokengrid.batch.inputs import Input, Read, key_of
from tokengrid.batch.journal import Journal, read_outcomes
from tokengrid.batch.record import Record, Run, first_difference, hashes
from tokengrid.batch.seen import Seen
from tokengrid.batch.walk import identity
from tokengrid.result import Failure, Outcome
from tokengrid.schema import Schema
from tokengrid.writers import Format, OutputError, open_spool, open_writer, output_paths, write_all
from tokengrid.writers.whole import is_special, share_like

_BY_SUFFIX = {".csv": Format.CSV, ".xlsx": Format.XLSX, ".html": Format.HTML, ".htm": Format.HTML}

Write = Callable[[Outcome], None]


class Output:
    """JSON Lines in a file are their own journal. Any other format is made at the end from one
    beside it: `PATH.partial.jsonl`, which is `PATH.results.jsonl` once nothing is left to retry.

    Entering the block takes the output, or refuses a call that would lose a file.
    """

    def __init__(
        self,
        format: Format | None,
        out: Path | None,
        *,
        resume: bool,
        overwrite: bool,
        options: Mapping[str, str | None] | None = None,
    ) -> None:
        """`options` shape the results, so a resumed run must have the same."""
        if resume and (overwrite or out is None):
            raise OutputError("--resume needs --out PATH, and excludes --overwrite")
        self.format = format or default_format(out)
        self._files = output_paths(self.format, out)
        self._out = out
        self._resume, self._overwrite = resume, overwrite
        self._options = dict(options or {})
        self._record: Record | None = None
        self._earlier: Run | None = None
        self._resumed: Journal | None = None
        self._seen: Seen | None = None
        self._last_sha256: str | None = None
        # A pipe or a device can be neither resumed nor overwritten.
        self._journals: list[Path] = []
        if out is not None and not is_special(out):
            beside = [out.with_name(f"{out.name}.{age}.jsonl") for age in ("partial", "results")]
            self._journals = [out] if self.format == Format.JSONL else beside
            self._seen = Seen(out, keep=resume)
        self.paths = list(dict.fromkeys(self._files + self._journals))

    def __enter__(self) -> Self:
        if self._journals:
            self._record = Record(self._files[0])
            try:
                self._earlier = self._record.load()
                self._check()
            except BaseException:
                self._record.close()
                raise
        return self

    def __exit__(self, *_: object) -> None:
        if self._seen:
            self._seen.close()
        if self._record:
            self._record.close()

    @property
    def kept(self) -> int:
        """The outcomes of earlier runs that stay in the output."""
        return self._resumed.kept if self._resumed else 0

    @property
    def kept_failures(self) -> int:
        """How many of those are failures: members of archives that would only fail again."""
        return self._resumed.kept_failures if self._resumed else 0

    def protect(self, inputs: Iterable[Input]) -> None:
        """Refuse to replace one of these, unless it is the output of an earlier run."""
        strangers = [path for path in self.paths if _has_content(path) and not self._is_ours(path)]
        if strangers:
            refuse_inputs(strangers, inputs)

    def plan(self, inputs: Iterable[Input], model: Callable[[], str]) -> None:
        """When resuming, find out what is done. `model` gives the hash of this run's model."""
        if not ((journal := self._resumed) and self._seen):
            return
        models = journal.models()
        other_model = bool(models) and model() not in models
        if other_model and self._earlier:
            raise OutputError(self._differs("another model"))
        size = self._earlier and self._earlier.journal_bytes
        ended_well = size == journal.path.stat().st_size
        # With no record to say so, a new model is taken for an upgrade: all is read again.
        journal.resume(inputs, self._seen, ended_well=ended_well, redo=other_model)

    def remaining(self, inputs: Iterable[Input]) -> Iterable[Input]:
        """The inputs that no earlier run has read."""
        return filterfalse(self._resumed.is_done, inputs) if self._resumed else inputs

    @contextmanager
    def open(self, schema: Schema | None) -> Iterator[Write]:
        """A function that writes an outcome. A file's outcomes must follow each other."""
        if not self._record:
            with open_writer(self.format, self._out, schema) as writer:
                yield writer.write
            return
        journal = self._start_journal()
        self._record.save(Run(self._options))
        retryable = False
        with open_writer(Format.JSONL, journal.path) as lines:

            def write(outcome: Outcome) -> None:
                nonlocal retryable
                retryable |= isinstance(outcome, Failure) and outcome.error.retryable
                lines.write(outcome)
                self._last_sha256 = outcome.sha256

            try:
                yield write
            except KeyboardInterrupt:
                # A part of this run does not replace the whole of an earlier one.
                if self._resumed or not _has_content(self._files[0]):
                    self._make_files(journal, schema, pictures=False)
                raise
        if self._resumed:
            journal.sort()
        made = self._make_files(journal, schema, pictures=True)
        self._record.save(Run(self._options, journal.path.stat().st_size, made))
        if not retryable:
            journal.path.replace(self._journals[-1])
        elif journal.path != self._journals[-1]:
            self._journals[-1].unlink(missing_ok=True)

    def finish(self, read: Read) -> None:
        """All outcomes of this input have been written."""
        if self._seen and read.revision:
            self._seen.add(key_of(read.source), read.revision, self._last_sha256)

    def _check(self) -> None:
        journal = next(filter(Path.is_file, self._journals), None)
        if not (self._resume and journal):
            if not self._overwrite:
                # The journal of a finished output does not stand in the way once that is deleted.
                refuse_existing([*self._files, self._journals[0]], can_resume=bool(journal))
            return
        self._resumed = Journal(journal)
        if not (self._earlier and _has_content(journal)):
            return
        if difference := first_difference(self._earlier.options, self._options):
            raise OutputError(self._differs(difference))
        for name, now in hashes(self._files if self._earlier.hashes else []).items():
            if self._earlier.hashes.get(name, now) != now:
                raise OutputError(
                    f"{name} was changed since it was written, and --resume would undo that: "
                    "move it away first"
                )

    def _differs(self, how: str) -> str:
        return (
            f"{self._out} was made with {how}: resume with the same, or give --overwrite to "
            "read everything again"
        )

    def _is_ours(self, path: Path) -> bool:
        """No input is a spreadsheet, or a file of results."""
        if self._earlier or path.suffix.lower() in (".csv", ".xlsx"):
            return True
        try:
            return next(read_outcomes(path), None) is not None
        except OutputError:
            return False

    def _start_journal(self) -> Journal:
        out, path = self._files[0], self._journals[0]
        journal = self._resumed or Journal(path)
        if self.format != Format.JSONL:
            with open_spool(self.format, out):
                pass
            if self._resumed:
                journal.path = journal.path.replace(path)
            path.touch(0o600)
            share_like(path, [out])
        if not self._resumed:
            path.write_bytes(b"")
        return journal

    def _make_files(
        self, journal: Journal, schema: Schema | None, pictures: bool
    ) -> dict[str, str]:
        if self.format == Format.JSONL:
            return {}
        write_all(self.format, self._out, journal.outcomes(), schema, pictures=pictures)
        return hashes(self._files)


def default_format(out: Path | None) -> Format:
    """By the suffix; without a file, by whether a person is looking."""
    if out is None:
        return Format.TABLE if sys.stdout.isatty() else Format.JSONL
    return _BY_SUFFIX.get(out.suffix.lower(), Format.JSONL)


def refuse_existing(paths: Iterable[Path], can_resume: bool = False) -> None:
    """Raise `OutputError` if one of these has content."""
    for path in filter(_has_content, paths):
        advice = "--resume to go on with it, or " if can_resume else ""
        raise OutputError(f"{path} exists: give {advice}--overwrite to replace it")


def refuse_inputs(targets: Iterable[Path], inputs: Iterable[Input]) -> None:
    """Raise `OutputError` if a target is one of the inputs, by any name."""
    existing = {identity(target): target for target in targets if target.exists()}
    for path in inputs if existing else ():
        if isinstance(path, Path) and (target := existing.get(identity(path))):
            raise OutputError(f"{target} is an input of this run: write somewhere else")


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0
