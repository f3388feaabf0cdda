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


class PartFinder:
    """Finds what `parts` gives under a name. Only the containers around it are unpacked.

    A search goes on from the last one, so parts that are wanted in their order take one pass.
    """

    def __init__(self, data: bytes, depth: int = 0) -> None:
        self._data, self._depth = data, depth
        self._unseen: Iterator[tuple[str, Member]] = iter(())
        self._last: tuple[str, PartFinder] | None = None

    def find(self, name: str | None) -> bytes:
        """The part's content. Raises `DocumentError`."""
        try:
            return self._data if name is None else self._find(name, _Unpacking())
        except _SpentError as error:
            raise DocumentError(ErrorCode.LIMIT_EXCEEDED, str(error)) from None

    def _find(self, wanted: str, unpacking: "_Unpacking") -> bytes:
        if not (self._last and _holds(self._last[0], wanted)):
            name, member = self._member_with(wanted)
            self._last = name, PartFinder(unpacking.unpack(member), self._depth + 1)
        name, inner = self._last
        within = wanted.removeprefix(f"{name}/")
        return inner._data if wanted == name else inner._find(within, unpacking)

    def _member_with(self, wanted: str) -> tuple[str, Member]:
        for from_start in (False, True):
            if from_start:
                self._unseen = _named_members(self._data, self._depth) or iter(())
            for name, member in self._unseen:
                if _holds(name, wanted):
                    return name, member
        raise DocumentError(ErrorCode.UNREADABLE_FILE, "the file no longer holds this part")


def _holds(name: str, wanted: str) -> bool:
    return wanted == name or wanted.startswith(f"{name}/")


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
                    yield from self.walk(self.unpack(member), path, depth + 1)
                except DocumentError as error:
                    yield _failed(path, error)
        except DocumentError as error:
            yield _failed(name, error)

    def unpack(self, member: Member) -> bytes:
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
