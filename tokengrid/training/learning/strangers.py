"""Swaps words for unfamiliar ones, as real invoices are full of words that no generator has."""

import random
from dataclasses import replace

from msgspec.structs import replace as replace_fields
from tokenizers import Tokenizer

from tokengrid.document import Word
from tokengrid.schema import item_tag
from tokengrid.training.example import Example

# Their words can be anything, so position and neighbours must be enough to tag them.
_OPEN_TAGS = {
    *("vendor_name", "vendor_address", "buyer_name", "buyer_address"),
    *("ship_to_name", "ship_to_address", "contact", "slogan", "other_party", "row_note"),
    item_tag("description"),
}
_OPEN_RATES = (0.0, 0.15, 0.3, 0.6)
_OTHER_RATES = (0.0, 0.0, 0.03, 0.08, 0.18)


class Strangers:
    """Makes up words from a vocabulary's pieces."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        pieces = sorted(tokenizer.get_vocab())
        self._stems = [piece for piece in pieces if piece.isalpha()]
        self._endings = [p[2:] for p in pieces if p.startswith("##") and p[2:].isalpha()]

    def mix_into(self, example: Example, rng: random.Random) -> Example:
        """Replace some words. The tags stay right; the example's text values do not."""
        open_rate, other_rate = rng.choice(_OPEN_RATES), rng.choice(_OTHER_RATES)
        swaps: dict[str, str] = {}

        def swapped(word: Word, tag: str) -> Word:
            letters = word.text.rstrip(":,.")
            rate = open_rate if tag in _OPEN_TAGS else other_rate
            if len(letters) < 4 or not letters.isalpha():
                return word
            # A word that recurs, such as the vendor's name, gets the same stand-in each time.
            key = letters.lower()
            if key not in swaps:
                swaps[key] = self._word(rng) if rng.random() < rate else ""
            if not (text := swaps[key]):
                return word
            text = (
                text.upper() if letters.isupper() else text.title() if letters.istitle() else text
            )
            return Word(text + word.text[len(letters) :], word.box)

        pages = [
            replace_fields(page, words=list(map(swapped, page.words, tags)))
            for page, tags in zip(example.document.pages, example.tags, strict=True)
        ]
        return replace(example, document=replace_fields(example.document, pages=pages))

    def _word(self, rng: random.Random) -> str:
        endings = rng.choices(self._endings, k=rng.choice((0, 0, 1, 1, 2)))
        return rng.choice(self._stems) + "".join(endings)
