"""What the network is told about a word's text: wordpieces, then traits. Compiled by Cython."""

import re
import string
import struct
import unicodedata
from collections.abc import Callable
from typing import Any

import cython
import numpy as np
from tokenizers import Token, Tokenizer

from tokengrid.arrays import Floats, Ints
from tokengrid.features.traits import TRAIT_BUCKETS as TRAIT_BUCKETS
from tokengrid.features.traits import meaning, shape_traits, trigram_traits
from tokengrid.network.architecture import Architecture

PADDING, UNKNOWN = 0, 1
SHAPE_TRAITS = 4
TRAITS = 18  # trigrams, then the shape traits
_ALPHABET = {c: UNKNOWN + 1 + i for i, c in enumerate(string.printable.strip() + "€£")}
CHARACTER_CLASSES = 1 + len(_ALPHABET)  # their ids start at UNKNOWN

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


@cython.final
@cython.cclass
class Lexicon:
    """Looks words up, remembering recent ones."""

    _pre_tokenize: Callable[[str], list[object]]
    _tokenize: Callable[[str], list[Token]]
    _pack: Callable[..., bytes]
    _size: cython.Py_ssize_t
    _folds: cython.bint
    _spells: cython.bint
    _entries: dict[str, bytes]
    _spellings: dict[str, bytes]  # numbers seldom recur, but their spelling does
    _pieces: dict[str, tuple[int, ...]]
    _parts: dict[str, int]

    def __init__(self, tokenizer: Tokenizer, architecture: Architecture) -> None:
        self._pre_tokenize = tokenizer.pre_tokenizer.pre_tokenize_str
        self._tokenize = tokenizer.model.tokenize
        self._size = architecture.pieces_per_word
        self._folds = architecture.kind == "compact"
        self._spells = architecture.reads_characters
        self._pack = struct.Struct(f"{self._size + TRAITS - 1}i").pack
        self._entries, self._spellings, self._pieces, self._parts = {}, {}, {}, {}

    def look_up(self, texts: list[str]) -> tuple[Ints, Floats]:
        """Return ids `[n, pieces + TRAITS]`, and each word's identity and magnitude `[n, 2]`."""
        rows = b"".join([self._entries.get(text) or self._entry(text) for text in texts])
        entries = np.frombuffer(rows, np.int32).reshape(len(texts), self._size + TRAITS + 2)
        return entries[:, :-2].copy(), entries.view(np.float32)[:, -2:].copy()

    @cython.cfunc
    def _entry(self, text: str) -> bytes:
        text = text[:_CHARACTERS]
        if text.isalpha():
            spelling = self._spelling(text)
        else:
            alike = _zeroed(text) if self._folds else text
            if not (spelling := self._spellings.get(alike, b"")):
                _remember(self._spellings, alike, spelling := self._spelling(alike))
        _remember(self._entries, text, entry := spelling + meaning(text))
        return entry

    @cython.cfunc
    def _spelling(self, text: str) -> bytes:
        folded = fold(text)
        # Half a surrogate pair is no text to the tokenizer. Folding drops it.
        pieces = self._split(folded if self._folds else _SURROGATE.sub("\ufffd", text))
        if self._spells:
            return self._pack(*_by_character(text, pieces, self._size))
        ids = _fit(pieces, self._size)
        ids.extend(_fit(trigram_traits(folded), TRAITS - SHAPE_TRAITS))
        ids.extend(shape_traits(text))
        return self._pack(*ids)

    @cython.cfunc
    def _split(self, text: str) -> list[int]:
        """The tokenizer's ids. Its first stage is slow, so that is only asked about characters."""
        if text.isalpha():
            return list(self._part_pieces(text))
        ids: list[int] = []
        start: cython.Py_ssize_t = 0
        for at in range(len(text)):
            parts = self._parts_about(text[at])
            if parts > 1:
                if at > start:
                    ids.extend(self._part_pieces(text[start:at]))
                if parts > 2:
                    ids.extend(self._part_pieces(text[at]))
                start = at + 1
        if start < len(text):
            ids.extend(self._part_pieces(text[start:]))
        return ids or [UNKNOWN]

    @cython.cfunc
    def _part_pieces(self, part: str) -> tuple[int, ...]:
        if not (ids := self._pieces.get(part)):
            ids = tuple([piece.id for piece in self._tokenize(part)])
            _remember(self._pieces, part, ids)
        return ids

    @cython.cfunc
    def _parts_about(self, character: str) -> cython.int:
        """Between two letters: 1 if it joins them, 2 if it is a space, 3 if it stands alone."""
        if not (parts := self._parts.get(character)):
            _remember(self._parts, character, parts := len(self._pre_tokenize(f"a{character}a")))
        return parts


@cython.cfunc
def _remember(cache: dict[str, Any], key: str, value: object) -> cython.void:
    """A full cache starts afresh, which costs less than to keep track of what was used last."""
    if len(cache) >= _CACHED_WORDS:
        cache.clear()
    cache[key] = value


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
    """Pad in place to `size`, or keep both ends: a compound's meaning is often in its last part."""
    if len(ids) > size:
        return ids[: size - size // 2] + ids[-(size // 2) :]
    while len(ids) < size:
        ids.append(PADDING)
    return ids
