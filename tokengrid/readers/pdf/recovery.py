"""Words in a font with no Unicode map are taken from OCR, and the rest of the layer is kept."""

import re

import numpy as np

from tokengrid.arrays import Flags, Floats
from tokengrid.readers.pdf.garbage import UNREADABLE
from tokengrid.readers.pdf.geometry import around, meeting
from tokengrid.readers.upright import PlacedWords

_UNKNOWN = re.compile(UNREADABLE)
# One unknown glyph alone, or before a word, is a bullet or an icon.
_LOSS = re.compile(rf"{UNREADABLE}{{2}}|\w{UNREADABLE}|{UNREADABLE}[.,]?\d")


def has_lost_words(words: PlacedWords) -> bool:
    """Whether the layer lacks characters that matter."""
    text = " ".join(words.texts)
    return bool(_UNKNOWN.search(text) and _LOSS.search(text))


def recover(layer: PlacedWords, seen: PlacedWords) -> PlacedWords:
    """The layer, with what OCR has `seen` in the places of words with unknown characters."""
    lost = np.array([bool(_UNKNOWN.search(text)) for text in layer.texts])
    found = _lying_on(seen, layer.take(np.flatnonzero(lost)))
    seen = seen.take(np.flatnonzero(found))
    layer = layer.take(np.flatnonzero(~_lying_on(layer, seen)))
    return PlacedWords(
        layer.texts + seen.texts,
        np.concatenate([layer.centres, seen.centres]),
        np.concatenate([layer.sizes, seen.sizes]),
        np.concatenate([layer.angles, seen.angles]),
    )


def _lying_on(words: PlacedWords, others: PlacedWords) -> Flags:
    touching: Flags = meeting(_cores(words), _cores(others)).any(axis=1)
    return touching


def _cores(words: PlacedWords) -> Floats:
    """Boxes so far inside the words that those of neighbours never meet."""
    sizes = words.sizes * (0.8, 0.5)
    sideways = np.abs(np.sin(words.angles)) > np.abs(np.cos(words.angles))
    return around(words.centres, np.where(sideways[:, None], sizes[:, ::-1], sizes))
