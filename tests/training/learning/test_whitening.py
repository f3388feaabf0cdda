from dataclasses import replace

import numpy as np
import torch

from tests.printed import CHECKPOINT, ENCODER
from tokengrid.network.pytorch.storage import load_network
from tokengrid.training.generator import generate
from tokengrid.training.learning.samples import collate, make_samples
from tokengrid.training.learning.trainer import Recipe, Trainer

TAGS, ARCHITECTURE = CHECKPOINT.schema.tags, CHECKPOINT.architecture
TILES = [make_samples(generate(seed), ENCODER, CHECKPOINT.schema)[0] for seed in range(40)]


def learnt_and_moved(ordinary):
    """The fall in loss from learning a new reading of one page, and the change on other pages."""
    tags = TILES[0].tags
    corrected = replace(TILES[0], tags=np.where(tags == TAGS.index("invoice_date"), 0, tags))
    trainer = Trainer(load_network(CHECKPOINT), ARCHITECTURE, Recipe(2e-4, 0), len(TAGS))
    others = collate(TILES[1:6], ARCHITECTURE, trainer.device)

    def logits():
        return trainer.network.eval().logits(others.ids, others.geometry, others.grid)[0].detach()

    before = logits()
    if ordinary:
        trainer.spare(ordinary)
    torch.manual_seed(0)
    losses = [trainer.step([corrected], 0.5) for _ in range(5)]
    return losses[0] - losses[-1], (logits() - before).abs().mean().item()


def test_a_correction_moves_other_pages_less_once_ordinary_ones_are_spared():
    plainly_learnt, plainly_moved = learnt_and_moved([])
    learnt, moved = learnt_and_moved(TILES[6:])
    assert learnt > 0
    assert moved / learnt < 0.8 * plainly_moved / plainly_learnt
