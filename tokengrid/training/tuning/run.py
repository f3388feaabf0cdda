"""One run of training, from its first step or its last saved state to a checkpoint."""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import msgspec
import torch
from msgspec import Struct
from rich.console import Console

from tokengrid.decoding import Decoder
from tokengrid.errors import CheckpointError
from tokengrid.features.encoding import Encoder
from tokengrid.network.checkpoint import Calibration, Checkpoint, load_checkpoint, write_manifest
from tokengrid.network.pytorch.storage import save_checkpoint
from tokengrid.result import Producer
from tokengrid.runtimes.pytorch import PyTorchRuntime
from tokengrid.training.evaluation.calibration import fit_calibration
from tokengrid.training.evaluation.scoring import Judgement, f1, judge
from tokengrid.training.learning.loop import Budget, Position, train_steps
from tokengrid.training.learning.state import SECONDS_A_SAVE, SavedState, unfinished
from tokengrid.training.learning.trainer import Trainer
from tokengrid.training.tuning import confidence
from tokengrid.training.tuning.effects import Effects, Trial, write_effects
from tokengrid.training.tuning.history import Report, write_history
from tokengrid.training.tuning.plan import Plan
from tokengrid.training.tuning.stream import Stream

_REPORTS = 10


class _Record(Struct):
    """With the trainer's state and the kept weights, all that a resumed run needs."""

    fingerprint: str
    calibration: Calibration
    position: Position = Position()
    losses: list[float] = []
    reports: list[Report] = []
    kept: Report | None = None


@dataclass(frozen=True)
class Trained:
    """The checkpoint that a run wrote, and the state of the run that it holds."""

    checkpoint: Checkpoint
    kept: Report
    effects: Effects
    still_wrong: dict[str, list[str]]  # by the title of an invoice that was trained on, its tags


def check_out(out: Path) -> None:
    """Fail now, and not when the training is done."""
    try:
        if out.exists() and (not out.is_dir() or not out.name or any(out.iterdir())):
            raise CheckpointError(f"{out} exists already; choose another --out")
        if not unfinished(out).is_dir():
            unfinished(out).mkdir(parents=True)
            unfinished(out).rmdir()
    except OSError as error:
        raise CheckpointError(f"cannot write {out}: {error.strerror}") from None


class Run:
    """Goes on from the state that an interrupted run of the same plan left, if there is one."""

    def __init__(self, plan: Plan, out: Path, console: Console) -> None:
        self._plan, self._out, self._console = plan, out, console
        self._state = SavedState(out)
        start, architecture = plan.start, plan.start.checkpoint.architecture
        torch.manual_seed(plan.seed)
        tags, network = len(start.schema.tags), start.network()
        for module in network.modules():
            if isinstance(module, torch.nn.Dropout) and plan.pace.mends:
                module.p = 0
        teacher = start.teacher() if plan.pace.mends else None
        self._trainer = Trainer(network, architecture, plan.pace.recipe, tags, teacher)
        self._predictor = PyTorchRuntime("training", network, architecture, tags)
        self.stream = Stream(plan, self._predictor)
        if plan.pace.mends and architecture.kind == "compact":  # the others only convolve
            self._trainer.spare(self.stream.anchors())
        encoder = Encoder(start.checkpoint.tokenizer(), architecture)
        self._validation = [(encoder.encode(one.document), one.label) for one in plan.validation]
        self._decoder = Decoder(start.schema, Calibration(), Producer("", "", self._predictor.name))
        inherited = confidence.inherited(start) if start.sources else Calibration()
        self._record = _Record(plan.fingerprint(), inherited)
        self._kept_weights: dict[str, torch.Tensor] = {}
        if saved := self._state.load():
            self._resume(saved)

    def train(self, budget: Budget) -> None:
        """Spend what is left of `budget`."""
        torch.set_flush_denormal(True)  # the gradients of a sure network are full of slow ones
        try:
            self._train(budget)
        finally:
            torch.set_flush_denormal(False)

    def _train(self, budget: Budget) -> None:
        record = self._record
        if not record.reports:
            self._report()
        saved = record.position.seconds
        steps = train_steps(self._trainer, self.stream.draw, budget, record.position, self._console)
        for position, loss in steps:
            before, now = (int(budget.progress(p) * _REPORTS) for p in (record.position, position))
            record.position = position
            record.losses.append(loss)
            if now > before:
                self._report()
            if now > before or position.seconds > saved + SECONDS_A_SAVE:
                self._save()
                saved = position.seconds
        if record.losses:  # resumed with a budget that was spent already
            self._report()

    def finish(self) -> Trained:
        """Write the kept weights as the checkpoint `out`, and measure what they gain and lose."""
        start, record, network = self._plan.start, self._record, self._trainer.network
        network.load_state_dict(self._kept_weights)
        folder, architecture = self._state.checkpoint_folder, start.checkpoint.architecture
        save_checkpoint(folder, network, start.checkpoint.tokenizer(), architecture, start.schema)
        write_manifest(folder, architecture, start.schema, record.calibration)
        trial = Trial(self._plan)
        if not confidence.can_fit(self._plan):
            calibration = confidence.no_surer(record.calibration, trial.unseen_pairs(folder))
            write_manifest(folder, architecture, start.schema, calibration)
        effects, still_wrong = trial.effects(folder)
        write_effects(folder, effects)
        write_history(folder, record.reports)
        self._state.finish()
        assert record.kept
        return Trained(load_checkpoint(self._out), record.kept, effects, still_wrong)

    def _report(self) -> None:
        record, judgements = self._record, self._judge()
        loss = round(fmean(record.losses), 5) if record.losses else None
        score = round(f1(judgements), 4) if judgements else None
        report = Report(record.position.pages, round(record.position.seconds, 1), loss, score)
        if report.pages and is_worth_keeping(report, record.reports[1:], len(judgements)):
            record.kept = report
            self._kept_weights = copy.deepcopy(self._trainer.network.state_dict())
            if confidence.can_fit(self._plan):
                record.calibration = fit_calibration(judgements)
        record.reports.append(report)
        record.losses.clear()
        if loss is not None or score is not None:
            self._console.print(str(report))

    def _judge(self) -> list[Judgement]:
        judgements = []
        for encoded, label in self._validation:
            result = self._decoder.decode(encoded.transcript, self._predictor.run(encoded.features))
            judgements += judge(self._plan.start.schema, result, label.fields, label.line_items)
        return judgements

    def _save(self) -> None:
        record = msgspec.json.encode(self._record).decode()
        self._state.save(
            {"record": record, "trainer": self._trainer.state_dict(), "kept": self._kept_weights}
        )

    def _resume(self, saved: dict[str, Any]) -> None:
        record = msgspec.json.decode(saved["record"], type=_Record) if "record" in saved else None
        if not record or record.fingerprint != self._record.fingerprint:
            raise self._state.refusal("the interrupted run had other data or options")
        self._record, self._kept_weights = record, saved["kept"]
        self._trainer.load_state_dict(saved["trainer"])
        self._console.print(f"Resuming after {record.position.pages:,} pages.")


def is_worth_keeping(report: Report, earlier: Sequence[Report], values: int) -> bool:
    """Later weights have learned more, so they win unless they lose by over a standard error."""
    if report.validation_f1 is None:
        return True
    best = max((other.validation_f1 or 0.0 for other in earlier), default=0.0)
    share = (best * values + 2) / (values + 4)  # Agresti-Coull: a perfect score has an error too
    return report.validation_f1 >= best - math.sqrt(share * (1 - share) / (values + 4))
