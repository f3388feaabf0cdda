"""The graph's inputs: a few tiles padded to one size. Every runtime and the trainer use them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokengrid.arrays import Floats, Ints
from tokengrid.features.lexicon import PADDING, TRAITS
from tokengrid.features.tensors import Features, Geometry
from tokengrid.network.architecture import Architecture

Chunk = dict[str, NDArray[Any]]


class Shape(NamedTuple):
    """The size of a chunk."""

    tiles: int
    words: int


@dataclass(frozen=True)
class TensorSpec:
    """One input or output of the graph. Its shape names the sizes that vary."""

    name: str
    dtype: str
    shape: tuple[int | str, ...]


def graph_inputs(architecture: Architecture) -> list[TensorSpec]:
    """The graph's inputs, in the order of `forward`'s arguments."""
    inputs = [
        TensorSpec("ids", "int32", ("tiles", "words", architecture.pieces_per_word + TRAITS)),
        TensorSpec("geometry", "float32", ("tiles", "words", len(Geometry))),
    ]
    if architecture.kind == "paper":
        shape = ("tiles", architecture.grid_rows, architecture.grid_columns)
        inputs.append(TensorSpec("grid", "int32", shape))
    if scale := architecture.image_scale:
        height, width = architecture.grid_rows * scale, architecture.grid_columns * scale
        inputs.append(TensorSpec("image", "uint8", ("tiles", height, width, 3)))
    return inputs


def graph_outputs(architecture: Architecture, tags: int) -> list[TensorSpec]:
    """The graph's outputs, in order."""
    return [
        TensorSpec("probabilities", "float32", ("tiles", "words", tags)),
        TensorSpec("heatmaps", "float32", ("tiles", architecture.grid_rows)),
    ]


def pad_chunk(
    architecture: Architecture, features: Features, tiles: Sequence[slice], shape: tuple[int, int]
) -> Chunk:
    """Put `tiles` into zeroed inputs of `shape` (tiles, words). Padding changes no word's tags."""
    sizes: dict[int | str, int] = {"tiles": shape[0], "words": shape[1]}
    chunk = {
        spec.name: np.zeros([sizes.get(size) or int(size) for size in spec.shape], spec.dtype)
        for spec in graph_inputs(architecture)
    }
    for slot, words in enumerate(tiles):
        ids, geometry = features.ids[words], features.geometry[words]
        chunk["ids"][slot, : len(ids)] = ids
        chunk["geometry"][slot, : len(ids)] = geometry
        if "grid" in chunk:
            _paint(chunk["grid"][slot], ids[:, : architecture.pieces_per_word], geometry)
        if "image" in chunk:
            chunk["image"][slot] = features.images[features.tiles().index(words)]
    return chunk


def _paint(grid: Ints, pieces: Ints, geometry: Floats) -> None:
    """Fill each word's rectangle with 1 + the index of its pieces in `pieces.ravel()`."""
    top, bottom, left, right = geometry[:, : Geometry.RIGHT + 1].astype(np.int32).T
    counts = (pieces != PADDING).sum(axis=1)
    # Small words go on top, so that a stamp or watermark hides none.
    for word in np.argsort((top - bottom) * (right - left), kind="stable").tolist():
        width = right[word] - left[word]
        stripes = np.arange(width) * counts[word] // width
        grid[top[word] : bottom[word], left[word] : right[word]] = (
            1 + word * pieces.shape[1] + stripes
        )
