"""Walks through containers within containers, in memory and within the limits of one file."""

from collections.abc import Iterator
from typing import IO, NamedTuple

from tokengrid.errors import DocumentError, ErrorCode
from tokengrid.readers.containers.kinds import members_of
from tokengrid.readers.containers.member import MAX_DEPTH, MAX_MEMBERS, MAX_UNPACKED_BYTES, Member
from tokengrid.readers.containers.names import named
from tokengrid.readers.limits import MAX_FILE_BYTES


class Part(NamedTuple):
    """A file that is no container, or why it cannot be had. The outermost file has no name."""

    name: str | None
    content: bytes | DocumentError


def parts(data: bytes | IO[bytes]) -> Iterator[Part]:
    """Yield at least one part, each unpacked only when it is asked for.

    A file that is no container is its own only part. A stream must be that of a ZIP archive.
    """
    try:
        yield from _Unpacking().walk(data, None, 0)
    except _SpentError as error:
        yield Part(None, DocumentError(ErrorCode.LIMIT_EXCEEDED, str(error)))


def find_part(data: bytes, name: str | None) -> bytes:
    """The content that `parts` gives under `name`. Only the containers around it are unpacked.

    Raises `DocumentError`.
    """
    if name is None:
        return data
    try:
        found = _Unpacking().find(data, name, 0)
    except _SpentError as error:
        raise DocumentError(ErrorCode.LIMIT_EXCEEDED, str(error)) from None
    if found is None:
        raise DocumentError(ErrorCode.UNREADABLE_FILE, "the file no longer holds this part")
    return found


class _SpentError(Exception):
    """A limit of the whole file is reached, which ends the walk at every depth."""


class _Unpacking:
    """Counts what all the containers of one file have given so far."""

    def __init__(self) -> None:
        self._members = self._bytes = 0

    def walk(self, data: bytes | IO[bytes], name: str | None, depth: int) -> Iterator[Part]:
        try:
            members = _named_members(data, depth)
            if members is None and isinstance(data, bytes):
                yield Part(name, data)
            for inner_name, member in members or ():
                self._count_member()
                path = inner_name if name is None else f"{name}/{inner_name}"
                try:
                    yield from self.walk(self._unpack(member), path, depth + 1)
                except DocumentError as error:
                    yield _failed(path, error)
        except DocumentError as error:
            yield _failed(name, error)

    def find(self, data: bytes, wanted: str, depth: int) -> bytes | None:
        for name, member in _named_members(data, depth) or ():
            if wanted == name:
                return self._unpack(member)
            if wanted.startswith(f"{name}/"):
                return self.find(self._unpack(member), wanted.removeprefix(f"{name}/"), depth + 1)
        return None

    def _unpack(self, member: Member) -> bytes:
        chunks, size = [], 0
        for chunk in member.chunks:
            size += len(chunk)
            self._bytes += len(chunk)
            if self._bytes > MAX_UNPACKED_BYTES:
                raise _SpentError(
                    f"the file unpacks to more than {MAX_UNPACKED_BYTES:,} bytes; "
                    "its further members were not read"
                )
            if size > MAX_FILE_BYTES:
                raise DocumentError(
                    ErrorCode.LIMIT_EXCEEDED,
                    f"the member unpacks to more than {MAX_FILE_BYTES:,} bytes",
                )
            chunks.append(chunk)
        return b"".join(chunks)

    def _count_member(self) -> None:
        self._members += 1
        if self._members > MAX_MEMBERS:
            raise _SpentError(
                f"the file has more than {MAX_MEMBERS:,} members; the further ones were not read"
            )


def _named_members(data: bytes | IO[bytes], depth: int) -> Iterator[tuple[str, Member]] | None:
    members = members_of(data)
    if members is None:
        return None
    if depth >= MAX_DEPTH:
        raise DocumentError(
            ErrorCode.LIMIT_EXCEEDED, f"containers are nested more than {MAX_DEPTH} deep"
        )
    return named(members)


def _failed(name: str | None, error: DocumentError) -> Part:
    # A new error, as the traceback of the caught one would keep the member's bytes.
    return Part(name, DocumentError(error.code, error.message))
