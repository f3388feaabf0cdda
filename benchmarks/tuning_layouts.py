"""Vendors for the tuning benchmark: held-out specimens, each filled in several times.

A fill keeps the layout, the type and the vendor. It has other numbers, dates, descriptions and
amounts, and may have twice the rows. Its values are what the decoder reads from its true tags.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from random import Random

from tokengrid.schema import Role
from tokengrid.training.example import Example
from tokengrid.training.generator.text import Text, Token
from tokengrid.training.specimens.markup import Line, Specimen
from tokengrid.training.specimens.typesetting import typeset

_ROW_MONEY = {Role.ITEM_UNIT_PRICE, Role.ITEM_AMOUNT, Role.ITEM_DISCOUNT}
_SUMS = {
    *(Role.SUBTOTAL, Role.DISCOUNT, Role.TAX, Role.FREIGHT, Role.INSURANCE, Role.TOTAL),
    *(Role.WITHHOLDING_TAX, Role.AMOUNT_DUE, Role.TAX_PART, Role.TAX_PART_BASE),
    *(Role.PAID, Role.PREVIOUS_BALANCE),
}
_CODES = {
    *(Role.INVOICE_NUMBER, Role.PURCHASE_ORDER, Role.PAYMENT_REFERENCE),
    *(Role.OTHER_NUMBER, Role.ITEM_PRODUCT_CODE),
}
_YEAR = re.compile(r"(?<!\d)20[12]\d(?!\d)")


class Filler:
    """Lends each specimen the descriptions of the others in its language."""

    def __init__(self, specimens: Sequence[Specimen]) -> None:
        self._descriptions: dict[str, list[Text]] = defaultdict(list)
        for specimen in specimens:
            rows = (line for part in specimen.parts for line in part if line.mark == "*")
            texts = (cell.text for line in rows for cell in line.cells)
            self._descriptions[specimen.language] += filter(_is_description, texts)

    def fill(self, specimen: Specimen, layout: int, number: int) -> Example:
        """Invoice `number` of the vendor `layout`. Number 0 is the specimen as it was written."""
        lines = [line for part in specimen.parts for line in part]
        if number:
            lines = self._refilled(lines, specimen.language, number, Random(f"{layout} {number}"))
        return typeset(lines, specimen.paper, Random(layout))

    def _refilled(self, lines: list[Line], language: str, number: int, rng: Random) -> list[Line]:
        repeats, factor = 1 + number % 2, rng.randint(2, 4)
        digits = str.maketrans("123456789", "".join(rng.sample("123456789", 9)))

        def reworded(token: Token) -> Token:
            if token.tag in _ROW_MONEY:
                return token._replace(text=_times(token.text, factor))
            if token.tag in _SUMS:
                return token._replace(text=_times(token.text, factor * repeats))
            if token.tag in _CODES:
                return token._replace(text=token.text.translate(digits))
            return token._replace(
                text=_YEAR.sub(lambda year: str(int(year[0]) + number), token.text)
            )

        def refilled(text: Text, line: Line) -> Text:
            if line.mark != "*" or not _is_description(text):
                return list(map(reworded, text))
            fitting = [one for one in self._descriptions[language] if _width(one) <= _width(text)]
            return rng.choice(fitting or [text])

        repeated = [
            line
            for is_row, run in groupby(lines, lambda line: line.mark in ("*", "+"))
            for line in list(run) * (repeats if is_row else 1)
        ]
        return [
            replace(
                line, cells=[replace(cell, text=refilled(cell.text, line)) for cell in line.cells]
            )
            for line in repeated
        ]


def _is_description(text: Text) -> bool:
    return all(token.tag == Role.ITEM_DESCRIPTION for token in text)


def _width(text: Text) -> int:
    return sum(len(token.text) + 1 for token in text)


def _times(text: str, factor: int) -> str:
    """The printed amount times `factor`, with its marks where they were."""
    places = [at for at, character in enumerate(text) if character in "0123456789"]
    if not places:
        return text
    product = str(int("".join(text[at] for at in places)) * factor).zfill(len(places))
    characters, further = list(text), len(product) - len(places)
    for at, digit in zip(places, product[further:], strict=True):
        characters[at] = digit
    characters.insert(places[0], product[:further])
    return "".join(characters)
