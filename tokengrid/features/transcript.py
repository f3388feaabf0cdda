"""What the decoder needs to know of a document besides the network's prediction."""

import numpy as np
from msgspec import Struct

from tokengrid.arrays import Floats, Ints
from tokengrid.document import Hints
from tokengrid.result import PageSize


class Transcript(Struct, frozen=True, kw_only=True):
    """A document's n words in reading order.

    Arrays are held as bytes, so that a transcript passes between server steps as MessagePack.
    """

    id: str | None
    hints: Hints
    review_reasons: tuple[str, ...]
    page_sizes: list[PageSize]
    tile_sizes: list[int]
    texts: list[str]
    packed_boxes: bytes
    packed_places: bytes

    @property
    def boxes(self) -> Floats:
        """`[n, 4]`, as the caller gave them."""
        return np.frombuffer(self.packed_boxes, np.float64).reshape(-1, 4)

    @property
    def places(self) -> Ints:
        """`[4, n]`: each word's page index, line, phrase, and cell of the heatmaps end to end."""
        return np.frombuffer(self.packed_places, np.int32).reshape(4, -1)
