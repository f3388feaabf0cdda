"""Small raised digits: cents, which join their amount, and footnote marks, which are dropped."""

import re
from dataclasses import replace

import numpy as np

from tokengrid.arrays import Floats, Ints, true_at
from tokengrid.readers.pdf.geometry import upward
from tokengrid.readers.pdf.glyphs import Glyphs

# Of the size of the type beside it.
_SMALL = 0.85
_MIN_RISE, _MAX_RISE = 0.15, 0.75
_MAX_GAP = 0.35
# No amount is longer, in glyphs.
_REACH = 24

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾", "0123456789()")
_SUPERSCRIPT_RUN = re.compile("(?<=[0-9€$£])[⁰¹²³⁴-⁹⁽⁾]+")
_MARK = re.compile(r"[(\[]?(\d{1,2}(,\d{1,2})*|\*+|[†‡a-c])[)\]]?")
_CENTS = re.compile(r"\d\d")
_WHOLE_AMOUNT = re.compile(
    r"""[-−(]? (?: [A-Z]{0,3} (?:[$£¥\u20a0-\u20c0][-−]?)? | [A-Z][a-z]\.? )  # sign and currency
    (?: \d{1,3} (?:[.,'’]\d{2,3})* [.,'’]\d{3} | \d+ )  # grouped, in lakhs too, or plain
    (?P<end>[.,€$£]?)""",
    re.VERBOSE,
)
_UNIT = re.compile(r"(?<![^\W\d])([cdkm]?m|ft|in|yd)$", re.IGNORECASE)
_COMMA_STYLE = re.compile(r"\d,\d\d(?!\d)|\d\.\d{3}(?!\d)")
_POINT_STYLE = re.compile(r"\d\.\d\d(?![\d.])|\d,\d{3}(?!\d)")


def with_raised_digits_read(glyphs: Glyphs) -> Glyphs:
    """`$1,855` with a raised `59` becomes `$1,855.59`, and `2,400.00` loses a raised `1`."""
    runs = _small_runs(glyphs)
    if not runs:
        return glyphs
    letters = glyphs.letters
    copies = np.ones(len(letters), int)
    codes, origins = glyphs.codes.copy(), glyphs.origins.copy()
    spaced = glyphs.after_any_space.copy()
    points = {}
    for start, end, is_raised in runs:
        small = letters[start:end].translate(_SUPERSCRIPTS)
        word = letters[_word_start(glyphs, start - 1) : start]
        amount = _WHOLE_AMOUNT.fullmatch(word)
        if amount and _CENTS.fullmatch(small):
            codes[start:end] = [ord(digit) for digit in small]
            up = upward(glyphs.directions[start])
            origins[start:end] -= up * ((origins[start] - origins[start - 1]) @ up)
            origins[start:end] -= glyphs.directions[start] * max(_step(glyphs, start)[0], 0)
            spaced[start] = False
            if amount["end"] in (".", ","):
                continue
            # A currency sign may stand in the decimal mark's place, as in French.
            if amount["end"]:
                codes[start - 1] = ord(_decimal_mark(word, letters))
            else:
                copies[start], points[start] = 2, ord(_decimal_mark(word, letters))
        elif is_raised and _MARK.fullmatch(small) and not _is_part_of_word(word, small):
            copies[start:end] = 0
    return _with_points(
        replace(glyphs, codes=codes, origins=origins, after_any_space=spaced), copies, points
    )


def _with_points(glyphs: Glyphs, copies: Ints, points: dict[int, int]) -> Glyphs:
    """Drop the glyphs with no copy, and put a decimal mark of no width before those with two."""
    kept = copies > 0
    glyphs = glyphs.select(kept).take(np.repeat(np.arange(kept.sum()), copies[kept]))
    at = copies.cumsum()[list(points)] - 2
    glyphs.codes[at], glyphs.advances[at] = list(points.values()), 0
    return glyphs


def _is_part_of_word(word: str, small: str) -> bool:
    """As in m², and in the ordinals and abbreviations of Spanish and Portuguese."""
    if small.isalpha():
        return not re.search(r"[.,]\d\d$", word)
    return small in ("2", "3") and bool(_UNIT.search(word))


def _small_runs(glyphs: Glyphs) -> list[tuple[int, int, bool]]:
    """The start and end of each run of small type that ends a word, and whether it is raised."""
    runs = [(*found.span(), True) for found in _SUPERSCRIPT_RUN.finditer(glyphs.letters)]
    ems = glyphs.ems
    for start in (true_at(ems[1:] < _SMALL * ems[:-1]) + 1).tolist():
        gap, rise = _step(glyphs, start) / ems[start - 1]
        if abs(gap) > _MAX_GAP or not -_MIN_RISE < rise < _MAX_RISE:
            continue
        is_raised = rise > _MIN_RISE
        if glyphs.after_typed_space[start] or not (is_raised or gap < _MIN_RISE):
            continue
        end = start + 1
        while (
            end < min(len(ems), start + _REACH) and ems[end] == ems[start] and _follows(glyphs, end)
        ):
            end += 1
        runs.append((start, end, is_raised))
    return runs


def _word_start(glyphs: Glyphs, last: int) -> int:
    start = last
    while start > max(last - _REACH, 0) and _follows(glyphs, start):
        start -= 1
    return start


def _follows(glyphs: Glyphs, index: int) -> bool:
    """Whether a glyph goes on with the word of the one before it."""
    is_close = np.abs(_step(glyphs, index)).max() < 0.2 * glyphs.ems[index]
    return bool(is_close and not glyphs.after_typed_space[index])


def _step(glyphs: Glyphs, index: int) -> Floats:
    """The gap between a glyph and the one before it, and how much higher it stands."""
    (x, y), (cos, sin) = (
        glyphs.origins[index] - glyphs.origins[index - 1],
        glyphs.directions[index - 1],
    )
    return np.array([x * cos + y * sin - glyphs.advances[index - 1], x * sin - y * cos])


def _decimal_mark(amount: str, page: str) -> str:
    """The mark that the amount does not group its digits with, or else the page's usual one."""
    for text in (amount, page):
        if lead := len(_COMMA_STYLE.findall(text)) - len(_POINT_STYLE.findall(text)):
            return "," if lead > 0 else "."
    return "."
