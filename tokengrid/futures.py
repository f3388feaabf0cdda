"""Work that waits for other threads without holding one: generators that yield futures.

These futures stay pending while their work runs, so that they can be cancelled at any time.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import suppress
from itertools import islice
from operator import attrgetter
from threading import Condition
from typing import Any, TypeVar

T = TypeVar("T")

Steps = Generator[Future[Any], None, T]


class Monitor(Condition):
    """A condition that Ctrl-C cannot leave locked, which would stop every other thread for good.

    `Condition` takes and frees its lock in Python, where a signal can raise between two lines.
    """

    __enter__ = property(attrgetter("_lock.__enter__"))
    __exit__ = property(attrgetter("_lock.__exit__"))


class Pending(Future[T]):
    """A future that the main thread can safely be interrupted at."""

    def __init__(self) -> None:
        super().__init__()
        self._condition = Monitor()


def wait(future: Future[T]) -> Steps[T]:
    """The future's result, as in `reading = yield from wait(future)`."""
    yield future
    return future.result()


def gather(futures: list[Future[T]]) -> Steps[list[T]]:
    """The results of all. Where one is cancelled, so are the rest."""
    try:
        yield from futures
        return [future.result() for future in futures]
    finally:
        cancel(futures)


def cancel(futures: Iterable[Future[Any]]) -> None:
    """Cancel those that are not done."""
    for future in list(futures):
        future.cancel()


def settle(future: Future[T], work: Callable[[], T]) -> None:
    """Give `future` what `work` returns or raises, unless it was cancelled meanwhile."""
    with suppress(InvalidStateError):
        try:
            result = work()
        except CancelledError:
            future.cancel()
        except Exception as error:
            future.set_exception(error)
        else:
            future.set_result(result)


def in_order(futures: Iterable[Future[T]], ahead: int) -> Generator[T, None, None]:
    """The results, taking at most `ahead` futures early. Leaving early cancels those."""
    remaining = iter(futures)
    pending: deque[Future[T]] = deque()
    try:
        while True:
            pending.extend(islice(remaining, ahead - len(pending)))
            if not pending:
                return
            yield pending[0].result()
            pending.popleft()
    finally:
        cancel(reversed(pending))


class Task(Pending[T]):
    """The future of steps. Each step runs in the thread that finished what it waited for."""

    def __init__(self, steps: Steps[T]) -> None:
        super().__init__()
        self._steps = steps
        self._awaited: Future[Any] | None = None
        self._advance()

    def cancel(self) -> bool:
        """Also cancel what the steps wait for."""
        cancelled = super().cancel()
        if cancelled and (awaited := self._awaited):
            awaited.cancel()
        return cancelled

    def _advance(self, finished: Future[Any] | None = None) -> None:
        # A loop, as a callback for each future that is done already would nest without bound.
        while finished is None or finished.done():
            self._awaited = None
            if self.cancelled() or (finished and finished.cancelled()):
                self._steps.close()
                self.cancel()
                return
            if (finished := self._step()) is None:
                return
        self._awaited = finished
        if self.cancelled():
            finished.cancel()
        finished.add_done_callback(self._advance)

    def _step(self) -> Future[Any] | None:
        """What the steps wait for next, or None at their end."""
        with suppress(InvalidStateError):
            try:
                return next(self._steps)
            except StopIteration as end:
                self.set_result(end.value)
            except CancelledError:
                self.cancel()
            except Exception as error:
                self.set_exception(error)
        return None
