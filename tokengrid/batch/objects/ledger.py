"""Which files a shard has outcomes for. It is kept on disk, so more files need no more memory."""

import hashlib
import sqlite3
from typing import NamedTuple

from tokengrid.batch.inputs import key_of


class Entry(NamedTuple):
    """Where a file's outcomes are, and whether reading the same revision again could help."""

    part: int
    revision: str | None
    is_final: bool
    outcomes: int
    failures: int


class Ledger:
    """A temporary database with no name, which holds digests in place of the files' names."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.executescript(
            f"""
            CREATE TABLE stored (key PRIMARY KEY, {", ".join(Entry._fields)}) WITHOUT ROWID;
            CREATE TABLE met (key PRIMARY KEY) WITHOUT ROWID;
            """
        )

    def add(self, source: str, entry: Entry) -> None:
        """Note what an earlier run stored."""
        row = (_digest(source), *entry)
        self._database.execute("INSERT OR REPLACE INTO stored VALUES (?, ?, ?, ?, ?, ?)", row)

    def get(self, source: str) -> Entry | None:
        """What an earlier run stored."""
        found = self._database.execute("SELECT * FROM stored WHERE key = ?", [_digest(source)])
        return next((Entry(*row[1:]) for row in found), None)

    def meet(self, source: str) -> bool:
        """Whether this run comes to the file for the first time."""
        added = self._database.execute("INSERT OR IGNORE INTO met VALUES (?)", [_digest(source)])
        return added.rowcount == 1

    def close(self) -> None:
        """Remove the database."""
        self._database.close()


def _digest(source: str) -> bytes:
    return hashlib.blake2b(ascii(key_of(source)).encode(), digest_size=16).digest()
