"""Evens out the many ways in which the same character is printed or recognised."""

import re
import unicodedata

LETTER = r"[^\W\d_]"

# Superscripts and ordinal signs go first: NFKC would make digits and letters of them.
_PLAIN = str.maketrans(
    dict.fromkeys("−–—‐‑‒﹣", "-") | dict.fromkeys("’‘´`ʼ′٬", "'") | {"٫": "."}
) | str.maketrans("", "", "¹²³ºª°\u00ad\u200b\u200e\u200f\ufeff")
_FOREIGN_DIGIT = re.compile(r"[^\D0-9]")
_ACCENT = re.compile("[\u0300-\u036f]")
_STROKED = str.maketrans("łøđħı", "lodhi")

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")

# The letters that OCR takes each digit for.
_LOOK_ALIKES = {"0": "OoD", "1": "lI|", "2": "Z", "5": "Ss", "8": "B"}
_AS_DIGITS = {ord(letter): digit for digit, letters in _LOOK_ALIKES.items() for letter in letters}
_FOLDED_AS_DIGITS = {ord(chr(letter).lower()): digit for letter, digit in _AS_DIGITS.items()}
# With no label or check digit to go by, only these are safe to mend: 5S and 2B may be meant.
_SAFE = "OolI"
_SLIP = re.compile(rf"[{_SAFE}](?:\d|[.,]\d)|\d[.,]?[{_SAFE}]")
_DIGIT_RUN = re.compile(rf"(?:\d|(?<!{LETTER})[{_SAFE}])[\d{_SAFE}.,]*")
_MORE_DATE = re.compile(r"[/-][Ool]?\d")


def plain(text: str) -> str:
    """The text with ASCII digits, dashes, apostrophes and spaces."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text.translate(_PLAIN))
    return _FOREIGN_DIGIT.sub(lambda digit: str(int(digit[0])), text)


def fold(text: str) -> str:
    """The text in lower case, without diacritics."""
    if text.isascii():
        return text.lower()
    return _ACCENT.sub("", unicodedata.normalize("NFD", text.casefold())).translate(_STROKED)


def as_digits(text: str) -> str:
    """The text with each letter that looks like a digit replaced by that digit."""
    return text.translate(_AS_DIGITS)


def letters_and_digits(text: str) -> str:
    """The folded text without spaces and punctuation."""
    text = fold(text)
    return text if text.isalnum() else _NOT_ALPHANUMERIC.sub("", text)


def skeleton(text: str) -> str:
    """What two readings of one print have in common, whatever OCR took for a digit."""
    return letters_and_digits(plain(text)).translate(_FOLDED_AS_DIGITS)


def mend_digits(text: str) -> str:
    """Undo OCR's O for 0 and l for 1 inside numbers, but not in words or units beside them."""
    return _DIGIT_RUN.sub(_mend_run, text) if _SLIP.search(text) else text


def _mend_run(match: re.Match[str]) -> str:
    run = match[0]
    if "II" in run or not run.strip(_SAFE + ".,"):  # A Roman month, or no number at all.
        return run
    if _MORE_DATE.match(match.string, match.end()):
        return as_digits(run)
    word_follows = match.string[match.end() : match.end() + 1].isalpha()
    # A final l is litres, and a final o is an ordinal ("1o de maio") unless it is in decimals.
    not_digits = _SAFE + ".," if word_follows else "lI" if "." in run or "," in run else "olI"
    number = run.rstrip(not_digits)
    return as_digits(number) + run[len(number) :]
