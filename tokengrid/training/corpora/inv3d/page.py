"""From the pieces that the browser measured to a page of labelled words."""

import re
from itertools import pairwise
from random import Random

import numpy as np

from tokengrid.boxes import Box, overlaps
from tokengrid.document import Page, Word
from tokengrid.schema import BACKGROUND
from tokengrid.training.corpora.inv3d.browser import Piece
from tokengrid.training.example import NO_ROW, UNKNOWN_TAG
from tokengrid.training.generator.text import Text, Token

_POINTS_A_PIXEL = 0.75
_LETTER_RATIO = 11 / 8.5
_FIXED_TITLE = re.compile("invoice|proforma", re.IGNORECASE)


def make_page(pieces: list[Piece], tokens: Text, rng: Random) -> tuple[Page, Text]:
    """The page, with margins around its words, and the label of each word."""
    labels: Text = []
    boxes: list[Box] = []
    for piece in pieces:
        token = (tokens[piece.token] if piece.token >= 0 else Token(""))._replace(text=piece.text)
        if piece.token < 0 and _FIXED_TITLE.fullmatch(piece.text):
            token = token._replace(tag=UNKNOWN_TAG)
        if boxes and _continues(boxes[-1], piece):
            labels[-1] = _joined(labels[-1], token)
            boxes[-1] = (*boxes[-1][:2], piece.x1, boxes[-1][3])
        else:
            labels.append(token)
            boxes.append((piece.x0, piece.y0, piece.x1, piece.y1))
    margin = rng.uniform(25, 70)
    corners = np.array(boxes) * _POINTS_A_PIXEL
    corners = (corners - np.tile(corners[:, :2].min(0), 2) + margin).round(2)
    width, height = (corners[:, 2:].max(0) + margin).round().tolist()
    words = [Word(t.text, tuple(box)) for t, box in zip(labels, corners.tolist(), strict=True)]
    return Page(width, max(height, round(width * _LETTER_RATIO)), words), labels


def is_legible(page: Page, labels: Text) -> bool:
    """False where a long value ran over its neighbour or pushed items out of line."""
    boxes = np.array([word.box for word in page.words])
    shared = overlaps(boxes, boxes)
    if (np.triu(shared, 1) > 0.3 * np.minimum.outer(shared.diagonal(), shared.diagonal())).any():
        return False
    rows = np.array([token.row for token in labels])
    middles = (boxes[:, 1] + boxes[:, 3]) / 2
    items = [middles[rows == row] for row in sorted(set(rows.tolist()) - {NO_ROW})]
    return all(upper.max() + 2 < lower.min() for upper, lower in pairwise(items))


def _continues(box: Box, piece: Piece) -> bool:
    touches = abs(piece.x0 - box[2]) < 0.5 and box[1] < (piece.y0 + piece.y1) / 2 < box[3]
    return touches and not piece.spaced


def _joined(left: Token, right: Token) -> Token:
    """A value outranks its currency mark. A mark inside fixed text, as in "$/Unit", is in doubt."""
    text = left.text + right.text
    other, label = sorted((left, right), key=lambda t: (t.tag != BACKGROUND, t.tag != "currency"))
    if label.tag == "currency" and any(map(str.isalnum, other.text)):
        return Token(text, UNKNOWN_TAG)
    return label._replace(text=text)
