from dataclasses import replace

import pytest
import torch

from tests.training.systems import System, tiny
from tokengrid.network.architecture import PRESETS
from tokengrid.network.pytorch.base import IGNORED
from tokengrid.training.learning.trainer import RECIPES

SMALL = {"compact": PRESETS["compact"], "paper": tiny("paper", dropout=0.1)}


@pytest.mark.skipif(torch.cuda.is_available(), reason="a GPU adds in no fixed order")
@pytest.mark.parametrize(("preset", "recipe"), [("compact", "default"), ("paper", "paper")])
def test_a_trainer_resumed_from_a_file_takes_the_very_same_steps(preset, recipe, tmp_path):
    recipe = replace(RECIPES[recipe], epoch_tiles=1)
    system = System(SMALL[preset])
    first = system.trainer(recipe)
    first.step([replace(system.samples[0], tags=system.samples[0].tags.clip(max=1))], 0.1)
    torch.save(first.state_dict(), tmp_path / "state")
    expected = [first.step(system.samples, 0.5) for _ in range(3)]

    second = System(SMALL[preset]).trainer(recipe)
    second.load_state_dict(torch.load(tmp_path / "state", weights_only=True))
    assert [second.step(system.samples, 0.5) for _ in range(3)] == expected


def test_the_paper_recipe_is_adam_on_four_batches_of_four_decayed_after_each_epoch():
    system = System(tiny("paper"))
    batches, rates = [], []
    system.network.segmentation.register_forward_hook(lambda *call: batches.append(len(call[2])))
    trainer = system.trainer(replace(RECIPES["paper"], epoch_tiles=32))
    [adam] = trainer.optimisers
    for _ in range(3):
        trainer.step(system.samples * RECIPES["paper"].step_tiles, 0)
        rates.append(adam.param_groups[0]["lr"])
    assert (type(adam), adam.defaults["weight_decay"]) == (torch.optim.Adam, 1e-5)
    assert batches == [4] * 12
    assert rates == pytest.approx([1e-3, 1e-3, 0.91e-3])


@pytest.mark.parametrize("preset", SMALL)
def test_mixed_precision_gives_nearly_the_same_loss_and_keeps_weights_in_fp32(preset):
    losses = []
    for mixed in (False, True):
        system = System(SMALL[preset])
        trainer = system.trainer(RECIPES["default"])
        trainer.mixed_precision = mixed
        losses.append(trainer.step(system.samples, 0.5))
    assert losses[1] != losses[0]
    assert losses[1] == pytest.approx(losses[0], rel=0.02)
    assert {weight.dtype for weight in system.network.parameters()} == {torch.float32}


def test_a_tile_of_which_nothing_is_known_has_no_loss():
    system = System(PRESETS["compact"])
    [sample] = system.samples
    unknown = replace(sample, tags=sample.tags * 0 + IGNORED, rows=None)
    assert system.trainer(RECIPES["default"]).step([unknown], 0.5) == 0
