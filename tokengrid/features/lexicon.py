"""What the network is told about a word's text: wordpieces, then traits. Compiled by Cython."""

import re
import string
import struct
import unicodedata
from collections.abc import Callable
from typing import TypeVar

import cython
import numpy as np
from tokenizers import Tokenizer

from tokengrid.arrays import Floats, Ints
from tokengrid.features.traits import TRAIT_BUCKETS as TRAIT_BUCKETS
from tokengrid.features.traits import meaning, shape_traits, trigram_traits
from tokengrid.network.architecture import Architecture

PADDING, UNKNOWN = 0, 1
SHAPE_TRAITS = 4
TRAITS = 18  # trigrams, then the shape traits
_ALPHABET = {c: UNKNOWN + 1 + i for i, c in enumerate(string.printable.strip() + "€£")}
CHARACTER_CLASSES = 1 + len(_ALPHABET)  # their ids start at UNKNOWN

_Value = TypeVar("_Value")

_CACHED_WORDS = 2**15
_CHARACTERS = 48  # nothing further into a word is looked at
_ZEROS = bytes.maketrans(b"123456789", b"000000000")
_BARE_LETTERS = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "’": "'"})
_ACCENTS = re.compile("[\u0300-\u036f\ud800-\udfff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


@cython.ccall
def fold(text: str) -> str:
    """Lower case, no accents and every digit 0: the differences that say nothing of a tag."""
    text = text.casefold()
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).translate(_BARE_LETTERS)
    return _zeroed(text)


class Lexicon:
    """Looks words up, remembering recent ones."""

    def __init__(self, tokenizer: Tokenizer, architecture: Architecture) -> None:
        self._pre_tokenizer, self._tokenize = tokenizer.pre_tokenizer, tokenizer.model.tokenize
        self._size = architecture.pieces_per_word
        self._folds = architecture.kind == "compact"
        self._spells = architecture.reads_characters
        self._pack = struct.Struct(f"{self._size + TRAITS - 1}i").pack
        self._entries: dict[str, bytes] = {}
        # Numbers seldom recur, but their spelling does.
        self._spellings: dict[str, bytes] = {}
        self._pieces: dict[str, tuple[int, ...]] = {}
        self._parts: dict[str, int] = {}

    def look_up(self, texts: list[str]) -> tuple[Ints, Floats]:
        """Return ids `[n, pieces + TRAITS]`, and each word's identity and magnitude `[n, 2]`."""
        known: dict[str, bytes] = self._entries
        rows = b"".join([known.get(text) or self._entry(text[:_CHARACTERS]) for text in texts])
        entries = np.frombuffer(rows, np.int32).reshape(len(texts), self._size + TRAITS + 2)
        return entries[:, :-2].copy(), entries.view(np.float32)[:, -2:].copy()

    def _entry(self, text: str) -> bytes:
        spelling: bytes
        if text.isalpha():
            spelling = self._spelling(text)
        else:
            spelling = _recall(
                self._spellings, _zeroed(text) if self._folds else text, self._spelling
            )
        return _remember(self._entries, text, spelling + meaning(text))

    def _spelling(self, text: str) -> bytes:
        folded = fold(text)
        # Half a surrogate pair is no text to the tokenizer. Folding drops it.
        pieces = self._split(folded if self._folds else _SURROGATE.sub("\ufffd", text))
        if self._spells:
            return self._pack(*_by_character(text, pieces, self._size))
        ids: list[int] = _fit(pieces, self._size)
        ids += _fit(trigram_traits(folded), TRAITS - SHAPE_TRAITS)
        ids += shape_traits(text)
        return self._pack(*ids)

    def _split(self, text: str) -> list[int]:
        """The tokenizer's ids. Its first stage is slow, so that is only asked about characters."""
        if text.isalpha():
            return [piece.id for piece in self._tokenize(text)]
        ids: list[int] = []
        count_parts, part_pieces = self._parts_about, self._part_pieces
        start: cython.Py_ssize_t = 0
        for at in range(len(text)):
            parts: cython.int = _recall(self._parts, text[at], count_parts)
            if parts > 1:
                if at > start:
                    ids.extend(_recall(self._pieces, text[start:at], part_pieces))
                if parts > 2:
                    ids.extend(_recall(self._pieces, text[at], part_pieces))
                start = at + 1
        if start < len(text):
            ids.extend(_recall(self._pieces, text[start:], part_pieces))
        return ids or [UNKNOWN]

    def _part_pieces(self, part: str) -> tuple[int, ...]:
        return tuple([piece.id for piece in self._tokenize(part)])

    def _parts_about(self, character: str) -> int:
        """Between two letters: 1 if it joins them, 2 if it is a space, 3 if it stands alone."""
        return len(self._pre_tokenizer.pre_tokenize_str(f"a{character}a"))


@cython.cfunc
def _recall(cache: dict[str, _Value], key: str, make: Callable[[str], _Value]) -> _Value:
    return cache.get(key) or _remember(cache, key, make(key))


@cython.cfunc
def _remember(cache: dict[str, _Value], key: str, value: _Value) -> _Value:
    """A full cache starts afresh, which costs less than to keep track of what was used last."""
    if len(cache) >= _CACHED_WORDS:
        cache.clear()
    cache[key] = value
    return value


@cython.cfunc
def _zeroed(text: str) -> str:
    """With 0 for each ASCII digit. Bytes are translated several times as fast as characters."""
    if text.isalpha():
        return text
    translated: bytes = text.encode("utf-8", "surrogatepass").translate(_ZEROS)
    return translated.decode("utf-8", "surrogatepass")


def _by_character(text: str, pieces: list[int], size: int) -> list[int]:
    """Pieces, and characters where other networks get traits. `size` must be below `TRAITS`.

    Both are stretched over the same places, so that one grid indexes both.
    """
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", text))
    characters = [_ALPHABET.get(character, UNKNOWN) for character in bare] or [UNKNOWN]
    places = min(len(characters), size)
    ids = [PADDING] * (size + TRAITS - 1)
    for start, row in ((0, pieces), (size, characters)):
        ids[start : start + places] = [row[i * len(row) // places] for i in range(places)]
    return ids


@cython.cfunc
def _fit(ids: list[int], size: cython.Py_ssize_t) -> list[int]:
    """Pad to `size`, or keep both ends: a compound's meaning is often in its last part."""
    if len(ids) > size:
        return ids[: size - size // 2] + ids[-(size // 2) :]
    return ids + [PADDING] * (size - len(ids))
