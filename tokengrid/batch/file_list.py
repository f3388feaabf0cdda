"""`--files-from`: a path or a URL on each line."""

import codecs
import os
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from tempfile import SpooledTemporaryFile

from tokengrid.batch.inputs import Input, source_of
from tokengrid.batch.objects.store import Stored, is_url, read_lines
from tokengrid.batch.shard import Shard
from tokengrid.errors import TokengridError

_IN_MEMORY_BYTES = 8 * 2**20


class FileList:
    """A shard's lines are copied first, as a pipe can be read only once. One pass at a time."""

    def __init__(self, name: str, shard: Shard) -> None:
        """`name` is a path, a URL, or `-` for standard input."""
        self._copy = SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        for number, line in enumerate(_lines(name), 1):
            entry = line.removeprefix(codecs.BOM_UTF8).strip()
            try:
                if entry and shard.holds(source_of(_input(entry))):
                    self._copy.write(entry + b"\n")
            except TokengridError as error:
                self.close()
                raise TokengridError(f"{name}, line {number}: {error}") from None

    def __iter__(self) -> Iterator[Input]:
        self._copy.seek(0)
        return (_input(line[:-1]) for line in self._copy)

    def close(self) -> None:
        """Remove the copy."""
        self._copy.close()


def _lines(name: str) -> Iterator[bytes]:
    if is_url(name):
        yield from read_lines(name)
        return
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as lines:
            yield from lines
    except OSError as error:
        raise TokengridError(f"cannot read {name}: {error.strerror}") from None


def _input(entry: bytes) -> Input:
    if b"\0" in entry or b"\r" in entry:
        raise TokengridError("this is no name: save the list as UTF-8, with one name a line")
    name = os.fsdecode(entry)
    if not is_url(name):
        return Path(name)
    try:
        return Stored(entry.decode())
    except UnicodeDecodeError:
        raise TokengridError("this URL is not UTF-8: save the list as UTF-8") from None
