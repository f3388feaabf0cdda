"""The domains of a document's web and e-mail addresses, as evidence among names."""

import re
from typing import Final, final

from tokengrid.decoding import weights
from tokengrid.decoding.spans import Span, Words
from tokengrid.values import letters_and_digits

# It captures the last label but for the endings: "norvik" of "shop.norvik.co.uk".
_HOST: Final = re.compile(
    r"(?:[\w-]{1,40}\.){0,3}?([\w-]{2,40})\.(?:com?\.|org\.|net\.)?[a-z]{2,12}(?!\.?\w)",
    re.IGNORECASE,
)


@final
class Domains:
    """Those that a text names."""

    def __init__(self, text: str) -> None:
        self._web: Final = _labels(text, "www.") + _labels(text, "WWW.") + _labels(text, "://")
        self._mail: Final = _labels(text, "@")

    def evidence(self, words: Words, name: Span, may_be_vendor: bool) -> float:
        """How much they speak for a name as the vendor's.

        An e-mail address may be the buyer's too, so it cannot turn a name to the other party.
        """
        mail = self._mail if may_be_vendor else []
        if not self._web and not mail:
            return 0.0
        first = letters_and_digits(words.texts[name.indices[0]])
        for labels, evidence in (
            (self._web, weights.WEB_DOMAIN_EVIDENCE),
            (mail, weights.MAIL_DOMAIN_EVIDENCE),
        ):
            for label in labels:
                if label[:1] == first[:1] and (label == first or _spells(label, words, name)):
                    return evidence
        return 0.0


def _labels(text: str, lead: str) -> list[str]:
    if lead not in text:
        return []
    hosts = [_HOST.match(rest) for rest in text.split(lead, weights.MOST_DOMAINS)[1:]]
    return [letters_and_digits(label) for label in {host[1] for host in hosts if host}]


def _spells(label: str, words: Words, name: Span) -> bool:
    whole = letters_and_digits(words.text(name.indices))
    is_long = min(len(label), len(whole)) >= weights.LEAST_DOMAIN_LETTERS
    return is_long and (whole.startswith(label) or label.startswith(whole))
