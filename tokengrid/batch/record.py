"""The hidden file beside an output: its lock, and what a later run must know to go on with it."""

import fcntl
import hashlib
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from tokengrid.writers import OutputError
from tokengrid.writers.whole import hidden_beside, share_like


class Run(Struct, frozen=True):
    """`options` are all that shape a result, but for the model, which each result names.

    A run that ended well adds its journal's size, and the hashes of the files made from that.
    """

    options: dict[str, str | None]
    journal_bytes: int | None = None
    hashes: dict[str, str] = {}
    format_version: Literal[1] = 1


class Record:
    """While it is open, no other run can take the output. It holds no invoice text."""

    def __init__(self, out: Path) -> None:
        self._out = out
        self._path = hidden_beside(out, "run")
        self._file = self._path.open("a+b", buffering=0)
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # The run that held it may have removed it meanwhile.
            taken = not os.path.samestat(self._path.stat(), os.fstat(self._file.fileno()))
        except (BlockingIOError, FileNotFoundError):
            taken = True
        except OSError:  # Some network file systems have no locks.
            taken = False
        if taken:
            self._file.close()
            raise OutputError(f"another run is writing {out}")

    def load(self) -> Run | None:
        """The last run, if one is known."""
        self._file.seek(0)
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            return msgspec.json.decode(self._file.read(), type=Run)
        return None

    def save(self, run: Run) -> None:
        """Replace it in place, as the lock is on this very file."""
        share_like(self._path, [self._out])
        self._file.truncate(0)
        self._file.write(msgspec.json.encode(run))

    def close(self) -> None:
        """Let go. A call that wrote nothing leaves nothing."""
        with self._file:
            if not os.fstat(self._file.fileno()).st_size:
                self._path.unlink(missing_ok=True)


def first_difference(before: Mapping[str, str | None], now: Mapping[str, str | None]) -> str | None:
    """An option that differs, as the earlier run had it."""
    for name in sorted(before.keys() | now.keys()):
        if (value := before.get(name)) != now.get(name):
            return f"{name} {value}" if value else f"no {name}"
    return None


def hashes(paths: Iterable[Path]) -> dict[str, str]:
    """The SHA-256 of those that exist, by name."""
    found = {}
    for path in filter(Path.is_file, paths):
        with path.open("rb") as content:
            found[path.name] = hashlib.file_digest(content, "sha256").hexdigest()
    return found
