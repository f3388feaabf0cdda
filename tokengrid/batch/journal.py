"""A JSON Lines file as the record of a run, from which the run can go on."""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import NamedTemporaryFile

import msgspec

from tokengrid.errors import DocumentError
from tokengrid.readers.content import read_bytes, source_name
from tokengrid.result import Outcome, Result, parse_outcome
from tokengrid.writers import OutputError

_LINE_START = b'{"format_version":'


class Journal:
    """Holds only names and offsets in memory, and is replaced only in one atomic step."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.kept = 0
        self._ranks: dict[str, int] = {}
        self._done: set[str] = set()

    def resume(self, inputs: Iterable[Path]) -> None:
        """Remove a torn last line, and the lines of the inputs that are to be read again.

        An input is done if it has a result and has not changed since. Lines of other files stay.
        """
        paths = list(map(str, inputs))
        self._ranks = {_key(source_name(Path(path))): rank for rank, path in enumerate(paths)}
        offsets, matched = [], False
        for offset, outcome in self._lines():
            key = _key(outcome.source or "")
            if key in self._ranks:
                matched = True
                if not _is_current(outcome, Path(paths[self._ranks[key]])):
                    continue
                self._done.add(key)
            offsets.append(offset)
        if offsets and paths and not matched:
            raise OutputError(
                f"{self.path} holds none of these inputs: resume with the same paths, from the "
                "same folder"
            )
        self._keep(offsets)
        self.kept = len(offsets)

    def is_done(self, path: Path) -> bool:
        """Whether `resume` kept a result of this input."""
        return _key(source_name(path)) in self._done

    def sort(self) -> None:
        """Put the lines in the order of the inputs, after those of other files."""
        lines = [(self._ranks.get(_key(o.source or ""), -1), offset) for offset, o in self._lines()]
        if lines != sorted(lines):
            self._keep(offset for _, offset in sorted(lines))

    def outcomes(self) -> Iterator[Outcome]:
        """All that the journal holds."""
        return (outcome for _, outcome in self._lines())

    def _lines(self) -> Iterator[tuple[int, Outcome]]:
        offset = 0
        with self.path.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                try:
                    if not line.isspace():
                        yield offset, parse_outcome(line)
                except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                    if _is_torn(line):
                        return
                    raise OutputError(
                        f"cannot resume {self.path}: line {number} is not a Tokengrid result"
                    ) from None
                offset += len(line)

    def _keep(self, offsets: Iterable[int]) -> None:
        target = self.path.resolve()
        with (
            target.open("rb") as old,
            NamedTemporaryFile(dir=target.parent, prefix=".", delete=False) as new,
        ):
            try:
                for offset in offsets:
                    old.seek(offset)
                    new.write(old.readline().rstrip() + b"\n")
                new.flush()
                os.fsync(new.fileno())
                shutil.copymode(target, new.name)
            except BaseException:
                Path(new.name).unlink()
                raise
        Path(new.name).replace(target)


def _key(source: str) -> str:
    """The same for a relative and an absolute path, but not for two links to one file."""
    return os.path.abspath(source)  # noqa: PTH100


def _is_torn(line: bytes) -> bool:
    """Whether this starts a line of ours and lacks its end. A power cut can leave zeros."""
    start = line.rstrip(b"\0")[: len(_LINE_START)]
    return not (b"\n" in line or b"\r" in line) and _LINE_START.startswith(start)


def _is_current(outcome: Outcome, path: Path) -> bool:
    try:
        return (
            isinstance(outcome, Result)
            and outcome.sha256 == hashlib.sha256(read_bytes(path)).hexdigest()
        )
    except DocumentError:
        # The file cannot be read just now, which is no reason to lose its result.
        return True
