"""The members of a ZIP archive."""

import struct
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from typing import IO

from tokengrid.errors import DocumentError, ErrorCode
from tokengrid.readers.containers.kinds import OFFICE_DOCUMENT
from tokengrid.readers.containers.member import MAX_MEMBERS, Member
from tokengrid.readers.limits import require_at_most

_CHUNK_BYTES = 2**16
_DIRECTORY_ENTRY = b"PK\x01\x02"
_ENCRYPTED_FLAG = 1
# zipfile sets no bound on what one piece of bzip2 or LZMA expands to.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ADDED_FILES = (".ds_store", "thumbs.db", "desktop.ini")
# Only Microsoft Office, OpenDocument and iWork files have these members.
_OFFICE_MARKS = (
    {"[Content_Types].xml", "_rels/.rels"},
    {"mimetype", "content.xml"},
    {"Index/Document.iwa"},
)
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    NotImplementedError,
    OSError,
    OverflowError,
    ValueError,
)


def archive_members(stream: IO[bytes]) -> Iterator[Member]:
    """Yield each file in the archive's own order, without those that archivers add."""
    # Counted first, as zipfile builds an object for every entry before it shows any.
    chunks = iter(partial(stream.read, _CHUNK_BYTES), b"")
    require_at_most(MAX_MEMBERS, sum(chunk.count(_DIRECTORY_ENTRY) for chunk in chunks), "members")
    try:
        archive = zipfile.ZipFile(stream)
    except _DAMAGE:
        raise DocumentError(
            ErrorCode.CORRUPT_FILE, "the ZIP archive is damaged or truncated"
        ) from None
    if any(marks <= archive.NameToInfo.keys() for marks in _OFFICE_MARKS):
        raise DocumentError(ErrorCode.UNSUPPORTED_FORMAT, OFFICE_DOCUMENT)
    is_empty = True
    for entry in archive.infolist():
        name = entry.filename.replace("\\", "/")
        if not name.endswith("/") and not _is_added(name):
            is_empty = False
            yield Member(name, _chunks(archive, entry))
    if is_empty:
        raise DocumentError(ErrorCode.EMPTY_FILE, "the ZIP archive holds no files")


def _is_added(name: str) -> bool:
    *folders, file = name.split("/")
    return "__MACOSX" in folders or file.startswith("._") or file.lower() in _ADDED_FILES


def _chunks(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    if entry.flag_bits & _ENCRYPTED_FLAG:
        raise DocumentError(
            ErrorCode.UNSUPPORTED_FORMAT,
            "the member is encrypted; unpack the archive with its password",
        )
    if entry.compress_type not in _METHODS:
        raise DocumentError(
            ErrorCode.UNSUPPORTED_FORMAT,
            "the member is compressed with another method than Deflate; unpack the archive",
        )
    try:
        with archive.open(entry) as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                yield chunk
    except _DAMAGE:
        raise DocumentError(ErrorCode.CORRUPT_FILE, "the member is damaged") from None
