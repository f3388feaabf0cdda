"""Runs tiles in chunks of a few fixed shapes, which CUDA graphs and TensorRT plans both need."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tokengrid.arrays import Floats
from tokengrid.errors import TokengridError
from tokengrid.features.tensors import Features, Prediction
from tokengrid.network.architecture import Architecture
from tokengrid.network.chunks import Chunk, pad_chunk

# Takes a few chunks, may work on them at once, and gives the `graph_outputs` of each, in order.
RunChunks = Callable[[Iterable[Chunk]], Sequence[Sequence[Floats]]]

# Attention's memory grows with the square of the words; a grid's does not depend on them.
_CHUNK_TILES = {"compact": (32, 16, 4), "paper": (8, 8, 8)}
_CHUNKS_IN_FLIGHT = 4


class Shape(NamedTuple):
    """The size of a chunk."""

    tiles: int
    words: int


class NotFiniteError(TokengridError):
    """The network gave NaN or infinity."""


def chunk_shapes(architecture: Architecture) -> list[Shape]:
    """For tiles of up to a quarter, a half and all of the most words that one can have."""
    return [
        Shape(tiles, architecture.tile_words // parts)
        for tiles, parts in zip(_CHUNK_TILES[architecture.kind], (4, 2, 1), strict=True)
    ]


def blank_chunk(architecture: Architecture, shape: Shape) -> Chunk:
    """Inputs that are all padding."""
    nothing = np.empty(0, np.int32)
    return pad_chunk(architecture, Features(nothing, np.empty(0), nothing), [], shape)


def plan_chunks(sizes: Sequence[int], shapes: Sequence[Shape]) -> Iterator[tuple[Shape, list[int]]]:
    """Divide tiles of `sizes` words among chunks, giving each chunk's shape and tile indices.

    A tile's own size alone decides its shape. Another shape may get other kernels, which round
    differently, and a result must not depend on what else is in the batch.
    """
    members: list[list[int]] = [[] for _ in shapes]
    for index, size in enumerate(sizes):
        members[bisect_left(shapes, size, key=lambda shape: shape.words)].append(index)
    for shape, indices in zip(shapes, members, strict=True):
        for start in range(0, len(indices), shape.tiles):
            yield shape, indices[start : start + shape.tiles]


class PaddedRuntime:
    """Pads tiles into chunks for `run_chunks`, and takes the padding off its outputs."""

    def __init__(
        self,
        name: str,
        architecture: Architecture,
        tags: int,
        run_chunks: RunChunks,
        shapes: Sequence[Shape] | None = None,
    ) -> None:
        self.name = name
        self._architecture = architecture
        self._tags = tags
        self._run_chunks = run_chunks
        self._shapes = shapes or chunk_shapes(architecture)

    def run(self, features: Features) -> Prediction:
        """Predict for every tile."""
        tiles, sizes = features.tiles(), features.sizes.tolist()
        probabilities = np.empty((len(features.ids), self._tags), np.float32)
        heatmaps = np.empty((len(tiles), self._architecture.grid_rows), np.float32)
        plan = list(plan_chunks(sizes, self._shapes))
        for start in range(0, len(plan), _CHUNKS_IN_FLIGHT):
            wave = plan[start : start + _CHUNKS_IN_FLIGHT]
            # Lazily, so that the GPU has one chunk to work on while the next is padded.
            outputs = self._run_chunks(
                pad_chunk(self._architecture, features, [tiles[i] for i in indices], shape)
                for shape, indices in wave
            )
            for (_, indices), (tags, rows) in zip(wave, outputs, strict=True):
                heatmaps[indices] = rows[: len(indices)]
                for slot, index in enumerate(indices):
                    probabilities[tiles[index]] = tags[slot, : sizes[index]]
        # Decoded, an overflow in FP16 would pass for a page with no fields.
        if not np.isfinite(probabilities.sum() + heatmaps.sum()):
            raise NotFiniteError(f"the runtime {self.name} gave NaN or infinity")
        return Prediction(probabilities, heatmaps)
