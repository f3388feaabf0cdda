"""The training loop: takes steps under a progress bar until its budget is spent."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from msgspec import Struct
from msgspec.structs import astuple
from rich.console import Console
from rich.progress import Progress

from tokengrid.training.learning.samples import Sample
from tokengrid.training.learning.state import SECONDS_A_SAVE, SavedState
from tokengrid.training.learning.trainer import Trainer

_STEPS_A_REPORT = 200


class Position(Struct, frozen=True):
    """How much of a budget has been spent."""

    steps: int = 0
    pages: int = 0
    seconds: float = 0.0


@dataclass(frozen=True)
class Budget:
    """Training ends at whichever limit comes first."""

    pages: float = math.inf
    seconds: float = math.inf
    clock: Callable[[], float] = time.monotonic

    def progress(self, position: Position) -> float:
        """From 0 to 1."""
        return min(max(position.pages / self.pages, position.seconds / self.seconds), 1.0)


def train_steps(
    trainer: Trainer,
    draw: Callable[[int], Sequence[Sample]],
    budget: Budget,
    position: Position,
    console: Console,
) -> Iterator[tuple[Position, float]]:
    """Learn from `draw(step)`, and yield the position and loss after each step.

    The caller's time between steps counts against the budget.
    """
    began = budget.clock() - position.seconds
    with Progress(console=console) as bar:
        task = bar.add_task("Training", total=1.0)
        while (progress := budget.progress(position)) < 1:
            samples = draw(position.steps)
            loss = trainer.step(samples, progress)
            seconds = budget.clock() - began
            position = Position(position.steps + 1, position.pages + len(samples), seconds)
            bar.update(task, completed=budget.progress(position))
            yield position, loss


def train_resuming(
    trainer: Trainer,
    draw: Callable[[int], Sequence[Sample]],
    budget: Budget,
    state: SavedState,
    fingerprint: str,
    console: Console,
) -> Position:
    """Spend the budget, going on from `state` if a run with this `fingerprint` left it."""
    position = Position()
    if saved := state.load():
        if saved.get("fingerprint") != fingerprint:
            raise state.refusal("the interrupted run had other data or options")
        trainer.load_state_dict(saved["trainer"])
        position = Position(*saved["position"])
        console.print(f"Resuming after {position.pages:,} pages.")
    losses, saved_at = [], position.seconds
    steps = train_steps(trainer, draw, budget, position, console)
    for position, loss in steps:
        losses.append(loss)
        if len(losses) == _STEPS_A_REPORT:
            console.log(f"{position.pages:,} pages, loss {fmean(losses):.4f}")
            losses.clear()
        if position.seconds > saved_at + SECONDS_A_SAVE or budget.progress(position) == 1:
            reached = {"position": astuple(position), "trainer": trainer.state_dict()}
            state.save({"fingerprint": fingerprint, **reached})
            saved_at = position.seconds
    return position
