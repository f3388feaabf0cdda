"""What a run says on standard error: a bar while it works, and a summary at its end."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tokengrid.result import Failure, Outcome
from tokengrid.writers.display import page_numbers

_LOG_EVERY_S = 60


class Tally:
    """Counts outcomes, and holds nothing for each."""

    def __init__(self) -> None:
        self.failures: Counter[str] = Counter()
        self._started = time.monotonic()
        self._results = self._pages = self._to_review = self.retryable = 0
        self._runtimes: set[str] = set()

    def add(self, outcome: Outcome) -> None:
        if isinstance(outcome, Failure):
            self.failures[outcome.error.code] += 1
            self.retryable += outcome.error.retryable
        else:
            self._results += 1
            self._pages += len(page_numbers(outcome))
            self._to_review += outcome.needs_review
            self._runtimes.add(outcome.producer.runtime)

    def summary(self, kept: int) -> str:
        """One line. `kept` counts the outcomes of earlier runs."""
        read = f"Read {_count(self._results, 'document')} ({_count(self._pages, 'page')})"
        read += f" in {time.monotonic() - self._started:.1f} s"
        if self._runtimes:
            read += f" on {' and '.join(sorted(self._runtimes))}"
        parts = [read]
        if self._to_review:
            parts.append(f"{self._to_review:,} to review")
        if self.failures:
            causes = ", ".join(f"{count:,} {code}" for code, count in self.failures.most_common())
            parts.append(f"{self.failures.total():,} failed ({causes})")
        if self.retryable:
            parts.append(f"{self.retryable:,} can be retried")
        if kept:
            parts.append(f"{kept:,} kept from before")
        return "; ".join(parts) + "."


@contextmanager
def progress_bar(total: int) -> Iterator[Callable[[], None]]:
    """A function that advances the bar by one file."""
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        "files",
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda: bar.advance(task)


def now_and_then(say: Callable[[], str]) -> Callable[[], None]:
    """In place of the bar, for a log: a function that prints a line if a minute has passed."""
    due = time.monotonic() + _LOG_EVERY_S

    def advance() -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _LOG_EVERY_S
            print(say(), file=sys.stderr)

    return advance


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
