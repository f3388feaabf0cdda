"""Runs tiles in chunks of a few fixed shapes, which CUDA graphs and TensorRT plans both need."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from tokengrid.errors import TokengridError
from tokengrid.features.tensors import Features, Prediction
from tokengrid.network.architecture import Architecture
from tokengrid.network.chunks import Chunk, Shape, pad_chunk
from tokengrid.runtimes.tiles import Plan, RunChunks, TiledRuntime

# A compact chunk is 1,536 words, about eight pages: a lone request then fills much of it, and a
# large batch sends several at once. A grid's cost does not depend on the words.
_CHUNK_TILES = {"compact": (8, 4, 2), "paper": (8, 8, 8)}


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


class PaddedRuntime(TiledRuntime):
    """Pads tiles into chunks of `shapes`, for a network in FP16."""

    chunks_in_flight = 8

    def __init__(
        self,
        name: str,
        architecture: Architecture,
        tags: int,
        run_chunks: RunChunks,
        shapes: Sequence[Shape] | None = None,
    ) -> None:
        super().__init__(name, architecture, tags, run_chunks)
        self._shapes = shapes or chunk_shapes(architecture)

    def plan(self, sizes: Sequence[int]) -> Plan:
        return list(plan_chunks(sizes, self._shapes))

    def run(self, features: Features, after_chunk: Callable[[], None] | None = None) -> Prediction:
        prediction = super().run(features, after_chunk)
        # Decoded, an overflow in FP16 would pass for a page with no fields.
        if not np.isfinite(prediction.probabilities.sum() + prediction.heatmaps.sum()):
            raise NotFiniteError(f"the runtime {self.name} gave NaN or infinity")
        return prediction
