"""Labelled words before they have a place. A document's labels are read off what it prints."""

import re
import string
from collections.abc import Iterable, Mapping
from random import Random
from typing import NamedTuple

from tokengrid.schema import BACKGROUND, item_tag
from tokengrid.training.example import NO_ROW

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_WILDCARDS = {"#": string.digits, "%": string.digits[1:], "?": string.ascii_uppercase}


class Token(NamedTuple):
    """A word, its tag, and the whole value that it is a part of."""

    text: str
    tag: str = BACKGROUND
    value: str = ""
    row: int = NO_ROW


Text = list[Token]


def say(words: str, tag: str = BACKGROUND, value: str | None = None) -> Text:
    """Split at whitespace. The value is the words themselves unless given."""
    value = words if value is None else value
    return [Token(word, tag, value) for word in words.split()]


def untagged(text: Text) -> Text:
    """The same words as background."""
    return [Token(token.text) for token in text]


def retagged(text: Text, tag: str, value: str | None = None) -> Text:
    """The same words, as one value of another tag."""
    return say(" ".join([token.text for token in text]), tag, value)


def in_row(text: Text, row: int) -> Text:
    """The same words, with those that are an item's cells assigned to `row`."""
    cell = item_tag("")
    return [Token(t.text, t.tag, t.value, row) if t.tag.startswith(cell) else t for t in text]


def glue(left: Text, right: Text) -> Text:
    """Join with no space. The merged word keeps the label of whichever side has one."""
    if not left or not right:
        return left + right
    labelled = right[0] if left[-1].tag == BACKGROUND else left[-1]
    return [*left[:-1], labelled._replace(text=left[-1].text + right[0].text), *right[1:]]


def join(parts: Iterable[Text], separator: str) -> Text:
    """Put parts on one line. A separator inside a value belongs to that value."""
    joined: Text = []
    for part in filter(None, parts):
        if joined and separator == ",":
            joined = joined if joined[-1].text.endswith(",") else glue(joined, say(","))
        elif joined and separator:
            inside = joined[-1].tag == part[0].tag
            joined.append(part[0]._replace(text=separator) if inside else Token(separator))
        joined += part
    return joined


def fill(template: str, values: Mapping[str, Text]) -> Text:
    """Replace each `{name}`. Punctuation beside a placeholder sticks to its value."""
    if "{" not in template:
        return say(template)
    filled: Text = []
    for chunk in template.split():
        word: Text = []
        for index, part in enumerate(_PLACEHOLDER.split(chunk)):
            word = glue(word, values[part] if index % 2 else say(part))
        filled += word
    return filled


def expand(pattern: str, rng: Random) -> str:
    """Draw a digit for `#`, a digit other than 0 for `%` and a capital letter for `?`."""
    return "".join([rng.choice(_WILDCARDS[c]) if c in _WILDCARDS else c for c in pattern])
