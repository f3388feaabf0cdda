"""The domains of a document's web and e-mail addresses, as evidence among names."""

import re
from typing import Final, final

from tokengrid.decoding import weights
from tokengrid.decoding.spans import Span, Words
from tokengrid.values import letters_and_digits

# Each captures the last label but for the endings: "norvik" of "shop.norvik.co.uk".
_HOST: Final = r"(?:[\w-]{1,40}\.){0,3}?([\w-]{2,40})\.(?:com?\.|org\.|net\.)?[a-z]{2,6}(?!\.?\w)"
_WEB: Final = (re.compile(rf"www\.{_HOST}"), re.compile(rf"://{_HOST}"))
_MAIL: Final = re.compile(f"@{_HOST}")


@final
class Domains:
    """Those that a text names."""

    def __init__(self, text: str) -> None:
        lowered = text.lower()
        self._web: Final = _labels(_WEB[0].findall(lowered) + _WEB[1].findall(lowered))
        self._mail: Final = _labels(_MAIL.findall(lowered))

    def on_web(self, words: Words, name: Span) -> bool:
        """Whether a web address repeats the name."""
        return _repeats(self._web, words, name)

    def in_mail(self, words: Words, name: Span) -> bool:
        """Whether an e-mail address repeats the name after its @."""
        return _repeats(self._mail, words, name)


def _labels(found: list[str]) -> list[str]:
    return [
        letters_and_digits(label) for label in list(dict.fromkeys(found))[: weights.MOST_DOMAINS]
    ]


def _repeats(labels: list[str], words: Words, name: Span) -> bool:
    if not labels:
        return False
    whole = letters_and_digits(words.text(name.indices))
    first = letters_and_digits(words.texts[name.indices[0]])
    for label in labels:
        is_long = min(len(label), len(whole)) >= weights.LEAST_DOMAIN_LETTERS
        if label == first or (is_long and (whole.startswith(label) or label.startswith(whole))):
            return True
    return False
