"""Gives a page other numbers and codes, as the vendor's next invoice will have."""

import string
from collections.abc import Collection
from dataclasses import replace
from random import Random

from msgspec.structs import replace as replace_fields

from tokengrid.document import Word
from tokengrid.training.example import Example


def recoded(example: Example, code_tags: Collection[str], rng: Random) -> Example:
    """Swap the digits and capitals of the codes, alike in all. The tags stay right."""
    swaps: dict[int, int] = {}
    for alphabet in (string.digits[1:], string.ascii_uppercase):
        swaps |= str.maketrans(alphabet, "".join(rng.sample(alphabet, len(alphabet))))
    pages = list(zip(example.document.pages, example.tags, strict=True))
    codes = {
        word.text
        for page, tags in pages
        for word, tag in zip(page.words, tags, strict=True)
        if tag in code_tags
    }

    def swapped(word: Word) -> Word:
        return Word(word.text.translate(swaps), word.box) if word.text in codes else word

    changed = [replace_fields(page, words=list(map(swapped, page.words))) for page, _ in pages]
    return replace(example, document=replace_fields(example.document, pages=changed))
