"""Telling a text layer that says what the page shows from one made of a font's private codes."""

import re

UNREADABLE = "[\ue000-\uf8ff\ufffd]"
MOSTLY_UNMAPPED = 0.5

_FILLER = re.compile(r"[-_.,/:=*·•…–—─-▟]")
_UNREADABLE = re.compile(UNREADABLE)
_SYMBOL = re.compile(r"[!-/:-@\[-`{-~¡-¿]")
_LATIN_WORD = re.compile(r"\b[a-z]{4,}\b")
_JUMBLED = re.compile(r"[a-z][A-Z]{2}|[A-Z]{2}[a-z]+[A-Z\d]|[a-z]\d+[A-Z]|\d[a-z]+[A-Z\d]")

_MIN_CHARACTERS = 40
_MIN_LATIN_WORDS = 15


def is_garbage(texts: list[str], unmapped_share: float) -> bool:
    """Whether the words are mostly unknown characters, punctuation or unpronounceable letters."""
    characters = _FILLER.sub("", "".join(texts))
    if _share(_UNREADABLE, characters) > 0.25:
        return True
    if len(characters) >= _MIN_CHARACTERS and _share(_SYMBOL, characters) > 0.3:
        return True
    # Languages in the Latin alphabet have a third or more of vowels, and shuffled letters a
    # quarter or less. Codes passed through unmapped are right only if they read as a language.
    words = set(_LATIN_WORD.findall(" ".join(texts).lower()))
    letters = "".join(words)
    vowels = sum(map(letters.count, "aeiouy")) / max(len(letters), 1)
    if unmapped_share > MOSTLY_UNMAPPED:
        return vowels < 0.3
    return len(words) >= _MIN_LATIN_WORDS and vowels < 0.22


def looks_misread(texts: list[str]) -> bool:
    """Whether capitals, small letters and digits are jumbled as they are by poor OCR."""
    words = {text for text in texts if len(text) >= 4}
    return sum(bool(_JUMBLED.search(word)) for word in words) > max(0.03 * len(words), 2)


def _share(pattern: re.Pattern[str], text: str) -> float:
    return len(pattern.findall(text)) / max(len(text), 1)
