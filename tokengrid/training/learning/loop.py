"""The training loop: takes steps under a progress bar until its budget is spent."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from msgspec import Struct
from rich.console import Console
from rich.progress import Progress

from tokengrid.training.learning.samples import Sample
from tokengrid.training.learning.trainer import Trainer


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
    began = time.monotonic() - position.seconds
    with Progress(console=console) as bar:
        task = bar.add_task("Training", total=1.0)
        while (progress := budget.progress(position)) < 1:
            samples = draw(position.steps)
            loss = trainer.step(samples, progress)
            seconds = time.monotonic() - began
            position = Position(position.steps + 1, position.pages + len(samples), seconds)
            bar.update(task, completed=budget.progress(position))
            yield position, loss
