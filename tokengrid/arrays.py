"""Names for the array types, whose shapes stand in comments beside their uses."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Flags = NDArray[np.bool_]


def true_at(flags: Flags) -> Ints:
    """As `np.flatnonzero` for one dimension, without the wrappers that are most of its cost."""
    return flags.nonzero()[0]
