"""A run's inputs, on disk or in object storage: finding them, naming them and reading them."""

import os
import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, cast

from tokengrid.batch.flow import Flow
from tokengrid.batch.objects.downloads import read_objects
from tokengrid.batch.objects.store import (
    DeniedError,
    MissingError,
    Stored,
    as_folder,
    describe,
    list_objects,
)
from tokengrid.batch.walk import is_hidden, walk
from tokengrid.readers import File
from tokengrid.readers.content import source_name
from tokengrid.result import Outcome

Input = Path | Stored

_SECOND_NS = 10**9


class Read(NamedTuple):
    """An input's outcomes, and its `revision` from before it was read."""

    source: str
    revision: str | None
    outcomes: Iterable[Outcome]


def find(roots: Iterable[Input], own: Iterable[Path | int] = ()) -> Iterator[Input]:
    """The files in these files and folders. `own` is what the run writes on disk."""
    for on_disk, group in groupby(roots, _is_on_disk):
        if on_disk:
            yield from walk(cast(Iterable[Path], group), own)
        else:
            for root in cast(Iterable[Stored], group):
                yield from _objects(root)


def exists(root: Stored) -> bool:
    """Whether this is an object, or a folder that holds any."""
    return _described(root).size is not None or any(list_objects(as_folder(root.url), at_most=1))


def source_of(file: Input) -> str:
    """Its name in the outcomes."""
    return source_name(file) if isinstance(file, Path) else file.url


def key_of(source: str) -> str:
    """The same for a relative and an absolute path, but not for two links to one file."""
    return source if "://" in source else os.path.abspath(source)  # noqa: PTH100


def revision_of(file: Input) -> str | None:
    """What changes when the content does, found without reading it. None if it is not known."""
    if isinstance(file, Stored):
        return file.etag and file.etag.strip('"')
    try:
        status = file.stat()
    except (OSError, ValueError):
        return None
    # A second change within one tick of the file system's clock would leave the same times.
    tick_ns = _SECOND_NS // 50 if status.st_ctime_ns % _SECOND_NS else 2 * _SECOND_NS
    if abs((now := time.time_ns()) - status.st_ctime_ns) < tick_ns:
        return f"unsettled-{now}"
    return f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"


def read_inputs(flow: Flow, files: Iterable[Input]) -> Generator[Read, None, None]:
    """Each in order, a bounded way ahead. Take one's outcomes before asking for the next."""
    for on_disk, group in groupby(files, _is_on_disk):
        if on_disk:
            yield from _read_paths(flow, cast(Iterable[Path], group))
        else:
            with closing(read_objects(flow, cast(Iterable[Stored], group))) as answers:
                for stored, outcomes in answers:
                    yield Read(stored.url, revision_of(stored), outcomes)


def _read_paths(flow: Flow, paths: Iterable[Path]) -> Iterator[Read]:
    begun: deque[tuple[str, str | None]] = deque()

    def begin(path: Path) -> File:
        begun.append((source_name(path), revision_of(path)))
        return File.at(path)

    with closing(flow.by_file(map(begin, paths))) as files:
        for outcomes in files:
            yield Read(*begun.popleft(), outcomes)


def _is_on_disk(file: Input) -> bool:
    return isinstance(file, Path)


def _objects(root: Stored) -> Iterator[Stored]:
    """As with a path, what does not exist is yielded, so that reading it gives an error."""
    if not root.url.endswith("/") and (root := _described(root)).size is not None:
        yield root
        return
    folder, is_empty = as_folder(root.url), True
    for stored in list_objects(folder):
        is_empty = False
        names = stored.url.removeprefix(folder).split("/")
        # A name that ends with a slash is a console's mark for a folder.
        if names[-1] and not any(map(is_hidden, names)):
            yield stored
    if is_empty:
        yield root


def _described(root: Stored) -> Stored:
    # Keys for all within a folder need not be allowed to ask for the folder's own name.
    with suppress(MissingError, DeniedError):
        return describe(root.url).result()
    return root
