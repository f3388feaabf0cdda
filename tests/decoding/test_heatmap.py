import numpy as np
import pytest

from tokengrid.decoding.heatmap import find_rows
from tokengrid.network.architecture import PRESETS
from tokengrid.training.learning.samples import heatmap_target


@pytest.mark.parametrize("preset", PRESETS)
def test_the_target_of_touching_and_separate_rows_decodes_to_those_rows(preset):
    rows = [(0, 4), (4, 8), (8, 24), (24, 28), (40, 52)]
    found = find_rows(heatmap_target(rows, PRESETS[preset]))
    np.testing.assert_allclose(found, rows, atol=1)  # a valley's lowest cell may go either way


def test_a_shallow_dip_does_not_split_a_row():
    assert find_rows(np.array([0, 0.2, 0.9, 0.7, 0.95, 0.2, 0])) == [(1, 6)]


def test_a_low_bump_is_no_row():
    assert find_rows(np.array([0, 0.1, 0.25, 0.1, 0])) == []
