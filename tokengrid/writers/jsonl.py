"""JSON Lines: one outcome a line."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import msgspec

from tokengrid.result import Outcome, parse_outcome


@dataclass(frozen=True)
class JsonLinesWriter:
    """Hands each line to the system at once, so that a killed run loses none that it finished."""

    stream: IO[bytes]

    def write(self, outcome: Outcome) -> None:
        line, written = _line(outcome), 0
        try:
            while written < len(line):
                written += self.stream.write(line[written:])
            self.stream.flush()
        except OSError:
            # A full disk has taken the start of the line.
            with suppress(OSError):
                if written:
                    self.stream.truncate(self.stream.seek(-written, os.SEEK_CUR))
            raise


class Spool(JsonLinesWriter):
    """Outcomes that wait on disk. They can be gone through again and again, one pass at a time."""

    def __iter__(self) -> Iterator[Outcome]:
        with open(self.stream.fileno(), "rb", closefd=False) as lines:
            lines.seek(0)
            yield from map(parse_outcome, lines)


@contextmanager
def open_jsonl(path: Path | None) -> Iterator[JsonLinesWriter]:
    """Append to `path`, or write to standard output."""
    with path.open("ab", buffering=0) if path else nullcontext(sys.stdout.buffer) as stream:
        yield JsonLinesWriter(stream)


def write_jsonl(streams: list[IO[bytes]], outcomes: Iterable[Outcome]) -> None:
    """All the lines at once."""
    streams[0].writelines(map(_line, outcomes))


def _line(outcome: Outcome) -> bytes:
    return msgspec.json.encode(outcome) + b"\n"
