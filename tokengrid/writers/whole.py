"""Files that are whole, or else as they were before, however their writing ends."""

import errno
import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO


@contextmanager
def replacing(paths: Sequence[Path]) -> Iterator[list[IO[bytes]]]:
    """Streams to hidden files, which take the place of `paths` when the block ends well.

    None is more readable than the first path was. A pipe or a device is written directly.
    """
    moves: list[tuple[Path, Path]] = []
    with ExitStack() as stack:
        streams: list[IO[bytes]] = []
        for path in paths:
            if is_special(path):
                streams.append(stack.enter_context(path.open("wb")))
                continue
            require_writable(path)
            unfinished = hidden_beside(path, "unfinished")
            # That of a killed run, if there is one.
            unfinished.unlink(missing_ok=True)
            stack.callback(unfinished.unlink, missing_ok=True)
            # Whoever opened it before its mode was set could go on reading.
            unfinished.touch(0o600 if paths[0].exists() or path.exists() else 0o666, exist_ok=False)
            streams.append(stack.enter_context(unfinished.open("wb")))
            share_like(unfinished, [paths[0], path])
            moves.append((unfinished, path.resolve()))
        yield streams
        for path, stream in zip(paths, streams, strict=True):
            stream.flush()
            if not is_special(path):
                os.fsync(stream.fileno())
        for unfinished, target in reversed(moves):
            unfinished.replace(target)


def hidden_beside(path: Path, suffix: str) -> Path:
    """A name that belongs to `path`, by whichever link it is reached, and that no walk reads."""
    target = path.resolve()
    return target.with_name(f".{target.name}.{suffix}")


def is_special(path: Path) -> bool:
    """Whether this is a pipe, a device or the like."""
    return path.exists() and not path.is_file()


def require_writable(path: Path) -> None:
    """Raise `OSError` for a folder, and for a protected file, which a rename would not heed."""
    if path.is_dir() or (path.exists() and not os.access(path, os.W_OK)):
        code = errno.EISDIR if path.is_dir() else errno.EACCES
        raise OSError(code, os.strerror(code), str(path))


def create_like(file: Path, model: Path) -> None:
    """A new file that its owner can write, and no one read who is barred from `model`."""
    file.touch(0o600, exist_ok=False)
    share_like(file, [model])
    with suppress(PermissionError):
        file.chmod(file.stat().st_mode | stat.S_IWUSR)


def share_like(file: Path, models: Sequence[Path]) -> None:
    """Open `file` to no one who is barred from one of `models`. Without any, leave it alone."""
    statuses = [model.stat() for model in models if model.is_file()]
    if not statuses:
        return
    mode = 0o777
    for status in statuses:
        mode &= status.st_mode
    try:
        os.chown(file, -1, statuses[0].st_gid)
    except OSError:
        mode &= ~stat.S_IRWXG
    # Some file systems have no modes.
    with suppress(PermissionError):
        file.chmod(mode)
