from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch

from tests.training.systems import EXAMPLE, tiny
from tokengrid.cli import pretrain
from tokengrid.errors import CheckpointError
from tokengrid.training.example import write_examples
from tokengrid.training.learning.loss import Objective
from tokengrid.training.learning.trainer import RECIPES, Trainer
from tokengrid.training.pretraining import run


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setitem(pretrain._ARCHITECTURES, "u-net-average", tiny("u-net-average"))
    monkeypatch.setattr(torch, "set_flush_denormal", bool)  # it would outlast the test


def test_the_options_choose_the_network_the_recipe_and_the_loss(tmp_path, monkeypatch):
    trained, saved = [], []

    def trainer(network, architecture, recipe, *rest):
        trained.append((architecture, recipe))
        return Trainer(network, architecture, recipe, *rest)

    def save(path, network, *_):  # an export takes seconds, and other tests make this one
        saved.append(network)
        path.mkdir()

    monkeypatch.setattr(run, "Trainer", trainer)
    monkeypatch.setattr(run, "save_checkpoint", save)
    monkeypatch.setattr(run, "load_checkpoint", lambda _: SimpleNamespace(hash="0"))
    pretrain.run(
        tmp_path / "out", 1, "u-net-average", recipe="paper", dice=False, heatmap_loss="mse"
    )
    recipe = replace(RECIPES["paper"], objective=Objective(dice=False, heatmap="mse"))
    assert trained == [(tiny("u-net-average"), recipe)]
    assert saved[0].state_dict()["on_image.0.0.1.num_batches_tracked"] == 4


def test_a_corpus_is_refused_for_a_network_that_reads_images(tmp_path):
    write_examples(tmp_path / "corpus", [EXAMPLE])
    with pytest.raises(CheckpointError, match="a corpus has none"):
        pretrain.run(tmp_path / "out", 1, "u-net-average", corpus=[tmp_path / "corpus"])
