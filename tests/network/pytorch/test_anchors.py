from math import log

import pytest
import torch

from tokengrid.decoding.heatmap import find_rows
from tokengrid.network.pytorch.anchors import anchor_heatmaps, anchor_loss

SURE = 20.0


def nothing(channels, columns):
    """On 336 rows, where the anchors are 4, 9 and 20 cells high."""
    outputs = torch.zeros(1, 3, channels, 336, columns)
    outputs[:, :, 0] = -SURE
    return outputs


def rows_of(outputs):
    return find_rows(anchor_heatmaps(outputs)[0].numpy())


@pytest.mark.parametrize(("channels", "columns"), [(3, 1), (5, 8)])
def test_offsets_move_and_stretch_an_anchor_and_touching_items_stay_apart(channels, columns):
    outputs = nothing(channels, columns)
    outputs[0, 1, :3, 14, -1] = torch.tensor([SURE, 0, 0])  # 14.5 ± 4.5
    outputs[0, 0, :3, 21, 0] = torch.tensor([SURE, 1.5 / 4, log(2)])  # 23 ± 4
    outputs[0, 2, :3, 99, 0] = torch.tensor([SURE, 0.5 / 20, log(1.5)])  # 100 ± 15
    assert rows_of(outputs) == [(10, 19), (19, 27), (85, 115)]


def test_the_weaker_of_two_overlapping_items_and_an_unlikely_one_are_dropped():
    outputs = nothing(3, 1)
    outputs[0, 1, 0, [14, 17, 50], 0] = torch.tensor([2.0, 1.0, -1.0])
    assert rows_of(outputs) == [(10, 19)]


def test_the_loss_is_huber_on_anchors_that_fit_and_ignores_those_that_half_fit():
    # The anchor of 9 at row 14 has IoU 1, its neighbours 0.8, and those a row further 0.64.
    outputs = nothing(3, 1)
    outputs[0, 1, 0, 12:17] = SURE
    outputs[0, 1, 1, [13, 15], 0] = torch.tensor([1 / 9, -1 / 9])
    item = [[(10, 19, 2, 7)]]
    assert anchor_loss(outputs, item).item() == pytest.approx(0, abs=1e-6)
    outputs[0, 1, 2, 14] = 0.6
    assert anchor_loss(outputs, item).item() == pytest.approx(0.6**2 / 2 / 6, abs=1e-6)


def test_in_two_dimensions_the_best_anchor_also_learns_the_centre_and_width():
    # No anchor 8 wide has IoU 0.7 with an item 4 wide, so the four that hold it all are taught.
    outputs = nothing(5, 10)
    outputs[0, 1, 0, 14, 3:7] = SURE
    outputs[0, 1, 3, 14, 3:7] = (5 - torch.tensor([3.5, 4.5, 5.5, 6.5])) / 8
    item = [[(10, 19, 3, 7)]]
    assert anchor_loss(outputs, item).item() == pytest.approx(log(2) ** 2 / 2 / 4, abs=1e-6)


def test_a_tile_without_items_teaches_that_and_one_with_unknown_items_nothing():
    undecided = torch.zeros(1, 3, 3, 336, 1)
    assert anchor_loss(undecided, [[]]).item() == pytest.approx(3 * log(2))
    assert anchor_loss(undecided, [None]).item() == 0
