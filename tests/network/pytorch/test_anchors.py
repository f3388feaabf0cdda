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


def test_an_anchor_that_half_fits_may_have_any_score_and_still_learns_its_offsets():
    # Against an item 9 high, the anchors of 9 have IoU 1, 0.8, 0.64, 0.5 and 0.38 as they move off.
    outputs = nothing(3, 1)
    outputs[0, 1, 0, 13:16] = SURE
    item = [[(10, 19, 2, 7)]]
    before = anchor_loss(outputs, item).item()
    outputs[0, 1, 0, 11] = SURE
    assert anchor_loss(outputs, item).item() == pytest.approx(before)
    outputs[0, 1, 1, 11] = 3 / 9
    assert anchor_loss(outputs, item).item() < before
    outputs[0, 1, 0, 30] = SURE
    assert anchor_loss(outputs, item).item() > before + 0.5


@pytest.mark.parametrize(("channels", "columns"), [(3, 1), (5, 16)])
def test_the_loss_alone_leads_anchors_to_items_of_any_height(channels, columns):
    outputs = (nothing(channels, columns) / 4).requires_grad_()
    rows = [(10, 12), (14, 23), (23, 32), (60, 120)]
    optimiser = torch.optim.Adam([outputs], 0.1)
    for _ in range(120):
        anchor_loss(outputs, [[(*row, 0, columns) for row in rows]]).backward()
        optimiser.step()
        optimiser.zero_grad()
    assert rows_of(outputs.detach()) == rows


def test_a_tile_without_items_teaches_that_and_one_with_unknown_items_nothing():
    undecided = torch.zeros(1, 3, 3, 336, 1)
    assert anchor_loss(undecided, [[]]).item() > 1000 * anchor_loss(nothing(3, 1), [[]]).item()
    assert anchor_loss(undecided, [None]).item() == 0
