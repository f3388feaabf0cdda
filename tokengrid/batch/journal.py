"""A JSON Lines file as the record of a run, from which the run can go on."""

import codecs
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from tokengrid.batch.inputs import Input, key_of, revision_of, source_of
from tokengrid.batch.seen import Seen
from tokengrid.errors import DocumentError, ErrorCode
from tokengrid.readers import File
from tokengrid.result import FORMAT_VERSION, Failure, Outcome, Result, parse_outcome
from tokengrid.writers import OutputError
from tokengrid.writers.whole import replacing

_LINE_START = b'{"format_version":'

# For these, the same bytes would only fail again.
LASTING = {
    ErrorCode.EMPTY_FILE,
    ErrorCode.UNSUPPORTED_FORMAT,
    ErrorCode.CORRUPT_FILE,
    ErrorCode.ENCRYPTED_PDF,
    ErrorCode.INVALID_JSON,
    ErrorCode.INVALID_DOCUMENT,
    ErrorCode.LIMIT_EXCEEDED,
}


@dataclass(slots=True)
class _Entry:
    """What the lines of one file say together."""

    sha256: str | None = None
    results: int = 0
    failures: int = 0
    whole: bool = True


class Journal:
    """Holds only names and offsets in memory, and is replaced only in one atomic step."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.kept = self.kept_failures = 0
        self._ranks: dict[str, int] = {}
        self._done: set[str] = set()

    def models(self) -> set[str]:
        """The hashes of the models that made its results."""
        return {one.producer.model for _, one in self._lines() if isinstance(one, Result)}

    def resume(
        self, inputs: Iterable[Input], seen: Seen, *, ended_well: bool, redo: bool = False
    ) -> None:
        """Remove a torn last line, and the lines of the inputs that are to be read again.

        An input is done if all its outcomes are there and it has not changed since, unless all
        are to be redone. Lines of other files stay.
        """
        paths = {key_of(source_of(file)): file for file in inputs}
        self._ranks = {key: rank for rank, key in enumerate(paths)}
        entries, lines = self._entries(ended_well)
        if entries and paths and entries.keys().isdisjoint(paths) and self._seem_moved(entries):
            raise OutputError(
                f"{self.path} holds none of these inputs: resume with the same paths, from the "
                "same folder"
            )
        self._done = {
            key
            for key, entry in entries.items()
            if key not in paths or (not redo and _is_current(entry, paths[key], seen))
        }
        offsets = [offset for key, offset in lines if key in self._done]
        self._keep(offsets)
        self.kept = len(offsets)
        self.kept_failures = sum(entries[key].failures for key in self._done if key in paths)

    def is_done(self, file: Input) -> bool:
        """Whether `resume` kept the outcomes of this input."""
        return key_of(source_of(file)) in self._done

    def sort(self) -> None:
        """Put the lines in the order of the inputs, after those of other files."""
        offsets = self._sorted_offsets()
        if offsets != sorted(offsets):
            self._keep(offsets)

    def outcomes(self) -> Iterator[Outcome]:
        """All that the journal holds, in the order that `sort` gives."""
        if not self._ranks:
            return (outcome for _, outcome in self._lines())
        return map(parse_outcome, self._read(self._sorted_offsets()))

    def _entries(self, ended_well: bool) -> tuple[dict[str, _Entry], list[tuple[str, int]]]:
        entries: defaultdict[str, _Entry] = defaultdict(_Entry)
        lines, last = [], None
        for offset, last in self._lines():
            key = key_of(last.source or "")
            lines.append((key, offset))
            entry = entries[key]
            entry.sha256 = last.sha256
            entry.results += isinstance(last, Result)
            entry.failures += isinstance(last, Failure)
            if isinstance(last, Failure) and not (last.part and last.error.code in LASTING):
                entry.whole = False
        # A file's lines stand together, so only the last file can have been cut short.
        if last and not ended_well and _may_go_on(last):
            entries[lines[-1][0]].whole = False
        return entries, lines

    def _seem_moved(self, entries: dict[str, _Entry]) -> bool:
        """False where the files read so far were cleared out of a folder that has new ones."""
        folders = {os.path.dirname(key) for key in self._ranks}  # noqa: PTH120
        return not any(
            os.path.dirname(key) in folders and not Path(key).exists()  # noqa: PTH120
            for key in entries
        )

    def _sorted_offsets(self) -> list[int]:
        lines = [
            (self._ranks.get(key_of(o.source or ""), -1), offset) for offset, o in self._lines()
        ]
        return [offset for _, offset in sorted(lines)]

    def _lines(self) -> Iterator[tuple[int, Outcome]]:
        return _parse(_raw_lines(self.path), self.path, allow_torn=True)

    def _read(self, offsets: Iterable[int]) -> Iterator[bytes]:
        with self.path.open("rb") as lines:
            for offset in offsets:
                lines.seek(offset)
                yield lines.readline().removeprefix(codecs.BOM_UTF8).rstrip() + b"\n"

    def _keep(self, offsets: Iterable[int]) -> None:
        with replacing([self.path]) as [stream]:
            stream.writelines(self._read(offsets))


def read_outcomes(path: Path) -> Iterator[Outcome]:
    """The outcomes in a file of JSON Lines. Raises `OutputError` at a line that is none."""
    return parse_outcomes(_raw_lines(path), path)


def parse_outcomes(lines: Iterable[bytes], name: Path | str) -> Iterator[Outcome]:
    """The same for lines from anywhere. `name` is their origin, for messages."""
    return (outcome for _, outcome in _parse(lines, name, allow_torn=False))


def _parse(
    lines: Iterable[bytes], name: Path | str, allow_torn: bool
) -> Iterator[tuple[int, Outcome]]:
    offset = 0
    for number, line in enumerate(lines, 1):
        if text := line.removeprefix(codecs.BOM_UTF8).strip():
            try:
                outcome = parse_outcome(text)
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
                if allow_torn and _is_torn(line):
                    return
                fault = _fault(line, error)
                raise OutputError(f"cannot read {name}: line {number} {fault}") from None
            if outcome.format_version > FORMAT_VERSION:
                raise OutputError(f"cannot read {name}: line {number} is from a later release")
            yield offset, outcome
        offset += len(line)


def _raw_lines(path: Path) -> Iterator[bytes]:
    try:
        with path.open("rb") as lines:
            yield from lines
    except OSError as error:
        raise OutputError(f"cannot read {path}: {error.strerror}") from None


def _fault(line: bytes, error: Exception) -> str:
    if _is_torn(line):
        return "is cut off; finish its run with --resume"
    if line.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "is not a Tokengrid result: the file is UTF-16; save it as UTF-8"
    # Only the place, as the rest of the message can quote a value. A result is tried first.
    _, found, place = str(error.__context__ or error).rpartition(" - at ")
    return "is not a Tokengrid result" + (f": see {place}" if found else " in one line of JSON")


def _is_torn(line: bytes) -> bool:
    """Whether this starts a line of ours and lacks its end. A power cut can leave zeros."""
    start = line.rstrip(b"\0")[: len(_LINE_START)]
    return not (b"\n" in line or b"\r" in line) and _LINE_START.startswith(start)


def _may_go_on(outcome: Outcome) -> bool:
    """Whether its file may have further members or invoices."""
    if isinstance(outcome, Failure) or not outcome.page_range:
        return outcome.part is not None
    return outcome.part is not None or outcome.page_range[1] < len(outcome.pages)


def _is_current(entry: _Entry, file: Input, seen: Seen) -> bool:
    """Only a file on disk whose size or times have changed is hashed."""
    key, revision = key_of(source_of(file)), revision_of(file)
    if revision and seen.has(key, revision, entry.sha256):
        return entry.whole
    if not isinstance(file, Path):
        return entry.whole and not revision
    try:
        is_unchanged = File(file).digest() == entry.sha256
    except DocumentError:
        # The file cannot be read just now, which is no reason to lose its results.
        return entry.results > 0
    if is_unchanged and revision:
        seen.add(key, revision, entry.sha256)
    return is_unchanged and entry.whole
