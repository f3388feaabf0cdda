"""The domains of a document's web and e-mail addresses, as evidence among names."""

import re
from itertools import islice
from typing import Final, final

from tokengrid.decoding import weights
from tokengrid.decoding.spans import Span, Words
from tokengrid.values import letters_and_digits

_ENDING: Final = re.compile(r"\.(?:com?\.|org\.|net\.)?(?:com|net|org|info|[a-z]{2})(?![\w@]|\.\w)")
_BETWEEN_LABELS: Final = re.compile(r"[.@/:(]")


@final
class Domains:
    """Those that a text names."""

    def __init__(self, text: str) -> None:
        self._web: Final[set[str]] = set()
        self._mail: Final[set[str]] = set()
        for ending in islice(_ENDING.finditer(text), weights.MOST_DOMAINS):
            start = max(ending.start() - weights.MOST_HOST_CHARACTERS, 0)
            host = text[start : ending.start()].rpartition(" ")[2]
            # The last label before the ending: "norvik" of "shop.norvik.co.uk".
            if label := letters_and_digits(_BETWEEN_LABELS.split(host)[-1]):
                (self._mail if "@" in host else self._web).add(label)

    def evidence(self, words: Words, name: Span, may_be_vendor: bool) -> float:
        """How much they speak for a name as the vendor's.

        An e-mail address may be the buyer's too, so it cannot turn a name to the other party.
        """
        mail = self._mail if may_be_vendor else set()
        if not self._web and not mail:
            return 0.0
        if _ENDING.search(words.texts[name.indices[-1]]):
            return 0.0  # it is the address itself, perhaps of a marketplace
        first = letters_and_digits(words.texts[name.indices[0]])
        for labels, evidence in (
            (self._web, weights.WEB_DOMAIN_EVIDENCE),
            (mail, weights.MAIL_DOMAIN_EVIDENCE),
        ):
            for label in labels:
                if label[:1] == first[:1] and (label == first or _spells(label, words, name)):
                    return evidence
        return 0.0


def _spells(label: str, words: Words, name: Span) -> bool:
    whole = letters_and_digits(words.text(name.indices))
    is_long = min(len(label), len(whole)) >= weights.LEAST_DOMAIN_LETTERS
    return is_long and (whole.startswith(label) or label.startswith(whole))
