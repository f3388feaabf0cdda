"""Reading as jobs of a `Pool`. All of this runs in a worker."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from tokengrid.errors import DocumentError, ErrorCode
from tokengrid.readers.containers import parts
from tokengrid.readers.content import File, is_zip
from tokengrid.readers.file import read_content
from tokengrid.readers.ocr import Ocr
from tokengrid.readers.reading import EmbeddedMode, OcrMode, Reading
from tokengrid.readers.worker import restart_clock
from tokengrid.result import Failure

if TYPE_CHECKING:
    from tokengrid.readers.picture import Grey
    from tokengrid.readers.upright import PlacedWords

# A container's members leave the worker in lots of about this size.
_LOT_MEMBERS = 16
_LOT_BYTES = 16 * 2**20

Member = File | Failure

_unpacking: Iterator[Member] | None = None


class Settings(Struct, frozen=True):
    """How to read. With `refer_scans`, a file is given back as soon as it needs OCR.

    With `draft`, scans are read in haste, and need a second look.
    """

    ocr: OcrMode = "auto"
    embedded: EmbeddedMode = "never"
    ocr_threads: int = 1
    refer_scans: bool = False
    draft: bool = False


class Referral(Enum):
    """Why a file was given back unread."""

    SCAN = auto()
    LARGE_CONTAINER = auto()


def read_any(file: File, settings: Settings) -> Reading | Failure | Referral | list[Member]:
    """Read a file, or give the members of a container."""
    with closing(_members(file)) as members:
        lot = _take_lot(members)
        if next(members, None):
            return Referral.LARGE_CONTAINER
    if isinstance(first := lot[0], File) and first.part is None:
        return read_one(first, settings)
    return lot


def read_one(file: File, settings: Settings) -> Reading | Failure | Referral:
    """Read a file as one document."""
    ocr = _WatchedOcr(
        settings.ocr, settings.ocr_threads, settings.draft, refer=settings.refer_scans
    )
    try:
        reading = read_content(file, ocr, ocr.end_page, settings.embedded)
    except DocumentError as error:
        return file.failed(error)
    except _NeedsOcrError:
        return Referral.SCAN
    return replace(reading, ocr_pages=sum(ocr.used_on_page))


def start_unpacking(file: File) -> list[Member]:
    """The first lot of a container's members. The worker must serve this container alone."""
    global _unpacking
    _unpacking = _members(file)
    return go_on_unpacking()


def go_on_unpacking() -> list[Member]:
    """The next lot, which is empty at the end."""
    if _unpacking is None:
        message = "the reader ended while it unpacked the file; its further members were not read"
        raise DocumentError(ErrorCode.READER_CRASHED, message)
    return _take_lot(_unpacking)


def _members(file: File) -> Generator[Member, None, None]:
    """A file that is no container is its own only member."""
    try:
        with file.open() as stream:
            # An archive stays on disk, so that more members need no more memory.
            if is_zip(stream.read(4)):
                stream.seek(0)
                file, found = replace(file, sha256=file.digest()), parts(stream)
            else:
                file = file.loaded()
                found = parts(file.read())
            for name, content in found:
                restart_clock()
                if isinstance(content, DocumentError):
                    yield replace(file, part=name).failed(content)
                else:
                    yield replace(file, part=name, content=content)
    except DocumentError as error:
        yield file.failed(error)


def _take_lot(members: Iterator[Member]) -> list[Member]:
    lot, size = [], 0
    for member in members:
        lot.append(member)
        size += len(member.read()) if isinstance(member, File) else 0
        if len(lot) == _LOT_MEMBERS or size >= _LOT_BYTES:
            break
    return lot


class _NeedsOcrError(Exception):
    pass


@dataclass(frozen=True, kw_only=True)
class _WatchedOcr(Ocr):
    refer: bool
    used_on_page: list[bool] = field(default_factory=lambda: [False], compare=False)

    def require(self, reason: str) -> None:
        super().require(reason)
        if self.refer:
            raise _NeedsOcrError

    def read(self, picture: Grey, width: float, height: float) -> PlacedWords:
        if self.refer:
            raise _NeedsOcrError
        self.used_on_page[-1] = True
        return super().read(picture, width, height)

    def end_page(self) -> None:
        self.used_on_page.append(False)
        restart_clock()
