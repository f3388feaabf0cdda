"""Walks through containers within containers, in memory and within the limits of one file."""

from collections.abc import Iterator
from typing import NamedTuple

from tokengrid.errors import DocumentError, ErrorCode
from tokengrid.readers.containers.kinds import members_of
from tokengrid.readers.containers.member import MAX_DEPTH, MAX_MEMBERS, MAX_UNPACKED_BYTES, Member
from tokengrid.readers.containers.names import named
from tokengrid.readers.limits import MAX_FILE_BYTES


class Part(NamedTuple):
    """A file that is no container, or why it cannot be had. The outermost file has no name."""

    name: str | None
    content: bytes | DocumentError


def parts(data: bytes) -> Iterator[Part]:
    """Yield at least one part, each unpacked only when it is asked for.

    A file that is no container is its own only part.
    """
    try:
        yield from _Unpacking().walk(Member("", [data]), None, 0)
    except _SpentError as error:
        yield Part(None, DocumentError(ErrorCode.LIMIT_EXCEEDED, str(error)))


def find_part(data: bytes, name: str | None) -> bytes:
    """The content that `parts` gives under `name`. Only the containers around it are unpacked.

    Raises `DocumentError`.
    """
    if name is None:
        return data
    try:
        found = _Unpacking().find(Member("", [data]), name, 0)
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

    def walk(self, member: Member, name: str | None, depth: int) -> Iterator[Part]:
        try:
            opened = self._open(member, depth)
            if isinstance(opened, bytes):
                yield Part(name, opened)
                return
            for inner_name, inner in named(opened):
                self._count_member()
                path = inner_name if name is None else f"{name}/{inner_name}"
                yield from self.walk(inner, path, depth + 1)
        except DocumentError as error:
            # A new error, as the traceback of the caught one would keep the member's bytes.
            yield Part(name, DocumentError(error.code, error.message))

    def find(self, container: Member, wanted: str, depth: int) -> bytes | None:
        opened = self._open(container, depth)
        if isinstance(opened, bytes):
            return None
        for name, member in named(opened):
            if wanted == name:
                return self._unpack(member)
            if wanted.startswith(f"{name}/"):
                return self.find(member, wanted.removeprefix(f"{name}/"), depth + 1)
        return None

    def _open(self, member: Member, depth: int) -> bytes | Iterator[Member]:
        members = member.members
        if members is None:
            data = self._unpack(member) if depth else b"".join(member.chunks)
            members = members_of(data)
            if members is None:
                return data
        if depth >= MAX_DEPTH:
            raise DocumentError(
                ErrorCode.LIMIT_EXCEEDED, f"containers are nested more than {MAX_DEPTH} deep"
            )
        return members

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
