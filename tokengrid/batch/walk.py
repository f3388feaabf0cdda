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

    `own` holds the paths and file descriptors that the run writes to. Links are followed, but
    not to what the walk gives under another name. What cannot be listed or followed is yielded,
    so that reading it gives an error in its place.
    """
    skipped = frozenset(filter(None, map(identity, own)))
    folders: dict[_Identity | None, Path] = {}

    def descend(path: Path, root: Path) -> Iterator[Path]:
        this = identity(path)
        if this in skipped:
            return
        try:
            with os.scandir(path) as entries:
                children = sorted((entry.name, entry.is_symlink()) for entry in entries)
        except OSError:
            yield path
            return
        if folders.setdefault(this, path) != path:
            return
        for name, is_link in children:
            if not is_hidden(name) and not (is_link and _leads_within(path / name, root)):
                yield from descend(path / name, root)

    for path in paths:
        yield from descend(path, path)


def identity(file: Path | int) -> _Identity | None:
    """The same for every name of a file, or None if it does not exist."""
    with suppress(OSError, ValueError):
        status = os.stat(file)  # noqa: PTH116 - Path has no file descriptors
        return status.st_dev, status.st_ino
    return None


def is_hidden(name: str) -> bool:
    """Whether a walk leaves out the file or folder of this name."""
    return name.startswith(".") or name.lower() in _SYSTEM_FILES


def _leads_within(link: Path, root: Path) -> bool:
    """Whether the walk of `root` comes to the link's target by its real name."""
    try:
        names = link.resolve(strict=True).relative_to(root.resolve()).parts
    except (OSError, RuntimeError, ValueError):  # broken, circular, or outside
        return False
    return not any(map(is_hidden, names))
