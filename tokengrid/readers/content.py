"""A file's bytes, and what kind of file they are, whatever its name says."""

import codecs
import hashlib
import io
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from tokengrid.errors import DocumentError, ErrorCode
from tokengrid.readers.limits import MAX_FILE_BYTES, require_at_most
from tokengrid.result import Failure, failure

_IMAGE_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*", b"II+\0", b"MM\0+", b"GIF8")
_HEIF_BRANDS = (b"hei", b"hev", b"mif", b"msf", b"avi")


class File(Struct, frozen=True):
    """What is to be read: a path, or bytes. `source` is its name in the outcomes.

    A member of an archive or e-mail also has its `part`, and the `sha256` of the whole file.
    """

    content: Path | bytes
    source: str | None = None
    part: str | None = None
    sha256: str | None = None

    @classmethod
    def at(cls, path: Path) -> Self:
        """The file on disk. A worker may have been started in another folder."""
        return cls(path.absolute(), source_name(path))

    @contextmanager
    def open(self) -> Iterator[io.BytesIO | io.BufferedReader]:
        """The content, if it is that of a regular file within the size limit."""
        if isinstance(self.content, bytes):
            require_at_most(MAX_FILE_BYTES, len(self.content), "bytes")
            yield io.BytesIO(self.content)
            return
        try:
            status = self.content.stat()
            if not stat.S_ISREG(status.st_mode):
                raise DocumentError(ErrorCode.UNREADABLE_FILE, "not a regular file")
            require_at_most(MAX_FILE_BYTES, status.st_size, "bytes")
            with self.content.open("rb") as stream:
                yield stream
        except OSError as error:
            raise DocumentError(
                ErrorCode.UNREADABLE_FILE, f"cannot read the file: {error.strerror}"
            ) from None

    def read(self) -> bytes:
        """All of the content. Bytes that are in memory already are not copied."""
        with self.open() as stream:
            return stream.read()

    def digest(self) -> str:
        """The hash that its outcomes carry."""
        if self.sha256:
            return self.sha256
        if isinstance(self.content, bytes):
            return hashlib.sha256(self.content).hexdigest()
        with self.open() as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    def loaded(self) -> Self:
        """The same with its content in memory and its hash known."""
        file = replace(self, content=self.read())
        return replace(file, sha256=file.digest())

    def failed(self, error: DocumentError) -> Failure:
        """This file's outcome, with its hash where it can be read."""
        sha256 = None
        with suppress(DocumentError):
            sha256 = self.digest()
        outcome = failure(error.code, error.message)
        return replace(outcome, source=self.source, part=self.part, sha256=sha256)


def source_name(path: Path) -> str:
    """The path as text that JSON can hold, even where the file's name is not UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")


def is_image(data: bytes) -> bool:
    """Whether this is PNG, JPEG, TIFF, GIF, WebP, BMP, HEIC or AVIF."""
    is_heif = data[4:8] == b"ftyp" and data[8:11] in _HEIF_BRANDS
    is_bmp = data.startswith(b"BM") and data[6:10] == bytes(4)
    return data.startswith(_IMAGE_SIGNATURES) or data[8:15] == b"WEBPVP8" or is_bmp or is_heif


def is_pdf(data: bytes) -> bool:
    """Whether this is a PDF. Viewers allow a kilobyte of anything before its header."""
    return b"%PDF-" in data[:1029] and not is_json(data) and not is_zip(data)


def is_zip(data: bytes) -> bool:
    """Whether this starts as a ZIP archive does."""
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08"))


def is_json(data: bytes) -> bool:
    """Whether this starts as a JSON object or array does."""
    return data[:4096].removeprefix(codecs.BOM_UTF8).lstrip().startswith((b"{", b"["))
