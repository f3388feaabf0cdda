from dataclasses import replace

import pytest
import torch
from rich.console import Console

from tests.printed import CHECKPOINT
from tokengrid.errors import CheckpointError
from tokengrid.network.pytorch.storage import load_network, retagged_network, save_checkpoint
from tokengrid.schema import DEFAULT_SCHEMA, Schema
from tokengrid.training.learning import loop
from tokengrid.training.learning.trainer import Recipe, Trainer
from tokengrid.training.pretraining import run

PLAN = run.Plan(CHECKPOINT.architecture, 6, {"fi": 1.0}, [], Recipe(step_tiles=2), seed=0)


class TrainedError(Exception):
    """Stops a run before the export, which takes seconds."""


@pytest.fixture
def weights(monkeypatch):
    """Runs a plan, perhaps with Ctrl-C at one step, and gives its weights and the steps taken."""
    monkeypatch.setattr(torch, "set_flush_denormal", bool)  # it would outlast the test
    monkeypatch.setattr(loop, "SECONDS_A_SAVE", 0)
    monkeypatch.setattr(
        run, "download_bert", lambda: dict.fromkeys(("[UNK]", "a", "##b"), torch.ones(128))
    )
    step = Trainer.step

    def save(_, network, *__):
        raise TrainedError(network.segmentation.weight)

    def train(plan, out, interrupt_at=None):
        taken = []

        def counted(trainer, *arguments):
            if len(taken) == interrupt_at:
                raise KeyboardInterrupt
            taken.append(step(trainer, *arguments))
            return taken[-1]

        monkeypatch.setattr(Trainer, "step", counted)
        with pytest.raises(KeyboardInterrupt if interrupt_at else TrainedError) as stop:
            run.pretrain(plan, out, Console(quiet=True))
        return stop.value.args, len(taken)

    monkeypatch.setattr(run, "save_checkpoint", save)
    return train


def test_an_interrupted_run_goes_on_to_the_same_weights(weights, tmp_path):
    [whole], steps = weights(PLAN, tmp_path / "whole")
    weights(PLAN, tmp_path / "cut", interrupt_at=2)
    [resumed], further_steps = weights(PLAN, tmp_path / "cut")
    assert (steps, further_steps) == (3, 1)
    assert torch.equal(whole, resumed)


def test_a_run_with_other_options_does_not_take_up_the_state(weights, tmp_path):
    weights(PLAN, tmp_path / "cut", interrupt_at=1)
    with pytest.raises(CheckpointError, match="other data or options"):
        weights(replace(PLAN, seed=1), tmp_path / "cut")


def test_a_checkpoint_with_fewer_of_the_default_tags_gains_the_others(weights, tmp_path):
    schema = Schema({"total": "amount"})
    network = retagged_network(CHECKPOINT, schema.tags, {tag: tag for tag in schema.tags})
    parts = network, CHECKPOINT.tokenizer(), CHECKPOINT.architecture, schema
    start = save_checkpoint(tmp_path / "start", *parts)
    plan = replace(PLAN, start=str(start.path), recipe=Recipe(step_tiles=2, learning_rate=1e-9))
    [grown], _ = weights(plan, tmp_path / "grown")
    total = DEFAULT_SCHEMA.tags.index("total")
    assert len(grown) == len(DEFAULT_SCHEMA.tags)
    assert torch.allclose(grown[total], network.segmentation.weight[1], atol=1e-5)


def test_the_finished_weights_can_be_averaged_with_the_starting_ones(weights, tmp_path):
    plan = replace(PLAN, start="default")
    [trained], _ = weights(plan, tmp_path / "trained")
    [mean], _ = weights(replace(plan, kept=0.5), tmp_path / "mean")
    start = load_network(CHECKPOINT).segmentation.weight
    assert not torch.allclose(trained, start)
    assert torch.allclose(mean, (trained + start) / 2, atol=1e-6)
