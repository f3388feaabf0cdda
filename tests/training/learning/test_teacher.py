import numpy as np
import pytest
import torch

from tests.printed import CHECKPOINT, ENCODER
from tokengrid.network.pytorch.storage import load_network
from tokengrid.training.generator import generate
from tokengrid.training.learning.samples import HELD, Sample, collate, make_samples
from tokengrid.training.learning.teacher import Teacher

TAGS = CHECKPOINT.schema.tags
TOTAL, TAX = TAGS.index("total"), TAGS.index("tax")


def loss(held_tags, swap=False, heat=0.0, rows=None):
    """Of a student that is the teacher, but for swapping two tags or moving its heatmap."""
    features = make_samples(generate(1), ENCODER, CHECKPOINT.schema)[-1].features
    sample = Sample(features, np.full(len(features.ids), HELD), rows, held_tags=held_tags)
    batch = collate([sample], CHECKPOINT.architecture, torch.device("cpu"))
    teacher = Teacher(load_network(CHECKPOINT), {at: at for at in range(len(TAGS))}, weight=1)
    tags, heatmaps = teacher.network.logits(batch.ids, batch.geometry, batch.grid)
    if swap:
        tags[..., [TOTAL, TAX]] = tags[..., [TAX, TOTAL]]
    return teacher.loss(tags, heatmaps + heat, batch).item()


def test_only_the_held_tags_must_keep_their_answers():
    others = tuple(at for at in range(1, len(TAGS)) if at not in (TOTAL, TAX))
    assert loss((*others, TOTAL, TAX)) == pytest.approx(0, abs=1e-5)
    assert loss(others, swap=True) == pytest.approx(0, abs=1e-5)
    assert loss((*others, TOTAL), swap=True) > 1e-3


def test_rows_are_held_only_where_no_label_gives_them():
    assert loss((), heat=50) > 1e-3
    assert loss((), heat=50, rows=[]) == 0
