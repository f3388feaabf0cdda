"""Words in a font with no Unicode map are taken from OCR, and the rest of the layer is kept."""

import re
from dataclasses import replace

import numpy as np

from tokengrid.arrays import Flags, Floats
from tokengrid.readers.ocr import Ocr
from tokengrid.readers.pdf.garbage import UNREADABLE
from tokengrid.readers.pdf.geometry import around, meeting
from tokengrid.readers.picture import Grey, paper_grey
from tokengrid.readers.upright import PlacedWords

_UNKNOWN = re.compile(UNREADABLE)
# One unknown glyph alone, or before a word, is a bullet or an icon.
_LOSS = re.compile(rf"{UNREADABLE}{{2}}|\w{UNREADABLE}|{UNREADABLE}[.,]?\d")
# Added along and across a word. A digit with no neighbour is easily missed.
_CONTEXT_EMS = (16, 0.6)


def has_lost_words(words: PlacedWords) -> bool:
    """Whether the layer lacks characters that matter."""
    text = " ".join(words.texts)
    return bool(_UNKNOWN.search(text) and _LOSS.search(text))


def recover(layer: PlacedWords, picture: Grey, size: tuple[float, float], ocr: Ocr) -> PlacedWords:
    """The layer, with what OCR sees in the places of words with unknown characters."""
    lost = layer.take(np.flatnonzero([bool(_UNKNOWN.search(text)) for text in layer.texts]))
    # These words get no second look, so they are read with care at once.
    ocr = replace(ocr, draft=False)
    seen = ocr.read(_only_around(lost, picture, max(picture.shape) / max(size)), *size)
    doubts = seen.review_reasons
    seen = seen.take(np.flatnonzero(_lying_on(seen, lost)))
    layer = layer.take(np.flatnonzero(~_lying_on(layer, seen)))
    return PlacedWords(
        layer.texts + seen.texts,
        np.concatenate([layer.centres, seen.centres]),
        np.concatenate([layer.sizes, seen.sizes]),
        np.concatenate([layer.angles, seen.angles]),
        doubts,
    )


def _only_around(words: PlacedWords, picture: Grey, scale: float) -> Grey:
    """The picture, blank but for these words and their neighbours, since OCR's time goes by ink."""
    kept = np.full_like(picture, paper_grey(picture))
    boxes = _boxes(words, words.sizes + words.sizes[:, 1:] * _CONTEXT_EMS)
    for left, top, right, bottom in (boxes * scale).clip(0).astype(int).tolist():
        kept[top:bottom, left:right] = picture[top:bottom, left:right]
    return kept


def _lying_on(words: PlacedWords, others: PlacedWords) -> Flags:
    touching: Flags = meeting(_cores(words), _cores(others)).any(axis=1)
    return touching


def _cores(words: PlacedWords) -> Floats:
    """Boxes so far inside the words that those of neighbours never meet."""
    return _boxes(words, words.sizes * (0.8, 0.5))


def _boxes(words: PlacedWords, sizes: Floats) -> Floats:
    sideways = np.abs(np.sin(words.angles)) > np.abs(np.cos(words.angles))
    return around(words.centres, np.where(sideways[:, None], sizes[:, ::-1], sizes))
