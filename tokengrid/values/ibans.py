"""IBANs, by the shapes in python-stdnum's copy of the IBAN registry.

Importing stdnum takes longer than reading an invoice, so it waits for the first IBAN.
"""

import re
from functools import cache, lru_cache

from tokengrid.values.characters import as_digits, plain
from tokengrid.values.identifiers import without_caption

_START = re.compile(r"[A-Z](?:(?<![A-Za-z0-9].)|(?<=IBAN.))[A-Z](?=\s?\d\d)")
_MISREAD_CHARACTERS = 2
_CLASSES = {"n": "[0-9]", "a": "[A-Z]", "c": "[A-Za-z0-9]"}
_NOT_ALPHANUMERIC = re.compile(r"[^A-Za-z0-9]")


def find_ibans(text: str) -> list[re.Match[str]]:
    """Runs that have the shape and length of their country's IBAN. Check digits may be wrong."""
    found: list[re.Match[str]] = []
    for start in _START.finditer(text):
        if found and start.start() < found[-1].end():
            continue
        if (pattern := _pattern(start[0])) and (match := pattern.match(text, start.start())):
            found.append(match)
    return found


def read_iban(text: str) -> str | None:
    """The IBAN in capitals and without spaces, or the account number as it stands."""
    text = plain(text)
    if found := find_ibans(text):
        return _NOT_ALPHANUMERIC.sub("", found[0][0]).upper()
    account = _NOT_ALPHANUMERIC.sub("", without_caption(text)).removeprefix("IBAN")
    if not any(map(str.isdigit, account)):
        return None
    mended = _mend(account)
    return mended if mended and is_valid_iban(mended) else account.upper()


def starts_iban(value: str) -> bool:
    """Whether a compact value starts as the IBANs of some country do, and is about as long."""
    shape = _shapes().get(value[:2]) if _START.match(value) else None
    return shape is not None and abs(len(value) - 2 - len(shape)) <= _MISREAD_CHARACTERS


def is_valid_iban(value: str) -> bool:
    """Whether a compact IBAN has its country's shape and the right check digits."""
    pattern = _pattern(value[:2]) if _START.match(value) else None
    return bool(pattern and pattern.fullmatch(value) and _passes_mod_97(value[4:] + value[:4]))


@lru_cache(maxsize=256)  # Decoding and review both ask.
def _passes_mod_97(rearranged: str) -> bool:
    from stdnum.iso7064 import mod_97_10

    return bool(mod_97_10.is_valid(rearranged))


def _mend(account: str) -> str | None:
    """The account with OCR's look-alikes made digits wherever its country allows only digits."""
    country, rest = account[:2].upper(), account[2:]
    shape = _shapes().get(country, "")
    if len(shape) != len(rest):
        return None
    mended = (as_digits(c) if kind == "n" else c for c, kind in zip(rest, shape, strict=True))
    return country + "".join(mended).upper()


@cache
def _shapes() -> dict[str, str]:
    """By country, one letter for each character after the code: n digit, a letter, c either."""
    from stdnum import numdb

    return {
        country: "nn" + re.sub(r"(\d+)!(.)", lambda run: run[2] * int(run[1]), entry["bban"])
        for _, country, _, entry, _ in numdb.get("iban").prefixes
    }


@cache  # Bounded: callers pass two capital letters.
def _pattern(country: str) -> re.Pattern[str] | None:
    shape = _shapes().get(country)
    if not shape:
        return None
    runs = (run[0] for run in re.finditer("n+|a+|c+", shape))
    return re.compile(country + "".join(rf"(?:[\s.-]?{_CLASSES[r[0]]}){{{len(r)}}}" for r in runs))
