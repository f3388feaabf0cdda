"""What each kind of container lists, and how much of it one file may hold."""

from collections.abc import Iterable
from dataclasses import dataclass

MAX_MEMBERS = 50_000
MAX_DEPTH = 8
MAX_UNPACKED_BYTES = 2 * 2**30


@dataclass(frozen=True)
class Member:
    """Nothing is unpacked until `chunks` is iterated, which may raise `DocumentError`."""

    name: str
    chunks: Iterable[bytes]
