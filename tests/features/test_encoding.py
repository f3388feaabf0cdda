import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.printed import CHECKPOINT, ENCODER, typeset
from tokengrid.document import Document, Page, Word
from tokengrid.features.encoding import Encoder
from tokengrid.features.lexicon import PADDING
from tokengrid.features.tensors import Geometry
from tokengrid.network.architecture import PRESETS
from tokengrid.network.chunks import pad_chunk

PIECES = CHECKPOINT.architecture.pieces_per_word


@pytest.mark.parametrize("across", [1, 20, 5000])
def test_every_word_of_a_huge_page_lands_in_a_tile_that_the_network_takes(across):
    places = [divmod(index, across) for index in range(5000)]
    words = [Word("w", (x * 9, y * 12, x * 9 + 8, y * 12 + 10)) for y, x in places]
    encoded = ENCODER.encode(Document([Page(across * 9, 5000 // across * 12, words)]))
    assert encoded.origins.tolist() == list(range(5000))
    assert encoded.features.sizes.sum() == 5000
    assert encoded.features.sizes.max() <= CHECKPOINT.architecture.tile_words
    assert encoded.features.geometry[:, Geometry.BOTTOM].max() <= CHECKPOINT.architecture.grid_rows


def test_a_tiny_word_under_a_stamp_has_a_cell_on_the_papers_grid():
    paper = PRESETS["paper"]
    words = [Word("STAMP", (0, 0, 300, 300)), Word("1", (100.1, 100.1, 100.2, 100.2))]
    features = (
        Encoder(CHECKPOINT.tokenizer(), paper).encode(Document([Page(600, 800, words)])).features
    )
    grid = pad_chunk(paper, features, features.tiles(), (1, 2))["grid"]
    assert set(((grid[grid > 0] - 1) // paper.pieces_per_word).tolist()) == {0, 1}


def test_case_accents_and_digits_leave_the_wordpieces_alone():
    ids = ENCODER.encode(typeset("ÉCHÉANCE echeance 12,50€ 98,76€")[0]).features.ids
    assert ids[0, :PIECES].tolist() == ids[1, :PIECES].tolist()
    assert ids[0].tolist() != ids[1].tolist()
    assert ids[2].tolist() == ids[3].tolist()


def test_one_amount_in_two_spellings_has_one_identity():
    geometry = ENCODER.encode(typeset("$1,250.00 1250,00 125.00")[0]).features.geometry
    first, second, third = geometry[:, Geometry.IDENTITY]
    assert first == second != third


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.tuples(st.text(max_size=12), *[st.floats(0, 5e6)] * 4), max_size=12),
    st.floats(1e-7, 1e7),
    st.floats(1e-7, 1e7),
)
def test_any_valid_page_gives_finite_features_and_no_word_looks_like_padding(words, width, height):
    page = Page(width, height, [Word(t, (x, y, x + w, y + h)) for t, x, y, w, h in words])
    features = ENCODER.encode(Document([page])).features
    assert len(features.ids) == sum(len(word.text.split()) for word in page.words)
    assert np.isfinite(features.geometry).all()
    assert (features.ids[:, 0] != PADDING).all()


def test_the_features_that_stored_checkpoints_were_trained_on_have_not_changed():
    text = "Rechnung Nr. 2024-17 | Échéance: 03.05.2024\ninfo@norvik.se | Total 1.204,50€\n0,00 | X"
    features = ENCODER.encode(typeset(text)[0]).features
    assert zlib.crc32(features.ids.tobytes()) == 2050906042
    sums = [28.0, 68.0, 0.0, 10.0, 34.8, 76.7, 149.2, 19.0, 5971793.0, 45.0, 1.58, 0.37]
    sums += [2.16, 0.5, 0.0, 6.47, 3.0, 6.0, 6.0, -0.17, 1.0, 1.0, 4.5, 10.0, 10.0]
    np.testing.assert_allclose(features.geometry.sum(0), sums, atol=0.01)
