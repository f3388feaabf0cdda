"""A run's outcomes in object storage, where nothing can be appended to."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Self

from tokengrid.batch.inputs import Input, Read, key_of, revision_of, source_of
from tokengrid.batch.journal import LASTING
from tokengrid.batch.objects.folder import Parts, Settings, is_part, to_line
from tokengrid.batch.objects.ledger import Entry, Ledger
from tokengrid.batch.objects.store import as_folder
from tokengrid.batch.output import Write, default_format
from tokengrid.batch.record import first_difference
from tokengrid.batch.shard import Shard
from tokengrid.errors import TokengridError
from tokengrid.result import Outcome
from tokengrid.schema import Schema
from tokengrid.writers import Format, OutputError

# A kill loses no more than this. The first parts come sooner, to show that the run works.
_FIRST_PART_S, _PART_S = 1, 30
_PART_BYTES = 8 * 2**20


@dataclass
class _Part:
    """The next part, and the lines of each file that waits for it."""

    number: int
    wait_s: float
    begun: float = field(default_factory=time.monotonic)
    files: dict[str, bytes] = field(default_factory=dict)
    size: int = 0

    def is_due(self) -> bool:
        return self.size >= _PART_BYTES or time.monotonic() - self.begun >= self.wait_s


class StoredOutput:
    """Used as `Output` is. At every moment, the folder has a file's outcomes once or not at all."""

    def __init__(
        self,
        format: Format | None,
        url: str,
        shard: Shard,
        *,
        resume: bool,
        overwrite: bool,
        options: Mapping[str, str | None],
    ) -> None:
        require_json_lines(format, url)
        if overwrite:
            raise OutputError("nothing in object storage is overwritten: name a new folder")
        self._folder = as_folder(url)
        self.paths: list[Path] = []
        self.kept = self.kept_failures = 0
        self._parts = Parts(self._folder, shard)
        self._shards, self._options, self._resume = shard.total, dict(options), resume
        self._outcomes: list[Outcome] = []

    def __enter__(self) -> Self:
        if not self._resume and any(self._parts.sizes().values()):
            raise OutputError(f"{self._folder} has results: give --resume to go on with them")
        self._ledger = Ledger()
        return self

    def __exit__(self, *_: object) -> None:
        self._ledger.close()

    def protect(self, inputs: Iterable[Input]) -> None:
        """No input can be replaced: only new objects are written."""

    def plan(self, inputs: Iterable[Input], model: Callable[[], str]) -> None:
        """Take the shard over, and find out what is done. That needs no pass over the inputs."""
        self._require(Settings(self._options, model(), self._shards))
        self._part = _Part(self._parts.claim() + 1, _FIRST_PART_S)
        for number, lines in self._parts.lines():
            for source, group in groupby(lines, attrgetter("source")):
                own = list(group)
                errors = [line.error.code for line in own if line.error]
                is_final = LASTING.issuperset(errors)
                entry = Entry(number, own[0].source_revision, is_final, len(own), len(errors))
                self._ledger.add(source, entry)

    def remaining(self, inputs: Iterable[Input]) -> Iterator[Input]:
        """The inputs to read, each once however often it is named. Call it only once."""
        for file in inputs:
            source = source_of(file)
            if is_part(self._folder, source) or not self._ledger.meet(source):
                continue
            entry = self._ledger.get(source)
            if entry and entry.is_final and revision_of(file) in (None, entry.revision):
                self.kept += entry.outcomes
                self.kept_failures += entry.failures
            else:
                yield file

    @contextmanager
    def open(self, schema: Schema | None) -> Iterator[Write]:
        """A function that takes an outcome. However the block ends, finished files are stored."""
        try:
            yield self._outcomes.append
            self._store()
        except BaseException:
            with suppress(TokengridError):
                self._store()
            raise
        self._parts.mark_finished(self._part.number - 1)

    def finish(self, read: Read) -> None:
        """All outcomes of this input have been written."""
        lines = b"".join(to_line(outcome, read.revision) for outcome in self._outcomes)
        self._outcomes.clear()
        self._part.files[read.source] = lines
        self._part.size += len(lines)
        if self._part.is_due():
            self._store()

    def _store(self) -> None:
        """Safe to repeat after an interruption at any line."""
        part = self._part
        if not part.files:
            return
        outdated = defaultdict(set)
        for source in part.files:
            if entry := self._ledger.get(source):
                outdated[entry.part].add(key_of(source))
        # First, so that a kill in between leaves files to be read again, and none twice.
        for number, keys in outdated.items():
            self._parts.remove(number, keys)
        self._parts.create(part.number, b"".join(part.files.values()))
        self._part = _Part(part.number + 1, min(2 * part.wait_s, _PART_S))

    def _require(self, wanted: Settings) -> None:
        found = self._parts.agree(wanted)
        difference = first_difference(found.options, wanted.options)
        if found.shards != wanted.shards:
            difference = f"--shard I/{found.shards}"
        elif found.model != wanted.model:
            difference = "another model"
        if difference:
            raise OutputError(
                f"{self._folder} was begun with {difference}: give the same, or name a new folder"
            )


def require_json_lines(format: Format | None, url: str) -> None:
    """Raise `OutputError` if the option or the suffix asks for another format."""
    if (format or default_format(Path(url))) != Format.JSONL:
        raise OutputError(
            "object storage takes a folder of JSON Lines: name one, and then make the other "
            "format with `tokengrid convert`"
        )
