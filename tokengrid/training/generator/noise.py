"""Turns a clean example into what a reader delivers, from an odd text layer or from OCR."""

import math
import unicodedata
from dataclasses import dataclass, replace
from random import Random

import msgspec

from tokengrid.boxes import Box
from tokengrid.document import Page, Word
from tokengrid.schema import BACKGROUND
from tokengrid.training.example import NO_ROW, Example

_Labelled = tuple[str, Box, str, int]  # text, box, tag, row

_SLIPS = dict(zip("0O1lI5S8B,.:eoaciu€£$ßgZ", "O0lIlS5B8.,;c0oelvEESB92", strict=True))
_SPECKS = "|.-_'~:*"
_DESCENDERS = frozenset("gjpqy,;()/|@$")
_X_HEIGHT = frozenset("acegmnopqrsuvwxyz.,-:")


@dataclass(frozen=True)
class _Reader:
    """One reader's faults: rates a word, and sizes in text heights."""

    merge: float
    split: float
    height: float  # of its boxes, against the font's
    slip: float = 0.0
    drop: float = 0.0
    jitter: float = 0.0
    skew: float = 0.0  # radians
    ink_boxes: bool = False
    ascii_only: bool = False


def degrade(example: Example, rng: Random) -> Example:
    """Tags and rows follow their words. Only background is lost, so the values stay on the page."""
    reader = _draw_reader(rng)
    pages, tags, rows = [], [], []
    for page, page_tags, page_rows in zip(
        example.document.pages, example.tags, example.rows, strict=True
    ):
        words = [
            (word.text, word.box, tag, row)
            for word, tag, row in zip(page.words, page_tags, page_rows, strict=True)
        ]
        words = _split(_merge(words, reader, rng), reader, rng)
        words = _misread(words, reader, rng)
        read = [Word(text, _box(text, box, page, reader, rng)) for text, box, _, _ in words]
        pages.append(Page(page.width, page.height, read))
        tags.append([word[2] for word in words])
        rows.append([word[3] for word in words])
    document = msgspec.structs.replace(example.document, pages=pages)
    return replace(example, document=document, tags=tags, rows=rows)


def _draw_reader(rng: Random) -> _Reader:
    kind = rng.random()
    if kind < 0.35:
        merge, split = rng.choice((0, 0, 0.01, 0.04)), rng.choice((0, 0, 0.005, 0.03))
        return _Reader(merge, split, height=rng.choice((1, 1, rng.uniform(0.85, 1.3))))
    if kind < 0.6:  # as measured for the project's own OCR; the last branch stands for worse ones
        height, skew = rng.uniform(1, 1.1), math.radians(rng.gauss(0, 0.1))
        return _Reader(0.01, 0.001, height, slip=0.02, drop=0.002, jitter=0.04, skew=skew)
    return _Reader(
        merge=rng.choice((0.01, 0.03, 0.08, 0.25)),
        split=rng.choice((0.0, 0.005, 0.02)),
        height=rng.uniform(0.9, 1.5),
        slip=rng.choice((0.005, 0.02, 0.08)),
        drop=rng.choice((0.0, 0.01, 0.04)),
        jitter=rng.uniform(0.01, 0.09),
        skew=math.radians(rng.gauss(0, rng.choice((0.1, 0.3, 0.6)))),
        ink_boxes=rng.random() < 0.35,
        ascii_only=rng.random() < 0.3,
    )


def _merge(words: list[_Labelled], reader: _Reader, rng: Random) -> list[_Labelled]:
    """Lose spaces inside a value, or between a value and its caption or currency."""
    merged = words[:1]
    for word in words[1:]:
        text, box, tag, row = word
        before, (x0, y0, x1, y1), before_tag, before_row = merged[-1]
        captioned = before.endswith((":", "#", "."))
        close = box[1] == y0 and 0 <= box[0] - x1 < 0.7 * (y1 - y0)
        if close and rng.random() < reader.merge * (3 if captioned else 1):
            whole = (before + text, (x0, y0, box[2], y1))
            if (before_tag, before_row) == (tag, row) or (before_tag == BACKGROUND and captioned):
                merged[-1] = (*whole, tag, row)
                continue
            if tag == "currency" and before[-1].isdigit():
                merged[-1] = (*whole, before_tag, before_row)
                continue
        merged.append(word)
    return merged


def _split(words: list[_Labelled], reader: _Reader, rng: Random) -> list[_Labelled]:
    pieces = []
    for word in words:
        text, (x0, y0, x1, y1), tag, row = word
        if len(text) > 3 and rng.random() < reader.split:
            marks = [i + 1 for i, letter in enumerate(text[:-1]) if letter in ".,-/"]
            cut = rng.choice(marks) if marks else rng.randrange(1, len(text))
            x = x0 + (x1 - x0) * cut / len(text)
            pieces += [
                (text[:cut], (x0, y0, x, y1), tag, row),
                (text[cut:], (x, y0, x1, y1), tag, row),
            ]
        else:
            pieces.append(word)
    return pieces


def _misread(words: list[_Labelled], reader: _Reader, rng: Random) -> list[_Labelled]:
    read = []
    for text, box, tag, row in words:
        if tag == BACKGROUND and rng.random() < reader.drop:
            continue
        if reader.ascii_only and not text.isascii():
            letters = unicodedata.normalize("NFD", text)
            text = "".join(c for c in letters if not unicodedata.combining(c)) or text
        if rng.random() < reader.slip:
            at = rng.randrange(len(text))
            text = text[:at] + _SLIPS.get(text[at], text[at].swapcase()) + text[at + 1 :]
        read.append((text, box, tag, row))
        if rng.random() < reader.drop / 4:
            _, y0, x1, y1 = box
            x = x1 + (y1 - y0) * rng.uniform(0.2, 3)
            read.append((rng.choice(_SPECKS), (x, y0, x + (y1 - y0) / 4, y1), BACKGROUND, NO_ROW))
    return read


def _box(text: str, box: Box, page: Page, reader: _Reader, rng: Random) -> Box:
    x0, y0, x1, y1 = box
    height = y1 - y0
    if reader.ink_boxes:
        y0 += height * (0.28 if _X_HEIGHT.issuperset(text) else 0.08)
        y1 -= height * (0.2 if _DESCENDERS.isdisjoint(text) else 0)
    else:
        growth = height * (reader.height - 1) / 2
        y0, y1 = y0 - growth, y1 + growth
    dx, dy = (page.height / 2 - y0) * reader.skew, (x0 - page.width / 2) * reader.skew
    reach = 2 * reader.jitter * height
    x0, y0, x1, y1 = (edge + (rng.random() - 0.5) * reach for edge in (x0, y0, x1, y1))
    x0, y0 = min(max(x0 + dx, 0), page.width - 1), min(max(y0 + dy, 0), page.height - 1)
    return x0, y0, min(max(x1 + dx, x0 + 1), page.width), min(max(y1 + dy, y0 + 1), page.height)
