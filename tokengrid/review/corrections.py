"""The file of corrections beside the results: JSON Lines that are only ever added to."""

import codecs
import fcntl
import getpass
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

import msgspec
from msgspec import Struct

from tokengrid.errors import TokengridError
from tokengrid.review.changes import Change, Reject, Step, standing
from tokengrid.review.keys import Key, inherit
from tokengrid.writers.display import printable
from tokengrid.writers.whole import create_like

FORMAT_VERSION = 1

_UNPARSABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_LINE_START = b'{"corrections_version":'


class CorrectionsError(TokengridError):
    """The corrections cannot be read or saved."""


class _Version(Struct):
    corrections_version: int


class _Line(_Version):
    invoice: Key
    step: Step


_DECODER = msgspec.json.Decoder(_Line)


def corrections_path(results: Path) -> Path:
    """`invoices.corrections.jsonl` for `invoices.jsonl`, by whichever link that is reached."""
    results = results.resolve() if results.is_symlink() else results
    return results.with_name(f"{results.name.removesuffix('.jsonl')}.corrections.jsonl")


class Corrections:
    """The history of each invoice. Processes may share the file, but threads not this object."""

    def __init__(self, results: Path) -> None:
        self.path = corrections_path(results)
        self._results = results
        self._histories: dict[Key, list[Step]] = {}
        self._last_line = b""
        self._offset = self._lines = 0
        self.refresh()

    def steps(self, key: Key) -> list[Step]:
        """The steps of this invoice that stand."""
        return standing(self._histories.get(key, ()))

    def revision(self, key: Key) -> int:
        """A number that grows with each change to this invoice."""
        return len(self._histories.get(key, ()))

    def keys(self) -> list[Key]:
        """The invoices that have steps which stand."""
        return [key for key in self._histories if self.steps(key)]

    def assign(self, keys: Sequence[Key]) -> list[Key]:
        """The key under which each of these is kept.

        Where only one of several moved copies is left, it is the one that was not rejected.
        """
        known = sorted(self.keys(), key=lambda key: isinstance(self.steps(key)[-1].change, Reject))
        return inherit(keys, known)

    def unused_notice(self, keys: Sequence[Key]) -> str | None:
        """Says so if there is work on other invoices than these."""
        unused = sorted(key.copy for key in set(self.keys()).difference(keys))
        if not unused:
            return None
        others = f" and {len(unused) - 1:,} more" if unused[1:] else ""
        return (
            f"The corrections to {printable(unused[0])}{others} are kept but not used: the file "
            "has changed, is split into other invoices now, or is no longer among the results."
        )

    def refresh(self) -> None:
        """Take in what other processes have added."""
        with self._naming("read"):
            try:
                with self.path.open("rb") as file:
                    _lock(file, fcntl.LOCK_SH)
                    self._catch_up(file)
            except FileNotFoundError:
                self._forget()

    def add(self, key: Key, decide: Callable[[], Change | None]) -> None:
        """Save what `decide` gives, which sees all earlier changes. It is on disk on return."""
        with self._naming("write"), self._open_to_add() as file:
            _lock(file, fcntl.LOCK_EX)
            self._catch_up(file)
            change = decide()
            if change is None:
                return
            now = datetime.now(UTC).isoformat(timespec="seconds")
            line = msgspec.json.encode(_Line(FORMAT_VERSION, key, Step(_login(), now, change)))
            is_ended = not self._last_line or self._last_line.endswith(b"\n")
            self._append(file, line + b"\n" if is_ended else b"\n" + line + b"\n")
            self._catch_up(file)

    def _append(self, file: IO[bytes], data: bytes) -> None:
        descriptor = file.fileno()
        # What follows the last whole line was torn by a crash, and never shown as saved.
        os.ftruncate(descriptor, self._offset)
        try:
            while data:
                data = data[os.write(descriptor, data) :]
            os.fsync(descriptor)
        except OSError:
            os.ftruncate(descriptor, self._offset)
            raise

    def _open_to_add(self) -> IO[bytes]:
        with suppress(FileExistsError):
            create_like(self.path, self._results)
            with suppress(OSError):  # Some file systems cannot sync a folder.
                _sync_folder(self.path.parent)
        return self.path.open("a+b")

    def _catch_up(self, file: IO[bytes]) -> None:
        # By its descriptor, so that no buffer holds what a torn line's removal has outdated.
        start = self._offset - len(self._last_line)
        if os.pread(file.fileno(), len(self._last_line), start) != self._last_line:
            self._forget()  # Someone has put another file in its place.
        with open(file.fileno(), "rb", closefd=False) as lines:
            lines.seek(self._offset)
            for raw in lines:
                if text := raw.removeprefix(codecs.BOM_UTF8).strip():
                    if _is_torn(raw):
                        return
                    line = self._parse(text)
                    self._histories.setdefault(line.invoice, []).append(line.step)
                self._offset += len(raw)
                self._lines += raw.endswith(b"\n")
                self._last_line = raw if text else self._last_line + raw

    def _parse(self, text: bytes) -> _Line:
        with suppress(*_UNPARSABLE):
            line = _DECODER.decode(text)
            if line.corrections_version <= FORMAT_VERSION:
                return line
        fault = "is not a correction: mend it, or restore the file from a backup"
        with suppress(*_UNPARSABLE):
            if msgspec.json.decode(text, type=_Version).corrections_version > FORMAT_VERSION:
                fault = "is from a later release"
        if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            fault = "is UTF-16: save the file as UTF-8"
        raise CorrectionsError(f"cannot read {self.path}: line {self._lines + 1} {fault}")

    def _forget(self) -> None:
        self._histories, self._last_line = {}, b""
        self._offset = self._lines = 0

    @contextmanager
    def _naming(self, verb: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise CorrectionsError(f"cannot {verb} {self.path}: {error.strerror}") from None


def _is_torn(raw: bytes) -> bool:
    """Whether a crash has left only the start of a line. A power cut can leave zeros."""
    if raw.endswith(b"\n") or b"\r" in raw:
        return False
    with suppress(*_UNPARSABLE):
        msgspec.json.decode(raw)
        return False
    return _LINE_START.startswith(raw.partition(b"\0")[0][: len(_LINE_START)])


def _lock(file: IO[bytes], kind: int) -> None:
    """Until the file is closed. Some network file systems have no locks."""
    with suppress(OSError):
        fcntl.flock(file, kind)


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return f"user {os.getuid()}"
