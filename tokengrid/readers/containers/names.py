"""Names by which each member can be told from the others, and found again."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate

from tokengrid.readers.containers.member import Member

_MAX_CHARACTERS = 255


def named(members: Iterable[Member]) -> Iterator[tuple[str, Member]]:
    """Give each member a printable name that no other has, and that is no other's folder.

    So "a.zip/b.pdf" means either a member of that name or one inside "a.zip", never both.
    """
    files: set[str] = set()
    folders: set[str] = set()
    repeats: Counter[str] = Counter()
    for member in members:
        wanted = _printable(member.name[-_MAX_CHARACTERS:]) or "attachment"
        if not files.isdisjoint(_folders(wanted)):
            wanted = wanted.replace("/", "_")
        name = wanted
        while name in files or name in folders:
            repeats[wanted] += 1
            name = _numbered(wanted, repeats[wanted] + 1)
        files.add(name)
        folders.update(_folders(name))
        yield name, member


def _printable(name: str) -> str:
    if name.isprintable():
        return name
    return "".join(letter if letter.isprintable() else " " for letter in name)


def _folders(name: str) -> Iterator[str]:
    return accumulate(name.split("/")[:-1], "{}/{}".format)


def _numbered(name: str, number: int) -> str:
    stem, dot, suffix = name.rpartition(".")
    return f"{stem} ({number}).{suffix}" if dot and "/" not in suffix else f"{name} ({number})"
