"""What the network is told about a word's text: wordpieces, shape and letter trigrams."""

import math
import re
import string
import struct
import unicodedata
from functools import lru_cache
from zlib import crc32

import numpy as np
from tokenizers import Tokenizer

from tokengrid.arrays import Floats, Ints
from tokengrid.network.architecture import Architecture

PADDING, UNKNOWN = 0, 1
SHAPE_TRAITS = 4
TRAITS = 18  # trigrams, then the shape traits
TRAIT_BUCKETS = 8192
_ALPHABET = {c: UNKNOWN + 1 + i for i, c in enumerate(string.printable.strip() + "€£")}
CHARACTER_CLASSES = 1 + len(_ALPHABET)  # their ids start at UNKNOWN

_KINDS = 32  # the first traits say whether a word is money, zero, a year or a date
_SHAPE_BUCKETS = 1024
_CACHED_WORDS = 2**15
_CHARACTERS = 48  # nothing further into a word is looked at
# A table by code point is quicker than a dictionary; characters past its end stay as they are.
_ZEROS = ["0" if chr(code).isdigit() else chr(code) for code in range(128)]
_NO_MARKS = str.maketrans("", "", ".,'")
_BARE_LETTERS = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "’": "'"})
_ACCENTS = re.compile("[\u0300-\u036f\ud800-\udfff]")
_RUNS = re.compile(r"(.)\1+")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_MONEY = re.compile(r"\D{0,4}?(\d[\d.,']{0,14})[.,](\d\d)\D{0,4}")
_HOST = re.compile(r"(?:@|www\.|//(?!www))(\w+)")
_YEAR = re.compile(r"(?<!\d)(19[89]|20[0-4])\d(?!\d)")
_DATE = re.compile(r"(?<!\d)(\d{4}|[0-3]?\d)([./-])[0-3]?\d\2(\d{4}|\d\d?)(?!\d)")


def fold(text: str) -> str:
    """Lower case, no accents and every digit 0: the differences that say nothing of a tag."""
    text = text.casefold()
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).translate(_BARE_LETTERS)
    return text.translate(_ZEROS)


class Lexicon:
    """Looks words up, remembering recent ones."""

    def __init__(self, tokenizer: Tokenizer, architecture: Architecture) -> None:
        self._tokenizer, self._wordpieces = tokenizer, tokenizer.model
        self._pieces = architecture.pieces_per_word
        self._folds = architecture.kind == "compact"
        self._spells = architecture.reads_characters
        self._entry = lru_cache(_CACHED_WORDS)(self._make_entry)
        # Numbers seldom recur, but their spelling does.
        self._spelling = lru_cache(_CACHED_WORDS)(self._make_spelling)

    def look_up(self, texts: list[str]) -> tuple[Ints, Floats]:
        """Return ids `[n, pieces + TRAITS]`, and each word's identity and magnitude `[n, 2]`."""
        entries = np.frombuffer(b"".join(map(self._entry, texts)), np.int32)
        entries = entries.reshape(len(texts), -1)
        return entries[:, :-2], entries.view(np.float32)[:, -2:]

    def _make_entry(self, text: str) -> bytes:
        text = text[:_CHARACTERS]
        kind = cents = 0
        money = None
        if not text.isalpha():
            if money := _MONEY.fullmatch(text):
                cents = int(money[1].translate(_NO_MARKS) + money[2])
                kind = 1 if cents else 3
            kind += 4 * bool(_YEAR.search(text)) + 8 * bool(_DATE.search(text))
        identity = str(cents) if money else _identity(text)
        spelling = self._spelling(text.translate(_ZEROS) if self._folds else text)
        # 20 bits of the hash are exact as a float.
        return spelling + struct.pack("iff", 1 + kind, _hash(identity) >> 12, math.log1p(cents))

    def _make_spelling(self, text: str) -> bytes:
        folded = fold(text)
        ids = self._split(folded if self._folds else text) or [UNKNOWN]
        if self._spells:
            return _by_character(text, ids, self._pieces)
        pieces = _fit(ids, self._pieces)
        marked = f"<{folded}>"
        trigrams = dict.fromkeys([marked[i : i + 3] for i in range(len(folded))])
        traits = _fit(list(map(_trigram_trait, trigrams)), TRAITS - SHAPE_TRAITS)
        traits += _shape_traits("".join(map(_character_class, text)))
        return struct.pack(f"{len(pieces) + len(traits)}i", *pieces, *traits)

    def _split(self, text: str) -> list[int]:
        if text.isalpha():  # nothing to split at, so the tokenizer's slow first stages are skipped
            return [piece.id for piece in self._wordpieces.tokenize(text)]
        ids: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        return ids


@lru_cache(_CACHED_WORDS)
def _trigram_trait(trigram: str) -> int:
    return _SHAPE_BUCKETS + _hash(trigram) % (TRAIT_BUCKETS - _SHAPE_BUCKETS)


@lru_cache(_CACHED_WORDS)
def _character_class(character: str) -> str:
    return "A" if character.isupper() else "a" if character.isalpha() else character


@lru_cache(_CACHED_WORDS)
def _shape_traits(classes: str) -> tuple[int, ...]:
    outline = _RUNS.sub(r"\1", classes)
    case = "".join(sorted(set(classes) & set("Aa0")))
    shape = (f"outline {outline}", f"case {case}", f"length {min(len(classes), 20)}")
    return tuple(_KINDS + _hash(trait) % (_SHAPE_BUCKETS - _KINDS) for trait in shape)


def _by_character(text: str, pieces: list[int], size: int) -> bytes:
    """Pieces, and characters where other networks get traits. `size` must be below `TRAITS`.

    Both are stretched over the same places, so that one grid indexes both.
    """
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", text))
    characters = [_ALPHABET.get(character, UNKNOWN) for character in bare] or [UNKNOWN]
    places = min(len(characters), size)
    ids = np.full(size + TRAITS - 1, PADDING, np.int32)
    for start, row in ((0, pieces), (size, characters)):
        ids[start : start + places] = [row[i * len(row) // places] for i in range(places)]
    return ids.tobytes()


def _identity(text: str) -> str:
    """What two words share if they say the same.

    A word of letters goes by its start and a web or mail address by its host's, which links a
    company's name to its domain.
    """
    text = text.casefold()
    if text.isalpha():
        return text[:4]
    host = _HOST.search(text)
    bare = _NOT_ALPHANUMERIC.sub("", host[1] if host else text)
    return bare[:4] if host or bare.isalpha() else bare or text


def _hash(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def _fit(ids: list[int], size: int) -> list[int]:
    """Pad to `size`, or keep both ends: a compound's meaning is often in its last part."""
    if len(ids) > size:
        return ids[: size - size // 2] + ids[-(size // 2) :]
    return ids + [PADDING] * (size - len(ids))
