"""The words in the pictures on a text page: a logo, a letterhead or a footer."""

import numpy as np

from tokengrid.boxes import Box
from tokengrid.document import Page, Word
from tokengrid.readers.frame import Frame
from tokengrid.readers.ocr.page import read_picture
from tokengrid.readers.ocr.placing import place_words
from tokengrid.readers.picture import Grey
from tokengrid.readers.upright import level_words

_PAPER = 255
# Accents and descenders reach this share of its height beyond a word's box.
_OVERHANG = 0.15


def words_in_pictures(page: Page, frame: Frame, picture: Grey, threads: int) -> list[Word]:
    """The words that the page lacks. Photos and ornaments give guesses, which are left out."""
    scale = max(picture.shape) / max(frame.width, frame.height)
    shown = np.full_like(picture, _PAPER)
    for box in frame.pictures:
        area = _pixels(box, scale)
        shown[area] = picture[area]
    for word in page.words:
        overhang = _OVERHANG * (word.box[3] - word.box[1])
        typed = shown[_pixels(frame.restore(word.box), scale, overhang)]
        if typed.size and typed.min() < _PAPER:
            typed[:] = np.median(typed)
    strips = [
        strip.scaled(1 / scale)
        for strip in read_picture(shown, threads, draft=False)
        if not strip.is_guessed
    ]
    return level_words(place_words(strips), frame)


def _pixels(box: Box, scale: float, margin: float = 0.0) -> tuple[slice, slice]:
    grown = np.add(box, (-margin, -margin, margin, margin))
    left, top, right, bottom = np.rint(grown * scale).clip(0).astype(int).tolist()
    return slice(top, bottom), slice(left, right)
