"""What the launcher, the steps and the probe tell each other, through files in one folder.

Liveness is a file lock. The kernel frees it however its process ends, and asking about it
waits behind no request, so load cannot change the answer. A step that lives also sets its file's
time to the monotonic clock, for as long as it is not stuck.
"""

import fcntl
import os
import shutil
import time
from pathlib import Path
from typing import IO

STATE_VARIABLE = "TOKENGRID_STATE_DIR"
FROZEN_AFTER_S = 8


class State:
    """One server's state, in the folder `triton` under `parent`."""

    def __init__(self, parent: Path) -> None:
        self.folder = parent / "triton"
        self.ready = self.folder / "ready"
        self.draining = self.folder / "draining"
        self.producer = self.folder / "producer"  # the model's hash and the runtime's name
        self._instances = self.folder / "instances"
        self._work = self.folder / "work"

    def claim(self) -> IO[bytes]:
        """Own the folder while the returned file is open. Raises `BlockingIOError` if taken."""
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        return _lock(self.folder.with_suffix(".lock"), fcntl.LOCK_EX | fcntl.LOCK_NB)

    def reset(self) -> None:
        """Forget the previous Triton."""
        if self._instances.is_dir():
            shutil.rmtree(self.folder)
        self.folder.mkdir()
        self._instances.mkdir()
        self._work.touch()

    def enrol(self, instance: str) -> IO[bytes]:
        """Count this process as alive for as long as the returned file is open."""
        return _lock(self._instances / instance, fcntl.LOCK_EX)

    def dead_instances(self) -> list[str]:
        """The instances of steps that enrolled and have since ended."""
        return sorted(p.name for p in self._instances.iterdir() if _can_lock(p, fcntl.LOCK_SH))

    def frozen_instances(self) -> list[str]:
        """Those whose beats have stopped. While a step loads, its file's time lies far ahead."""
        oldest_s = time.monotonic() - FROZEN_AFTER_S
        return sorted(p.name for p in self._instances.iterdir() if p.stat().st_mtime < oldest_s)

    def working(self) -> IO[bytes]:
        """A file that a step holds open while it runs a batch."""
        return _lock(self._work, fcntl.LOCK_SH)

    def is_idle(self) -> bool:
        """Whether no step is working at this instant."""
        return _can_lock(self._work, fcntl.LOCK_EX)


def beat(enrolment: IO[bytes]) -> None:
    """Show that the instance which holds this file from `State.enrol` is not frozen."""
    now_s = time.monotonic()
    os.utime(enrolment.fileno(), (now_s, now_s))


def _lock(path: Path, kind: int, mode: str = "ab") -> IO[bytes]:
    file = path.open(mode, buffering=0)
    try:
        fcntl.flock(file, kind)
    except OSError:
        file.close()
        raise
    return file


def _can_lock(path: Path, kind: int) -> bool:
    try:
        _lock(path, kind | fcntl.LOCK_NB, "rb").close()
    except BlockingIOError:
        return False
    return True
