"""What the network takes and gives, for the words of any number of tiles, unpadded.

A tile is what the network sees at once: a page with words, or a band of a very dense one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tokengrid.arrays import Floats, Ints


class Geometry(IntEnum):
    """The columns of `Features.geometry`."""

    # The word's rectangle on the grid, in cells; the ends are exclusive.
    TOP = 0
    BOTTOM = auto()
    LEFT = auto()
    RIGHT = auto()
    # Compared between words. Lengths are in text heights.
    MIDDLE = auto()
    PHRASE_LEFT = auto()
    PHRASE_RIGHT = auto()
    PHRASE = auto()
    IDENTITY = auto()
    ORDER = auto()
    # Read by the network as they are; all lie near [-1, 1].
    X0 = auto()
    Y0 = auto()
    X1 = auto()
    Y1 = auto()
    HEIGHT = auto()
    GAP_ABOVE = auto()
    STARTS_LINE = auto()
    STARTS_PHRASE = auto()
    ENDS_PHRASE = auto()
    PHRASE_WIDTH = auto()
    MAGNITUDE = auto()
    IS_LARGEST = auto()
    PROGRESS = auto()
    FIRST_TILE = auto()
    LAST_TILE = auto()


@dataclass(frozen=True, slots=True)
class Features:
    """The network's input for t tiles with n words in all."""

    ids: Ints  # int32 [n, pieces + traits]
    geometry: Floats  # float32 [n, len(Geometry)]
    sizes: Ints  # int32 [t], words in each tile
    images: Sequence[NDArray[np.uint8]] = ()  # t of [height, width, 3], if the network reads them

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """Concatenate one or more."""
        return cls(
            np.concatenate([part.ids for part in parts]),
            np.concatenate([part.geometry for part in parts]),
            np.concatenate([part.sizes for part in parts]),
            [image for part in parts for image in part.images],
        )

    def tiles(self) -> list[slice]:
        """The words of each tile."""
        ends = self.sizes.cumsum().tolist()
        return [slice(end - size, end) for end, size in zip(ends, self.sizes.tolist(), strict=True)]


@dataclass(frozen=True, slots=True)
class Prediction:
    """The network's output, in the order of its `Features`."""

    probabilities: Floats  # float32 [n, tags]
    heatmaps: Floats  # float32 [t, grid rows]

    def split(self, sizes: Sequence[Sequence[int]]) -> Iterator["Prediction"]:
        """Undo a join, given the words in each tile of each part."""
        word = tile = 0
        for part in sizes:
            next_word, next_tile = word + sum(part), tile + len(part)
            yield Prediction(self.probabilities[word:next_word], self.heatmaps[tile:next_tile])
            word, tile = next_word, next_tile
