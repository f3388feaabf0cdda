"""Converts the training receipts of CORD, as revised by Zhang et al. (CC BY 4.0).

Its boxes are characters', its sums include their captions, and it groups no rows. Shops' names and
dates are blurred out, so a receipt teaches only items and sums.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import msgspec
from msgspec import Struct

from tokengrid.boxes import Box, union
from tokengrid.document import Document, Page, Word
from tokengrid.errors import TokengridError
from tokengrid.schema import BACKGROUND
from tokengrid.training.corpora.archive import numbered_members
from tokengrid.training.example import NO_ROW, UNKNOWN_TAG, Example

_CELLS = {
    "menu.nm": "item.description",
    "menu.num": "item.product_code",
    "menu.cnt": "item.quantity",
    "menu.unitprice": "item.unit_price",
    "menu.price": "item.amount",
}
# The tag of a sum's figure. What was tendered may or may not be what was paid.
_SUMS = {
    "sub_total.subtotal_price": "subtotal",
    "sub_total.discount_price": "discount",
    "sub_total.tax_price": "tax",
    "sub_total.service_price": BACKGROUND,
    "total.total_price": "total",
    "total.cashprice": UNKNOWN_TAG,
    "total.creditcardprice": UNKNOWN_TAG,
    "total.emoneyprice": UNKNOWN_TAG,
    "total.changeprice": BACKGROUND,
    "total.menuqty_cnt": BACKGROUND,
    "total.menutype_cnt": BACKGROUND,
}
_MARK = re.compile(r"(rp|idr)[.:]?", re.IGNORECASE)
_FIGURE = re.compile(r"(rp\.?)?[-(]?\d[\d.,]*\)?", re.IGNORECASE)


class _Character(Struct):
    id: int
    box: Box
    text: str


class _Segment(Struct):
    words: list[_Character]


class _Entity(Struct):
    label: str
    word_idx: list[int]


class _Size(Struct):
    width: float
    height: float


class _Receipt(Struct):
    img: _Size
    document: list[_Segment]
    label_entities: list[_Entity]


@dataclass
class _Labelled:
    word: Word
    entity: int | None
    label: str  # CORD's class, or empty
    tag: str = UNKNOWN_TAG

    @property
    def middle(self) -> float:
        return (self.word.box[1] + self.word.box[3]) / 2


def cord_examples(archive: Path) -> Iterator[Example]:
    """One example a receipt. They carry tags and rows but no values, so they cannot be scored."""
    for number, data in numbered_members(archive, r"train_(\d+)\.json").items():
        try:
            receipt = msgspec.json.decode(data, type=_Receipt)
        except msgspec.DecodeError as error:
            raise TokengridError(
                f"{archive}: receipt {number} is not CORD's JSON: {error}"
            ) from None
        words = list(_words(receipt))
        if not words:
            continue
        _tag(words)
        rows = _rows(words)
        yield Example(
            document=Document(
                [Page(receipt.img.width, receipt.img.height, [w.word for w in words])]
            ),
            tags=[[word.tag for word in words]],
            rows=[rows or [NO_ROW] * len(words)],
            fields={},
            line_items=[],
            rows_known=rows is not None,
        )


def _words(receipt: _Receipt) -> Iterator[_Labelled]:
    entities = receipt.label_entities
    owners = {character: i for i, entity in enumerate(entities) for character in entity.word_idx}
    for segment in receipt.document:
        runs = groupby(segment.words, lambda c: (bool(c.text.strip()), owners.get(c.id)))
        for (is_word, entity), run in runs:
            characters = list(run)
            box = union(character.box for character in characters)
            if is_word and box[0] < box[2] and box[1] < box[3]:
                word = Word("".join(character.text for character in characters), box)
                yield _Labelled(word, entity, "" if entity is None else entities[entity].label)


def _tag(words: list[_Labelled]) -> None:
    figures = [word for word in words if word.label in _SUMS and _FIGURE.fullmatch(word.word.text)]
    counts = Counter(word.label for word in figures)
    for word in words:
        text = word.word.text
        has_digits = any(map(str.isdigit, text))
        if _MARK.fullmatch(text):
            word.tag = "currency"
        elif word.label == "menu.nm" or (word.label in _CELLS and has_digits):
            word.tag = _CELLS[word.label]
        elif word in figures:
            word.tag = _SUMS[word.label] if counts[word.label] == 1 else UNKNOWN_TAG
        elif word.label in _SUMS and ("%" in text or not has_digits):
            word.tag = BACKGROUND
    sums = {word.tag: word for word in figures}
    # A subtotal that equals the total of a taxed receipt is gross, and ours is net.
    if {"subtotal", "total"} <= sums.keys() and counts["sub_total.tax_price"]:
        subtotal, total = (re.sub(r"\D", "", sums[tag].word.text) for tag in ("subtotal", "total"))
        if subtotal == total:
            sums["subtotal"].tag = UNKNOWN_TAG


def _rows(words: list[_Labelled]) -> list[int] | None:
    """Pair names with amounts from the top down; None unless every item then stands by itself."""
    cells: dict[int | None, list[_Labelled]] = {}
    for word in sorted(words, key=lambda word: word.middle):
        if word.label.startswith("menu.") and word.label not in _CELLS:
            return None  # extras and discounts may be items of their own
        if word.tag in _CELLS.values():
            cells.setdefault(word.entity, []).append(word)
    names, amounts = (
        [cell for cell in cells.values() if cell[0].tag == tag]
        for tag in ("item.description", "item.amount")
    )
    if not names or len(names) != len(amounts):
        return None
    items = [name + amount for name, amount in zip(names, amounts, strict=True)]
    row_of = {word.entity: row for row, item in enumerate(items) for word in item}
    for entity, cell in cells.items():
        if entity not in row_of:
            distances = [min(abs(cell[0].middle - word.middle) for word in item) for item in items]
            row_of[entity] = distances.index(min(distances))
    rows = [row_of[word.entity] if word.tag in _CELLS.values() else NO_ROW for word in words]
    placed = sorted(
        (word.middle, row) for word, row in zip(words, rows, strict=True) if row != NO_ROW
    )
    in_order = [row for _, row in placed] == sorted(row for _, row in placed)
    columns = {(row_of[entity], cell[0].tag) for entity, cell in cells.items()}
    return rows if in_order and len(columns) == len(cells) else None
