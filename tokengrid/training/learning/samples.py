"""From labelled documents to tiles with their targets, and from tiles to tensors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from tokengrid.arrays import Floats, Ints
from tokengrid.features.encoding import Encoded, Encoder
from tokengrid.features.tensors import Features
from tokengrid.features.tensors import Geometry as G
from tokengrid.network.architecture import CELLS_PER_LINE, Architecture
from tokengrid.network.chunks import pad_chunk
from tokengrid.network.pytorch.base import IGNORED
from tokengrid.schema import DEFAULT_SCHEMA, Schema
from tokengrid.training.example import NO_ROW, UNKNOWN_TAG, Example

Item = tuple[float, float, float, float]  # top, bottom, left and right, in cells

HELD = -1  # the tag of a word that is to keep the answer of a `Teacher`


@dataclass(frozen=True)
class Sample:
    """One tile of n words."""

    features: Features
    tags: Ints  # [n], class indices, IGNORED or HELD
    rows: list[Item] | None  # the line items, if known
    unmarked_tags: tuple[int, ...] = ()  # classes that its labels lack, and call background
    held_tags: tuple[int, ...] = ()  # the classes in which its HELD words keep their answers


@dataclass(frozen=True)
class Batch:
    """Padded samples."""

    ids: Tensor
    geometry: Tensor
    grid: Tensor | None
    image: Tensor | None
    tags: Tensor  # [tiles, words]
    unmarked_tags: list[tuple[int, ...]]
    heatmaps: Tensor  # [tiles, grid rows]
    rows_known: Tensor  # [tiles]
    rows: list[list[Item] | None]
    held_tags: Sequence[tuple[int, ...]] = ()


def make_samples(example: Example, encoder: Encoder, schema: Schema) -> list[Sample]:
    """One sample for each tile of a document."""
    return label_tiles(example, encoder.encode(example.document), schema)


def label_tiles(example: Example, encoded: Encoded, schema: Schema) -> list[Sample]:
    """`make_samples`, for a document that is encoded already."""
    # Generated pages have every tag; those that this schema lacks are its background.
    classes = dict.fromkeys(DEFAULT_SCHEMA.tags, 0) | {UNKNOWN_TAG: IGNORED}
    classes |= {tag: index for index, tag in enumerate(schema.tags)}
    words = list(zip(encoded.transcript.places[0].tolist(), encoded.origins.tolist(), strict=True))
    tags = np.array([classes[example.tags[page][word]] for page, word in words], np.int64)
    rows = np.array([example.rows[page][word] for page, word in words], np.int64)
    features = encoded.features
    return [
        Sample(
            Features(
                features.ids[tile],
                features.geometry[tile],
                features.sizes[[index]],
                features.images[index : index + 1],
            ),
            tags[tile],
            _extents(rows[tile], features.geometry[tile]) if example.rows_known else None,
        )
        for index, tile in enumerate(features.tiles())
    ]


def _extents(rows: Ints, geometry: Floats) -> list[Item]:
    cells = [geometry[rows == row] for row in sorted(set(rows.tolist()) - {NO_ROW})]
    bounds = [(row.min(0), row.max(0)) for row in cells]
    return [(low[G.TOP], high[G.BOTTOM], low[G.LEFT], high[G.RIGHT]) for low, high in bounds]


def heatmap_target(rows: Sequence[Item], architecture: Architecture) -> Floats:
    """A bell over each row that reaches 1 in its middle and fades out at its ends.

    The compact network's bells are flat on top, so that a row of many lines has valleys as
    sharp as those of one line.
    """
    longest_slope = CELLS_PER_LINE / 2 if architecture.kind == "compact" else np.inf
    middles = np.arange(architecture.grid_rows, dtype=np.float32) + 0.5
    heatmap = np.zeros_like(middles)
    for top, bottom, *_ in rows:
        depth = np.minimum(middles - top, bottom - middles) / min((bottom - top) / 2, longest_slope)
        bell = np.exp(-3.0 * np.maximum(1 - depth, 0) ** 2)
        np.maximum(heatmap, bell, out=heatmap, where=depth > 0)
    return heatmap


def collate(
    samples: Sequence[Sample],
    architecture: Architecture,
    device: torch.device,
    word_multiple: int = 1,
) -> Batch:
    """Pad samples to the longest, rounded up to a multiple of `word_multiple`."""
    features = Features.join([sample.features for sample in samples])
    shape = (len(samples), -(-int(features.sizes.max()) // word_multiple) * word_multiple)
    arrays = pad_chunk(architecture, features, features.tiles(), shape)
    arrays["tags"] = np.full(shape, IGNORED)
    for slot, sample in enumerate(samples):
        arrays["tags"][slot, : len(sample.tags)] = sample.tags
    arrays["heatmaps"] = np.stack([heatmap_target(s.rows or [], architecture) for s in samples])
    arrays["rows_known"] = np.array([sample.rows is not None for sample in samples])
    tensors = {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}
    grid, image = tensors.pop("grid", None), tensors.pop("image", None)
    return Batch(
        grid=grid,
        image=image,
        rows=[sample.rows for sample in samples],
        unmarked_tags=[sample.unmarked_tags for sample in samples],
        held_tags=[sample.held_tags for sample in samples],
        **tensors,
    )
