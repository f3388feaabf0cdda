"""Which invoice a correction belongs to, whatever its file is called by now."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tokengrid.result import Outcome, Result


class Key(Struct, frozen=True, gc=False):
    """An invoice by its file's hash, part and pages.

    `copy` tells identical files apart, so that one can be booked and the other rejected. It is
    the name that the file had when a person first worked on it.
    """

    sha256: str
    part: str | None
    pages: tuple[int, int] | None
    copy: str

    @property
    def content(self) -> "Key":
        """The same for all copies."""
        return replace(self, copy="")


def own_keys(outcomes: Iterable[Outcome]) -> Iterator[Key]:
    """A different key for each outcome, under its present name."""
    earlier: Counter[Key] = Counter()
    for outcome in outcomes:
        key = key_of(outcome)
        earlier[key] += 1
        yield key if earlier[key] == 1 else replace(key, copy=f"{key.copy} ({earlier[key]})")


def inherit(keys: Sequence[Key], known: Iterable[Key]) -> list[Key]:
    """Give the `known` keys of files that were moved or renamed to their new names, in order."""
    present, known = set(keys), dict.fromkeys(known)
    vacant: defaultdict[Key, list[Key]] = defaultdict(list)
    for key in known:
        if key not in present:
            vacant[key.content].append(key)
    return [
        former.pop(0) if key not in known and (former := vacant.get(key.content)) else key
        for key in keys
    ]


def key_of(outcome: Outcome) -> Key:
    """Its key, unless the same file stands among the results twice."""
    # Without a file's hash, only the very same outcome is surely the same invoice.
    sha256 = outcome.sha256 or hashlib.sha256(msgspec.json.encode(outcome)).hexdigest()
    pages = None
    if isinstance(outcome, Result) and outcome.pages:
        pages = outcome.page_range or (1, len(outcome.pages))
    return Key(sha256, outcome.part, pages, outcome.source or outcome.id or "")
