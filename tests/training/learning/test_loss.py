from dataclasses import replace
from math import log

import pytest
import torch

from tokengrid.network.pytorch import Network
from tokengrid.training.learning.loss import Objective, class_weights, dice_loss, total_loss
from tokengrid.training.learning.samples import Batch


class Undecided(Network):
    """Gives a half to each of two tags at two words, and to each of two heatmap cells."""

    def logits(self, *_):
        return torch.zeros(1, 2, 2), torch.zeros(1, 2)


BATCH = Batch(
    *(None,) * 4,
    tags=torch.tensor([[0, 1]]),
    heatmaps=torch.tensor([[0.0, 1.0]]),
    rows_known=torch.tensor([True]),
    rows=[[]],
    unmarked_tags=[()],
)


def test_class_weights_are_equation_3():
    weights = class_weights(torch.tensor([1000.0, 10.0]), Objective().smoothing_exponent)
    assert weights.tolist() == pytest.approx([1, 100**0.15])


def test_dice_is_one_plus_the_mean_of_equation_4():
    probabilities = torch.tensor([[1.0, 0.0], [0.5, 0.5], [0.5, 0.5]])
    expected = 1 - (2 * 1.5 / (2 + 2) + 2 * 0.5 / (1 + 1)) / 2
    assert dice_loss(probabilities, torch.tensor([0, 0, 1])).item() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("head", "objective", "rows_known", "expected"),
    [
        ("heatmap", Objective(), True, log(2) + 0.5 + 3 * log(2)),
        ("heatmap", Objective(dice=False), True, log(2) + 3 * log(2)),
        ("heatmap", Objective(heatmap="mse"), True, log(2) + 0.5 + 3 * 0.25),
        ("heatmap", Objective(), False, log(2) + 0.5),
        ("none", Objective(), True, log(2) + 0.5),
    ],
)
def test_the_total_is_equation_2(head, objective, rows_known, expected):
    batch = replace(BATCH, rows_known=torch.tensor([rows_known]))
    loss = total_loss(Undecided(), batch, torch.ones(2), head, objective)
    assert loss.item() == pytest.approx(expected)


def test_background_may_be_a_tag_that_the_labels_do_not_mark():
    batch = replace(BATCH, unmarked_tags=[(1,)])
    loss = total_loss(Undecided(), batch, torch.ones(2), "none", Objective(dice=False))
    assert loss.item() == pytest.approx((0 + log(2)) / 2)
