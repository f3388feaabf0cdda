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
    # A few rows are enough to tell nearly every page that is not blank.
    for rows in (picture[::16], picture):
        ink = (rows < paper - _MIN_CONTRAST) | (rows > paper + _MIN_CONTRAST)
        if np.count_nonzero(ink) >= _MIN_INK_PIXELS:
            return False
    return True
