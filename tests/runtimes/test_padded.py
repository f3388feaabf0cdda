import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tokengrid.features.tensors import Features, Geometry
from tokengrid.network.architecture import PRESETS
from tokengrid.runtimes.padded import NotFiniteError, PaddedRuntime, blank_chunk, chunk_shapes

COMPACT = PRESETS["compact"]
SHAPES = chunk_shapes(COMPACT)


def numbered(sizes):
    """Features whose geometry holds each word's index."""
    count = sum(sizes)
    ids = np.ones((count, blank_chunk(COMPACT, SHAPES[0])["ids"].shape[2]), np.int32)
    geometry = np.arange(count, dtype=np.float32)[:, None].repeat(len(Geometry), axis=1)
    return Features(ids, geometry, np.array(sizes, np.int32))


def echo(chunks):
    """A word gets its own index and its chunk's shape, and a tile the index of its first word."""
    outputs = []
    for chunk in chunks:
        index = chunk["geometry"][..., 0]
        tags = np.stack(np.broadcast_arrays(index, *index.shape), axis=-1)
        outputs.append([tags, index[:, :1].repeat(COMPACT.grid_rows, axis=1)])
    return outputs


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([1, 191, 192, 193, 384, 385, 768]), max_size=60))
def test_each_word_gets_its_own_output_from_the_shape_that_its_tile_alone_decides(sizes):
    features = numbered(sizes)
    prediction = PaddedRuntime("echo", COMPACT, 3, echo).run(features)
    assert prediction.probabilities[:, 0].tolist() == list(range(sum(sizes)))
    assert prediction.heatmaps[:, 0].tolist() == [tile.start for tile in features.tiles()]
    for size, tile in zip(sizes, features.tiles(), strict=True):
        narrowest = next(shape for shape in SHAPES if shape.words >= size)
        assert (prediction.probabilities[tile, 1:] == narrowest).all()


def test_chunks_are_filled_and_only_a_few_exist_at_once():
    waves = []

    def count(chunks):
        waves.append(len(outputs := echo(chunks)))
        return outputs

    PaddedRuntime("echo", COMPACT, 3, count).run(numbered([5] * (9 * SHAPES[0].tiles + 1)))
    assert waves == [8, 2]


def test_an_overflow_is_an_error_and_no_result():
    features = numbered([3])
    features.geometry[2] = np.inf
    with pytest.raises(NotFiniteError):
        PaddedRuntime("echo", COMPACT, 3, echo).run(features)
