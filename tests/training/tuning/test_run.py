"""Runs up to the point of writing a checkpoint, which tests/cli/test_train.py covers."""

from dataclasses import replace

import pytest
import torch
from rich.console import Console

from tests.printed import CHECKPOINT, ENCODER
from tests.training.labelled import labelled
from tokengrid.decoding import Decoder
from tokengrid.errors import CheckpointError
from tokengrid.network.checkpoint import Calibration
from tokengrid.network.pytorch.storage import load_network
from tokengrid.runtimes.pytorch import PyTorchRuntime
from tokengrid.schema import Schema
from tokengrid.training.evaluation.scoring import f1, judge_example
from tokengrid.training.generator import generate
from tokengrid.training.labels.dataset import Dataset
from tokengrid.training.labels.schema_file import SchemaFile
from tokengrid.training.learning.loop import Budget
from tokengrid.training.learning.state import unfinished
from tokengrid.training.tuning.history import Report
from tokengrid.training.tuning.plan import make_plan
from tokengrid.training.tuning.run import Run, is_worth_keeping
from tokengrid.training.tuning.start import plan_start

SCHEMA = CHECKPOINT.schema
QUIET = Console(quiet=True)
DOCUMENTS = [
    labelled(
        f"Corner Shop\nTicket T-{n}00 | 2024-01-{n:02}\nCharged | {n}.50\nPoints | {n}7.00",
        {"total": f"{n}7.00"},
        schema=SCHEMA,
    )
    for n in range(1, 9)
]
PLAN = make_plan(plan_start(CHECKPOINT, SchemaFile(SCHEMA), False), Dataset(DOCUMENTS[1:], [], []))


def kept_weights(out):
    return torch.load(unfinished(out) / "state.pt")["kept"]


def test_an_interrupted_run_ends_with_the_weights_of_one_that_was_not(tmp_path, monkeypatch):
    Run(PLAN, tmp_path / "whole", QUIET).train(Budget(32))
    broken = Run(PLAN, tmp_path / "broken", QUIET)
    draw = broken.stream.draw
    monkeypatch.setattr(broken.stream, "draw", lambda step: draw(step) if step < 2 else 1 / 0)
    with pytest.raises(ZeroDivisionError):
        broken.train(Budget(32))
    with pytest.raises(CheckpointError, match="other data or options"):
        Run(replace(PLAN, seed=1), tmp_path / "broken", QUIET)

    resumed, steps = Run(PLAN, tmp_path / "broken", QUIET), []
    draw = resumed.stream.draw
    monkeypatch.setattr(resumed.stream, "draw", lambda step: steps.append(step) or draw(step))
    resumed.train(Budget(32))
    assert steps == [2, 3]
    whole, mended = kept_weights(tmp_path / "whole"), kept_weights(tmp_path / "broken")
    torch.testing.assert_close(mended, whole, rtol=0, atol=0)


def test_labels_of_one_field_teach_it_and_leave_the_other_fields_as_good_as_they_were(tmp_path):
    network = load_network(CHECKPOINT)
    predictor = PyTorchRuntime("test", network, CHECKPOINT.architecture, len(SCHEMA.tags))
    decoder = Decoder(SCHEMA, Calibration(), None)
    examples = [generate(seed) for seed in range(20)]

    def extract(document):
        encoded = ENCODER.encode(document)
        return decoder.decode(encoded.transcript, predictor.run(encoded.features))

    def general_f1():
        return f1([j for e in examples for j in judge_example(SCHEMA, extract(e.document), e)])

    before = general_f1()
    Run(PLAN, tmp_path / "out", QUIET).train(Budget(200))
    network.load_state_dict(kept_weights(tmp_path / "out"))
    assert extract(DOCUMENTS[0].document).fields["total"].value == "17.00"
    assert general_f1() > before - 0.01


def test_fields_start_from_the_weights_of_their_namesakes_or_of_what_they_are_like():
    wanted = SchemaFile(
        Schema({"shop": "text", "total": "amount", "till": "identifier"}), {"shop": "vendor_name"}
    )
    old, new = load_network(CHECKPOINT), plan_start(CHECKPOINT, wanted, False).network()
    rows = [SCHEMA.tags.index(tag) for tag in ("background", "vendor_name", "total")]
    assert torch.equal(new.segmentation.weight[:3], old.segmentation.weight[rows])
    assert torch.equal(new.text.weight, old.text.weight)
    scratch = plan_start(CHECKPOINT, wanted, True).network()
    assert torch.equal(scratch.pieces.weight, old.pieces.weight)
    assert not torch.equal(scratch.text.weight, old.text.weight)


@pytest.mark.parametrize(
    ("best", "score", "kept"),
    [(0.9, 0.95, True), (0.9, 0.88, True), (0.9, 0.86, False), (1, 0.99, True)],
)
def test_later_weights_are_kept_unless_they_lose_by_a_standard_error(best, score, kept):
    earlier = [Report(1, 0, 1, best), Report(2, 0, 1, 0.88)]  # 0.9 of 100 values: +-0.03
    assert is_worth_keeping(Report(3, 0, 1, score), earlier, values=100) is kept


def test_roles_pass_on_from_a_tuned_model_to_the_next():
    def planned(checkpoint, name, like):
        return plan_start(checkpoint, SchemaFile(Schema({name: "text"}), {name: like}), False)

    first = planned(CHECKPOINT, "shop", "vendor_name")
    second = planned(replace(CHECKPOINT, schema=first.schema), "seller", "shop")
    assert second.schema.roles == {"seller": "vendor_name"}
