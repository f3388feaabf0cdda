"""A share of a run's files, for one of several machines."""

import hashlib
import re
from typing import NamedTuple, Self

from tokengrid.errors import TokengridError


class Shard(NamedTuple):
    """The share with this `number`, from 0, of `total`. The default is all of the files."""

    number: int = 0
    total: int = 1

    @classmethod
    def parse(cls, text: str) -> Self:
        """From `I/N`."""
        given = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
        if not given or int(given[1]) >= int(given[2]):
            raise TokengridError(f"--shard takes I/N, with I from 0 to N - 1, not {text!r}")
        return cls(int(given[1]), int(given[2]))

    def holds(self, source: str) -> bool:
        """By the name alone. Stored results rely on this hash, so it must never change."""
        if self.total == 1:
            return True
        digest = hashlib.blake2b(source.encode(), digest_size=8).digest()
        return int.from_bytes(digest) % self.total == self.number
