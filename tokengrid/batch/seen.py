"""The hidden file that spares a resumed run from reading an input only to hash it."""

import hashlib
from functools import cached_property
from io import FileIO
from pathlib import Path

from tokengrid.writers.whole import hidden_beside, share_like

_FORMAT_VERSION = 1


class Seen:
    """Which revision of which input had which hash. Losing it costs time, and nothing else.

    A line is a digest of the three, so it holds no name.
    """

    def __init__(self, out: Path, *, keep: bool) -> None:
        self._out = out
        self._path = hidden_beside(out, "seen")
        self._mode = "ab" if keep else "wb"
        self._file: FileIO | None = None

    def has(self, key: str, revision: str, sha256: str | None) -> bool:
        """Whether an earlier run noted this."""
        return _line(key, revision, sha256) in self._earlier

    def add(self, key: str, revision: str, sha256: str | None) -> None:
        """Note it at once, for a run that is killed."""
        if not self._file:
            self._file = FileIO(self._path, self._mode)
            share_like(self._path, [self._out])
        self._file.write(_line(key, revision, sha256))

    def close(self) -> None:
        """Let go of the file."""
        if self._file:
            self._file.close()

    @cached_property
    def _earlier(self) -> set[bytes]:
        return set(self._path.read_bytes().splitlines(True)) if self._path.exists() else set()


def _line(key: str, revision: str, sha256: str | None) -> bytes:
    facts = ascii((_FORMAT_VERSION, key, revision, sha256)).encode()
    return hashlib.blake2b(facts, digest_size=16).hexdigest().encode() + b"\n"
