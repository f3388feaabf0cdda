"""One run of training, from its first step or its last saved state to a checkpoint."""

import copy
import hashlib
import math
import pickle
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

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
from tokengrid.training.labels.dataset import Labelled
from tokengrid.training.learning.loop import Budget, Position, train_steps
from tokengrid.training.learning.trainer import Recipe, Trainer
from tokengrid.training.tuning.history import Report, write_history
from tokengrid.training.tuning.start import Start
from tokengrid.training.tuning.stream import Stream

STATE_VERSION = 1

_REPORTS = 10
_SECONDS_A_SAVE = 30


class _Record(Struct):
    """With the trainer's state and the kept weights, all that a resumed run needs."""

    fingerprint: str
    calibration: Calibration
    position: Position = Position()
    losses: list[float] = []
    reports: list[Report] = []
    kept: Report | None = None


@dataclass(frozen=True)
class Plan:
    """What to train on, and how."""

    start: Start
    training: Sequence[Labelled]
    validation: Sequence[Labelled]
    learning_rate: float
    seed: int

    def fingerprint(self) -> str:
        """The same only for plans that would take the same steps."""
        start = self.start
        digest = hashlib.sha256()
        parts = start.checkpoint.hash, start.schema, start.sources, self.learning_rate, self.seed
        for part in (parts, *(one.placement for one in self.training)):
            digest.update(msgspec.json.encode(part, order="deterministic"))
        return digest.hexdigest()


def unfinished(out: Path) -> Path:
    """The folder in which a run keeps its state until `out` is whole."""
    return out.with_name(f"{out.name}.unfinished")


class Run:
    """Goes on from the state that an interrupted run of the same plan left, if there is one."""

    def __init__(self, plan: Plan, out: Path, console: Console) -> None:
        self._plan, self._out, self._console = plan, out, console
        self._state = unfinished(out) / "state.pt"
        start, architecture = plan.start, plan.start.checkpoint.architecture
        torch.manual_seed(plan.seed)
        tags, network = len(start.schema.tags), start.network()
        self._trainer = Trainer(network, architecture, Recipe(plan.learning_rate), tags)
        self._predictor = PyTorchRuntime("training", network, architecture, tags)
        placements = [one.placement for one in plan.training]
        self.stream = Stream(placements, start, self._predictor, plan.seed)
        encoder = Encoder(start.checkpoint.tokenizer(), architecture)
        self._validation = [(encoder.encode(one.document), one.label) for one in plan.validation]
        self._decoder = Decoder(start.schema, Calibration(), Producer("", "", self._predictor.name))
        inherited = start.checkpoint.calibration if start.sources else Calibration()
        self._record = _Record(plan.fingerprint(), inherited)
        self._kept_weights: dict[str, torch.Tensor] = {}
        if self._state.exists():
            self._resume()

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
            if now > before or position.seconds > saved + _SECONDS_A_SAVE:
                self._save()
                saved = position.seconds
        if record.losses:  # resumed with a budget that was spent already
            self._report()

    def finish(self) -> tuple[Checkpoint, Report]:
        """Write the kept weights as the checkpoint `out`, and say which they are."""
        start, record, network = self._plan.start, self._record, self._trainer.network
        network.load_state_dict(self._kept_weights)
        folder = unfinished(self._out) / "checkpoint"
        architecture = start.checkpoint.architecture
        save_checkpoint(folder, network, start.checkpoint.tokenizer(), architecture, start.schema)
        write_manifest(folder, architecture, start.schema, record.calibration)
        write_history(folder, record.reports)
        folder.replace(self._out)
        shutil.rmtree(unfinished(self._out))
        assert record.kept
        return load_checkpoint(self._out), record.kept

    def _report(self) -> None:
        record, judgements = self._record, self._judge()
        loss = round(fmean(record.losses), 5) if record.losses else None
        score = round(f1(judgements), 4) if judgements else None
        report = Report(record.position.pages, round(record.position.seconds, 1), loss, score)
        if report.pages and is_worth_keeping(report, record.reports[1:], len(judgements)):
            record.kept = report
            self._kept_weights = copy.deepcopy(self._trainer.network.state_dict())
            if judgements:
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
        state = {
            "format_version": STATE_VERSION,
            "record": msgspec.json.encode(self._record).decode(),
            "trainer": self._trainer.state_dict(),
            "kept": self._kept_weights,
        }
        self._state.parent.mkdir(parents=True, exist_ok=True)
        torn = self._state.with_suffix(".new")
        torch.save(state, torn)
        torn.replace(self._state)

    def _resume(self) -> None:
        advice = f"delete {self._state.parent} to start again"
        try:
            state = torch.load(self._state, "cpu", weights_only=True)
        except (OSError, RuntimeError, EOFError, pickle.UnpicklingError):
            raise CheckpointError(f"{self._state} is damaged; {advice}") from None
        if state["format_version"] != STATE_VERSION:
            raise CheckpointError(f"{self._state} is from another release; {advice}")
        record = msgspec.json.decode(state["record"], type=_Record)
        if record.fingerprint != self._record.fingerprint:
            raise CheckpointError(f"the interrupted run had other data or options; {advice}")
        self._record, self._kept_weights = record, state["kept"]
        self._trainer.load_state_dict(state["trainer"])
        self._console.print(f"Resuming after {record.position.pages:,} pages.")


def is_worth_keeping(report: Report, earlier: Sequence[Report], values: int) -> bool:
    """Later weights have learned more, so they win unless they lose by over a standard error."""
    if report.validation_f1 is None:
        return True
    best = max((other.validation_f1 or 0.0 for other in earlier), default=0.0)
    share = (best * values + 2) / (values + 4)  # Agresti-Coull: a perfect score has an error too
    return report.validation_f1 >= best - math.sqrt(share * (1 - share) / (values + 4))
