"""The files that a command was asked to read: its arguments and its list, cut to its shard."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

from tokengrid.batch.file_list import FileList
from tokengrid.batch.inputs import Input, exists, find, source_of
from tokengrid.batch.objects.store import Stored, is_url
from tokengrid.batch.shard import Shard
from tokengrid.errors import TokengridError


class Selection:
    """It can be gone through again and again, and holds no name in memory but the arguments."""

    def __init__(self, names: Iterable[str], files_from: str | None, shard: Shard) -> None:
        """Raises `TokengridError` for an argument that does not exist, or a faulty list."""
        self.roots = [_existing(name) for name in names]
        if not (self.roots or files_from):
            raise TokengridError("name a file, a folder or an s3:// URL, or give --files-from")
        self._shard = shard
        self._list = FileList(files_from, shard) if files_from else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._list:
            self._list.close()

    @property
    def is_quick_to_count(self) -> bool:
        """A bucket would have to be listed once more."""
        return all(isinstance(root, Path) for root in self.roots)

    def files(self, own: Iterable[Path | int] = ()) -> Iterator[Input]:
        """Those of the arguments, without what the run writes itself, and then those listed."""
        found = find(self.roots, own)
        yield from (file for file in found if self._shard.holds(source_of(file)))
        yield from self._list or ()

    def on_disk(self) -> Iterator[Input]:
        """All that an output on disk could destroy, whichever shard reads it."""
        yield from find(root for root in self.roots if isinstance(root, Path))
        yield from self._list or ()


def _existing(name: str) -> Input:
    if is_url(name):
        if not exists(Stored(name)):
            raise TokengridError(f"{name} does not exist: it is no object, and holds none")
        return Stored(name)
    if not os.path.exists(name):  # noqa: PTH110 - Path would take "" for the current folder
        raise TokengridError(f"the path {name!r} does not exist")
    return Path(name)
