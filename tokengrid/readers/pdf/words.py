"""Glyphs become words. Distances are in ems: multiples of the font size."""

import re
import unicodedata
from dataclasses import replace

import numpy as np

from tokengrid.arrays import Floats, Ints, true_at
from tokengrid.readers.pdf.glyphs import Glyphs
from tokengrid.readers.pdf.raised import with_raised_digits_read
from tokengrid.readers.pdf.spacing import cut, rectangles, word_starts
from tokengrid.readers.upright import NO_WORDS, PlacedWords

_OVERPRINT = 0.1
# PDFium can list an accent anywhere on its line; this many glyphs either way are searched.
_ACCENT_REACH = 200

_SOFT_HYPHEN = 0xAD
_ACCENTS = {mark: unicodedata.normalize("NFKD", mark)[-1] for mark in "¨¯´¸˘˙˚˛˜˝"}
_ACCENTS |= {"`": "\u0300", "ˆ": "\u0302", "ˇ": "\u030c", "~": "\u0303", "^": "\u0302"}
_ACCENTS |= {chr(code): chr(code) for code in range(0x300, 0x329)}
_ACCENT = re.compile(f"[{re.escape(''.join(_ACCENTS))}]")
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")


def group_words(glyphs: Glyphs | None) -> PlacedWords:
    """Split at spaces and gaps, join letter-spaced text and drop what is printed twice."""
    if glyphs is None or not len(glyphs.codes):
        return NO_WORDS
    glyphs = with_raised_digits_read(_with_accents_on_letters(_without_doubled_letters(glyphs)))
    starts = word_starts(glyphs)
    centres, sizes = rectangles(glyphs, starts)
    cos, sin = glyphs.directions.take(starts, axis=0).T
    texts = cut(_letters(glyphs), starts.tolist())
    if not _is_clean(glyphs.letters):
        texts = [text if _is_clean(text) else _clean(text) for text in texts]
    words = PlacedWords(texts, centres, sizes, np.arctan2(sin, cos))
    single = _single_printings(texts, centres, sizes[:, 1])
    return words if len(single) == len(texts) else words.take(single)


def _offsets(steps: Floats, directions: Floats) -> tuple[Floats, Floats]:
    """Steps on the page, as distances along and across the text."""
    (x, y), (cos, sin) = steps.T, directions.T
    return x * cos + y * sin, y * cos - x * sin


def _without_doubled_letters(glyphs: Glyphs) -> Glyphs:
    """Fake bold repeats a letter a hair further on. The letters of a ligature share one origin."""
    repeats = true_at(glyphs.codes[1:] == glyphs.codes[:-1]) + 1
    steps = glyphs.origins[repeats] - glyphs.origins[repeats - 1]
    shifts = np.hypot(*steps.T) / glyphs.ems[repeats]
    keep = np.ones(len(glyphs.codes), bool)
    keep[repeats] = (shifts == 0) | (shifts >= _OVERPRINT)
    return glyphs.select(keep)


def _with_accents_on_letters(glyphs: Glyphs) -> Glyphs:
    """TeX and its like print "é" as two glyphs in one place."""
    accents = [found.start() for found in _ACCENT.finditer(glyphs.letters)]
    if not accents:
        return glyphs
    codes, keep = glyphs.codes.copy(), np.ones(len(glyphs.codes), bool)
    middles = glyphs.origins + glyphs.directions * glyphs.advances[:, None] / 2
    for accent in accents:
        near = np.arange(max(accent - _ACCENT_REACH, 0), min(accent + _ACCENT_REACH, len(codes)))
        along, across = _offsets(middles[near] - middles[accent], glyphs.directions[near])
        # An accent of no width stands at the end of its letter, and is drawn backwards.
        if glyphs.advances[accent] < 0.05 * glyphs.ems[accent]:
            along += glyphs.advances[near] / 2
        ems = glyphs.ems[near]
        under = (np.abs(along) < 0.15 * ems) & (np.abs(across) < 0.4 * ems)
        for letter in near[under]:
            pair = chr(codes[letter]).replace("ı", "i") + _ACCENTS[chr(glyphs.codes[accent])]
            if pair[0].isalpha() and len(accented := unicodedata.normalize("NFC", pair)) == 1:
                codes[letter], keep[accent] = ord(accented), False
                break
    return replace(glyphs, codes=codes).select(keep)


def _letters(glyphs: Glyphs) -> str:
    """One character for each glyph."""
    if chr(_SOFT_HYPHEN) not in glyphs.letters:
        return glyphs.letters
    codes = glyphs.codes.copy()
    # Some fonts give the hyphen that they print the soft hyphen's code.
    codes[(codes == _SOFT_HYPHEN) & (glyphs.advances > 0.1 * glyphs.ems)] = ord("-")
    return replace(glyphs, codes=codes).letters


def _is_clean(text: str) -> bool:
    """Then so is each part of it. Ligatures are not in the normal form for compatibility."""
    return text.isprintable() and unicodedata.is_normalized("NFKC", text)


def _clean(text: str) -> str:
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _CONTROL.sub("\ufffd", _INVISIBLE.sub("", text))
    return unicodedata.normalize("NFC", text.translate(_LIGATURES))


def _single_printings(texts: list[str], centres: Floats, ems: Floats) -> Ints:
    """The words that are not empty, and not a shadow or an overprint of another."""
    spelling = np.fromiter(map(hash, texts), np.int64, len(texts))
    keep = spelling != hash("")
    x, y = centres.T
    # Two printings lie side by side in this order unless a band's edge parts them, and the edges
    # of the second set of bands lie elsewhere.
    for shift in (0, 0.5):
        bands = np.floor(y / (0.8 * ems) + shift)
        order = np.lexsort((x, bands, spelling))
        order = order[keep[order]]
        first, second = order[:-1], order[1:]
        close = np.hypot(x[second] - x[first], y[second] - y[first]) < 2 * _OVERPRINT * ems[second]
        keep[second[close & (spelling[second] == spelling[first])]] = False
    return true_at(keep)
