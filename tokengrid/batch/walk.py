"""The files that a run reads, in a stable order."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

_Identity = tuple[int, int]

# Windows hides these by an attribute, not by their names.
_SYSTEM_FILES = ("thumbs.db", "desktop.ini")


def walk(paths: Iterable[Path], own: Iterable[Path | int] = ()) -> Iterator[Path]:
    """Files as named, and folders depth first by name, without hidden files and without `own`.

    `own` holds the paths and file descriptors that the run writes to. Links are followed. What
    cannot be listed or followed is yielded, so that reading it gives an error in its place.
    """
    skipped = frozenset(filter(None, map(identity, own)))
    for path in paths:
        yield from _walk(path, skipped)


def identity(file: Path | int) -> _Identity | None:
    """The same for every name of a file, or None if it does not exist."""
    with suppress(OSError):
        status = os.stat(file)  # noqa: PTH116 - Path has no file descriptors
        return status.st_dev, status.st_ino
    return None


def _walk(path: Path, skipped: frozenset[_Identity | None]) -> Iterator[Path]:
    this = identity(path)
    if this in skipped:
        return
    try:
        names = sorted(os.listdir(path))  # noqa: PTH208 - a Path for each name costs memory
    except OSError:
        yield path
        return
    # A link back to a folder on the way here would never end.
    skipped |= {this}
    for name in names:
        if not name.startswith(".") and name.lower() not in _SYSTEM_FILES:
            yield from _walk(path / name, skipped)
