"""Names, descriptions and addresses."""

import re

# A hyphen before these stands for a left-out word: "Ein- und Ausbau".
_CONJUNCTIONS = {"and", "or", "und", "oder", "bzw.", "en", "of", "och", "og", "eller", "ja"}
# Only a party's captions: in "Service: cleaning" the first word belongs to the description.
_CAPTION = re.compile(
    r"(?:(?:bill(?:ed)?|sold|invoice) ?to|to|from|name|customer|client|supplier|vendor|seller|buyer"
    r"|address|adresse|kunde|cliente) ?:",
    re.IGNORECASE,
)
_SEPARATORS = " ,;:|•·_–—"
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b\u200e\u200f\ufeff]")


def read_text(text: str) -> str | None:
    """The text on one line."""
    if "\n" not in text and ":" not in text and "  " not in text and text.isprintable():
        return _trim(text) or None
    return _trim(" ".join(_lines(text))) or None


def read_address(text: str) -> str | None:
    """The address on one line, with a comma where each printed line ended."""
    return ", ".join(filter(None, map(_trim, _lines(text)))) or None


def _lines(text: str) -> list[str]:
    """The lines with single spaces; a line that ends inside a word is joined to the next."""
    if not text.replace("\n", "").isprintable():
        text = _INVISIBLE.sub("", text.replace("\u00ad\n", "-\n"))
    if ":" in text and (caption := _CAPTION.match(text)):
        text = text[caption.end() :]
    if "-" not in text:
        return [" ".join(words) for words in map(str.split, text.split("\n")) if words]
    pieces = [""]
    for words in filter(None, map(str.split, text.split("\n"))):
        last, first = pieces[-1], words[0]
        if not (last.endswith("-") and last[-2:-1].isalnum()):
            pieces.append("\n")
        elif first in _CONJUNCTIONS:
            pieces.append(" ")
        elif first[0].islower() and last[-3:-1].isalpha() and last[-2].islower():
            pieces[-1] = last[:-1]
        pieces.append(" ".join(words))
    return "".join(pieces).split("\n")[1:]


def _trim(line: str) -> str:
    line = line.strip(_SEPARATORS).rstrip(_SEPARATORS + "-/")
    # A dash or star that touches its word may be a sign or a footnote; a spaced one is a bullet.
    return line[2:].lstrip(_SEPARATORS) if line.startswith(("- ", "* ", "/ ")) else line
