from random import Random

import msgspec
import pytest
import torch

from tests.printed import CHECKPOINT
from tokengrid.cli import pretrain
from tokengrid.errors import CheckpointError
from tokengrid.network.pytorch import build_network
from tokengrid.network.pytorch.storage import load_network
from tokengrid.schema import DEFAULT_SCHEMA
from tokengrid.training.generator import generate
from tokengrid.training.learning.samples import HELD, collate
from tokengrid.training.learning.trainer import Recipe, Trainer
from tokengrid.training.pretraining import distilling, run
from tokengrid.training.pretraining.stream import Pages

ARCHITECTURE, TAGS = CHECKPOINT.architecture, len(DEFAULT_SCHEMA.tags)
DOCUMENT = generate(3, "en").document


def test_a_student_learns_its_teachers_tags_on_a_page_without_labels(monkeypatch):
    monkeypatch.setattr(distilling, "_UNLABELLED_SHARE", 1)
    torch.manual_seed(0)
    pages = Pages(CHECKPOINT.tokenizer(), ARCHITECTURE, [], {"en": 1.0})
    samples = distilling.TaughtPages(pages, [DOCUMENT]).draw(Random(0))[:1]
    assert (samples[0].tags == HELD).all()
    shipped = load_network(CHECKPOINT)
    student = build_network(ARCHITECTURE, len(shipped.pieces.weight), TAGS)
    batch = collate(samples, ARCHITECTURE, torch.device("cpu"))

    def agreement():
        ours, theirs = (one.eval()(batch.ids, batch.geometry)[0] for one in (student, shipped))
        return (ours.argmax(-1) == theirs.argmax(-1)).float().mean()

    before = agreement()
    trainer = Trainer(student, ARCHITECTURE, Recipe(6e-3), TAGS, distilling.teacher_of([shipped]))
    for _ in range(40):
        trainer.step(samples, 0.5)
    student.cpu(), shipped.cpu()
    assert before < 0.3 < 0.9 < agreement()


def test_teachers_get_a_seed_each_and_finished_ones_are_not_trained_again(tmp_path, monkeypatch):
    plans = []

    def train(plan, out, _):
        plans.append(plan)
        out.mkdir(parents=True)
        return CHECKPOINT

    monkeypatch.setattr(run, "pretrain", train)
    (tmp_path / "out.unfinished" / "teacher-1").mkdir(parents=True)
    (tmp_path / "bill.json").write_bytes(msgspec.json.encode(DOCUMENT))
    bills = [tmp_path / "bill.json"]
    pretrain.run(tmp_path / "out", 7, teachers=3, teacher_pages=5, unlabelled=bills)
    assert [(plan.pages, plan.seed) for plan in plans] == [(5, 2), (5, 3), (7, 0)]
    student = plans[-1]
    assert (student.start, len(student.teachers)) == (student.teachers[0], 3)
    assert [len(one.pages) for one in student.unlabelled] == [len(DOCUMENT.pages)]


def test_unlabelled_invoices_without_teachers_are_refused(tmp_path):
    with pytest.raises(CheckpointError, match="needs --teachers"):
        pretrain.run(tmp_path / "out", unlabelled=[tmp_path])
