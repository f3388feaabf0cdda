"""A folder of results in object storage: numbered parts of JSON Lines for each shard.

A part holds whole files, and is created only if its number is free. A run begins by taking the
next number, so an older run of the same shard fails at its next part, and adds nothing more.
"""

import io
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import Literal

import msgspec
from msgspec import Struct

from tokengrid.batch.inputs import key_of
from tokengrid.batch.journal import parse_outcomes
from tokengrid.batch.objects import store
from tokengrid.batch.objects.store import MissingError
from tokengrid.batch.shard import Shard
from tokengrid.futures import in_order
from tokengrid.result import ErrorDetail, Outcome
from tokengrid.writers import OutputError

_PART = re.compile(r"(?P<shard>\d+)-of-(?P<total>\d+)\.(?P<number>\d+)\.jsonl")
_PARTS_AHEAD = 4


class Settings(Struct, frozen=True):
    """What all shards of a folder must agree on."""

    options: dict[str, str | None]
    model: str
    shards: int
    format_version: Literal[1] = 1


class Line(Struct, frozen=True):
    """What resuming needs of an outcome."""

    source: str
    source_revision: str | None = None
    error: ErrorDetail | None = None


class Parts:
    """Those of one shard."""

    def __init__(self, folder: str, shard: Shard) -> None:
        self.folder = folder
        self._name = f"{shard.number:04}-of-{shard.total:04}"

    def agree(self, settings: Settings) -> Settings:
        """The folder's settings: these, if it has none yet."""
        url, content = f"{self.folder}.run", msgspec.json.encode(settings)
        if store.put(url, content) and store.put(url, content):
            raise OutputError(
                f"the storage of {self.folder} ignores If-None-Match, so a shard that runs twice "
                "could lose results: write to a disk, or upgrade the storage"
            )
        try:
            return msgspec.json.decode(store.download(url).result(), type=Settings)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise OutputError(f"{url} is damaged, or from a later release") from None

    def sizes(self) -> dict[int, int]:
        """The bytes of each part, by its number."""
        return {
            int(name["number"]): stored.size or 0
            for stored in store.list_objects(f"{self.folder}{self._name}.")
            if (name := _PART.fullmatch(stored.url.removeprefix(self.folder)))
        }

    def claim(self) -> int:
        """Take the shard over with an empty part. Gives its number; all before it are complete."""
        number = max(self.sizes(), default=0) + 1
        while not store.put(self._url(number), b""):
            number += 1
        return number

    def lines(self) -> Iterator[tuple[int, list[Line]]]:
        """Each part's number and content."""
        numbers = [number for number, size in self.sizes().items() if size]
        contents = in_order((store.download(self._url(n)) for n in numbers), _PARTS_AHEAD)
        for number, content in zip(numbers, contents, strict=True):
            yield number, [self._parse(number, line) for line in content.splitlines()]

    def create(self, number: int, content: bytes) -> None:
        """Raises `OutputError` if another run has taken over."""
        url = self._url(number)
        # A request that is sent again, as its answer was lost, finds its own content.
        if not store.put(url, content) and store.download(url).result() != content:
            raise OutputError(f"another run has taken over shard {self._name} of {self.folder}")

    def remove(self, number: int, keys: Collection[str]) -> None:
        """Take these files' outcomes out of a part, and undo no other run's removal."""
        url = self._url(number)
        while True:
            etag = store.describe(url).result().etag
            lines = store.download(url).result().splitlines(keepends=True)
            kept = [line for line in lines if key_of(self._parse(number, line).source) not in keys]
            if kept == lines or store.put(url, b"".join(kept), replacing=etag):
                return

    def mark_finished(self, last_number: int) -> None:
        """The mark counts until a later part is there."""
        store.put(_mark(self.folder, self._url(last_number).removeprefix(self.folder)), b"")

    def _url(self, number: int) -> str:
        return f"{self.folder}{self._name}.{number:06}.jsonl"

    def _parse(self, number: int, line: bytes) -> Line:
        try:
            return msgspec.json.decode(line, type=Line)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise OutputError(f"{self._url(number)} is damaged: delete it and resume") from None


def is_part(folder: str, url: str) -> bool:
    """Whether some shard wrote this. Inputs may lie in the same folder."""
    return url.startswith(folder) and bool(_PART.fullmatch(url.removeprefix(folder)))


def to_line(outcome: Outcome, revision: str | None) -> bytes:
    """The outcome with one more key, by which a resumed run tells that its file has changed."""
    ending = b',"source_revision":%b}\n' % msgspec.json.encode(revision)
    return msgspec.json.encode(outcome).removesuffix(b"}") + ending


def read_results(url: str, warn: Callable[[str], object]) -> Iterator[Outcome]:
    """The outcomes in an object, or in a folder's parts. `warn` hears of unfinished shards."""
    folder = store.as_folder(url)
    urls, last_parts, marks, total = [], {}, set(), 0
    for stored in store.list_objects(folder):
        name = stored.url.rpartition("/")[2]
        if name.endswith(".finished"):
            marks.add(stored.url)
        elif name.endswith(".jsonl") and stored.size:
            urls.append(stored.url)
        if part := _PART.fullmatch(stored.url.removeprefix(folder)):
            last_parts[part["shard"]], total = name, int(part["total"])
    if not (urls or total):
        with suppress(MissingError):
            yield from parse_outcomes(store.read_lines(url), url)
            return
        raise OutputError(f"{url} holds no results")
    if unfinished := total - sum(_mark(folder, name) in marks for name in last_parts.values()):
        warn(f"warning: {unfinished} of the {total} shards of {folder} have not finished")
    contents = in_order(map(store.download, urls), _PARTS_AHEAD)
    for part_url, content in zip(urls, contents, strict=True):
        yield from parse_outcomes(io.BytesIO(content), part_url)


def _mark(folder: str, part_name: str) -> str:
    return f"{folder}.{part_name.removesuffix('.jsonl')}.finished"
