"""The hashed traits of a word: its letter trigrams, its shape, its kind and its identity.

Compiled by Cython.
"""

import re
import struct
from zlib import crc32

import cython
from cython.cimports.libc.math import log1p

TRAIT_BUCKETS = 8192
# The first traits say whether a word is money, zero, a year or a date. Then come the shapes.
_KINDS = cython.declare(cython.uint, 32)
_SHAPE_BUCKETS = cython.declare(cython.uint, 1024)
_TRIGRAM_BUCKETS = cython.declare(cython.uint, TRAIT_BUCKETS - _SHAPE_BUCKETS)

_MONEY = re.compile(r"\D{0,4}?\d[\d.,']{0,14}[.,]\d\d\D{0,4}")
_HOST = re.compile(r"(?:@|www\.|//(?!www))(\w+)")
_YEAR = re.compile(r"(?<!\d)(19[89]|20[0-4])\d(?!\d)")
_DATE = re.compile(r"(?<!\d)(\d{4}|[0-3]?\d)([./-])[0-3]?\d\2(\d{4}|\d\d?)(?!\d)")
_pack_meaning = struct.Struct("iff").pack

# The hash is CRC-32, taken a character at a time: a call of zlib costs more than a whole word.
_CRC_STEPS = cython.declare(cython.uint[256], [crc32(bytes([byte])) for byte in range(256)])
_OUTLINE = cython.declare(cython.uint, crc32(b"outline "))
_CASE = cython.declare(cython.uint, crc32(b"case "))
_LENGTHS = [crc32(f"length {length}".encode()) for length in range(21)]


def trigram_traits(folded: str) -> list[int]:
    """One for each distinct trigram of a word between its end marks."""
    marked = f"<{folded}>"
    traits = []
    # One bit for each hash so far, which spares nearly every search for an earlier occurrence.
    seen: cython.ulonglong = 0
    for at in range(len(folded)):
        crc = _fed(_fed(_fed(0, marked[at]), marked[at + 1]), marked[at + 2])
        bit: cython.ulonglong = cython.cast(cython.ulonglong, 1) << crc % 64
        if not seen & bit or marked.find(marked[at : at + 3]) == at:
            traits.append(_SHAPE_BUCKETS + crc % _TRIGRAM_BUCKETS)
        seen |= bit
    return traits


def shape_traits(text: str) -> list[int]:
    """For `Total:`, those of `outline Aa:`, `case Aa` and `length 6`."""
    outline, case = _OUTLINE, _CASE
    has_zero = has_upper = has_lower = False
    previous: cython.Py_UCS4 = " "
    kind: cython.Py_UCS4
    for kind in text:
        if kind.isupper():
            kind, has_upper = "A", True
        elif kind.isalpha():
            kind, has_lower = "a", True
        elif kind == "0":
            has_zero = True
        if kind != previous:
            outline, previous = _fed(outline, kind), kind
    case = _fed(case, "0") if has_zero else case
    case = _fed(case, "A") if has_upper else case
    case = _fed(case, "a") if has_lower else case
    return [_shape(outline), _shape(case), _shape(_LENGTHS[min(len(text), 20)])]


def meaning(text: str) -> bytes:
    """A word's kind, as a 32-bit integer, and its identity and magnitude, as floats."""
    groups = _digit_groups(text)  # they decide which patterns are worth trying
    kind: cython.int = 0
    cents: cython.longlong = 0
    if groups > 1 and _MONEY.fullmatch(text):
        for character in text:
            if character.isdecimal():
                digit: cython.int = int(character)
                cents = 10 * cents + digit
        kind = 1 if cents else 3
    identity = _hash(str(cents)) if kind else _identity(text)
    if groups and ("19" in text or "20" in text) and _YEAR.search(text):
        kind += 4
    if groups > 2 and _DATE.search(text):
        kind += 8
    # 20 bits of the hash are exact as a float.
    return _pack_meaning(1 + kind, identity >> 12, log1p(cents))


@cython.cfunc
def _digit_groups(text: str) -> cython.int:
    groups: cython.int = 0
    follows_digit = False
    for character in text:
        is_digit: cython.bint = character.isdecimal()
        if is_digit and not follows_digit:
            groups += 1
        follows_digit = is_digit
    return groups


@cython.cfunc
def _identity(text: str) -> cython.uint:
    """The hash of what two words share if they say the same.

    A word of letters goes by its start and a web or mail address by its host's, which links a
    company's name to its domain.
    """
    text = text.casefold()
    if text.isalpha():
        return _hash(text[:4])
    host = _HOST.search(text) if "@" in text or "www." in text or "//" in text else None
    name: str = host[1] if host else text
    whole: cython.uint = 0
    start: cython.uint = 0
    length: cython.int = 0
    has_number = False
    for character in name:
        if character.isalnum():
            whole, length = _fed(whole, character), length + 1
            start = whole if length <= 4 else start
            has_number = has_number or not character.isalpha()
    if host or (length and not has_number):
        return start
    return whole if length else _hash(text)


@cython.cfunc
def _shape(crc: cython.uint) -> cython.uint:
    return _KINDS + crc % (_SHAPE_BUCKETS - _KINDS)


@cython.cfunc
def _hash(text: str) -> cython.uint:
    crc: cython.uint = 0
    for character in text:
        crc = _fed(crc, character)
    return crc


@cython.cfunc
def _fed(crc: cython.uint, character: cython.Py_UCS4) -> cython.uint:
    """The hash of a text with one more character."""
    code: cython.uint = ord(character)
    if code < 128:
        return _CRC_STEPS[(crc ^ code) & 255] ^ (crc >> 8)
    return crc32(chr(code).encode("utf-8", "replace"), crc)
