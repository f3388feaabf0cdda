"""The grey picture of a page."""

import numpy as np
from numpy.typing import NDArray

Grey = NDArray[np.uint8]  # [rows, columns]

_MIN_CONTRAST = 40
_MIN_INK_PIXELS = 30


def paper_grey(picture: Grey) -> float:
    """The grey level of the paper."""
    return float(np.median(picture[::8, ::8]))


def is_blank(picture: Grey) -> bool:
    """Whether next to nothing stands out from the paper."""
    paper = paper_grey(picture)
    ink = (picture < paper - _MIN_CONTRAST) | (picture > paper + _MIN_CONTRAST)
    return bool(np.count_nonzero(ink) < _MIN_INK_PIXELS)
