"""The bounds on what the API holds: requests in each lane, and the bytes of all their uploads.

A request starts in `upload` and goes on to `text`. If a file turns out to be a scan or a large
archive, the request moves again and frees its place, so that these never keep text PDFs out.
"""

from collections import Counter
from enum import StrEnum
from threading import Lock
from typing import Self

from tokengrid.api.answers import Cause, RefusedError
from tokengrid.api.settings import SCAN_PLACES, TEXT_PLACES, Settings
from tokengrid.readers.jobs import Referral

_UPLOAD_PLACES = 256
_ARCHIVE_PLACES = 2  # for each worker, as each is held open in a process of its own


class Lane(StrEnum):
    """What a request waits for."""

    UPLOAD = "upload"
    TEXT = "text"
    SCAN = "scan"
    ARCHIVE = "archive"


def full(lane: Lane) -> RefusedError:
    """The refusal of a request that finds no place."""
    return RefusedError(Cause.OVERLOADED, f"the {lane} queue is full; try again shortly")


class Admission:
    """The counts that all tickets share."""

    def __init__(self, settings: Settings) -> None:
        self.places = {
            Lane.UPLOAD: _UPLOAD_PLACES,
            Lane.TEXT: settings.max_queue or TEXT_PLACES * settings.workers,
            Lane.SCAN: settings.max_scan_queue or SCAN_PLACES * settings.workers,
            Lane.ARCHIVE: _ARCHIVE_PLACES * settings.workers,
        }
        self.max_bytes = settings.max_held_bytes
        self.requests: Counter[Lane] = Counter()
        self.bytes: Counter[Lane] = Counter(dict.fromkeys(Lane, 0))
        self.lock = Lock()

    def has_place(self, lane: Lane) -> bool:
        """Whether one more request fits in the lane."""
        return self.requests[lane] < self.places[lane]

    def require_place(self, lane: Lane) -> None:
        """Refuse unless it does."""
        if not self.has_place(lane):
            raise full(lane)

    def require_bytes(self, size: int, *, slow: bool = False) -> None:
        """Refuse unless this much more can be held. The slow lanes share half of the room."""
        if slow:
            room = self.max_bytes // 2 - self.bytes[Lane.SCAN] - self.bytes[Lane.ARCHIVE]
        else:
            room = self.max_bytes - self.bytes.total()
        if size > room:
            raise RefusedError(Cause.OVERLOADED, "too many bytes are waiting; try again shortly")


class Ticket:
    """One request's place, held inside a `with` block. Any step may raise `RefusedError`."""

    def __init__(self, admission: Admission, declared_bytes: int) -> None:
        self.lane = Lane.UPLOAD
        self.size = 0
        self._admission = admission
        self._declared_bytes = declared_bytes
        self._returned = False

    def __enter__(self) -> Self:
        admission = self._admission
        with admission.lock:
            admission.require_place(Lane.UPLOAD)
            admission.require_place(Lane.TEXT)
            # Checked, but not reserved: a stalled upload holds only what it has sent.
            admission.require_bytes(self._declared_bytes)
            self._count(+1)
        return self

    def __exit__(self, *_: object) -> None:
        with self._admission.lock:
            self._count(-1)
            self._returned = True

    def hold(self, size: int) -> None:
        """More of the upload has arrived."""
        with self._admission.lock:
            self._admission.require_bytes(size)
            self._admission.bytes[self.lane] += size
            self.size += size

    def uploaded(self) -> None:
        """All of it has. The queue had room when it began, so it is not turned away now."""
        with self._admission.lock:
            self._move(Lane.TEXT)

    def refer(self, referral: Referral) -> None:
        """A file needs slow work. The readers' threads call this, even after the request's end."""
        lane = Lane.SCAN if referral is Referral.SCAN else Lane.ARCHIVE
        with self._admission.lock:
            if self._returned or self.lane in (lane, Lane.ARCHIVE):
                return
            self._admission.require_place(lane)
            if self.lane is Lane.TEXT:
                self._admission.require_bytes(self.size, slow=True)
            self._move(lane)

    def _move(self, lane: Lane) -> None:
        self._count(-1)
        self.lane = lane
        self._count(+1)

    def _count(self, sign: int) -> None:
        self._admission.requests[self.lane] += sign
        self._admission.bytes[self.lane] += sign * self.size
