"""Closed and open loops of load, from several processes."""

import math
import pickle
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Any, Protocol, Self, TypeVar

from msgspec.structs import replace

from tokengrid.errors import TokengridError
from tokengrid.resources import usable_cores
from tokengrid_client.load.measurement import Measurement, summarise
from tokengrid_client.load.sender import MAX_IN_FLIGHT, Caller, Order, Request
from tokengrid_client.load.stages import MetricsError, Reading, read_metrics, server_time

T = TypeVar("T")

# Of one open loop. Each holds memory until the loop ends.
MAX_ARRIVALS = 2_000_000


class LoadError(TokengridError):
    """This load cannot be generated."""


class AnyTarget(Protocol):
    """A server under test. It is pickled, and each sending process makes its own caller."""

    @property
    def timeout_s(self) -> float: ...

    @property
    def metrics(self) -> Sequence[str]: ...

    def caller(self) -> Caller: ...


def in_groups(items: Sequence[T], size: int) -> list[list[T]]:
    """The last group is filled up from the start, so that all are of one size."""
    return [
        [items[(first + index) % len(items)] for index in range(size)]
        for first in range(0, len(items), size)
    ]


class Load:
    """Sends requests in turn, again and again, from a process for every four cores by default."""

    def __init__(
        self, target: AnyTarget, requests: Sequence[Request], processes: int | None
    ) -> None:
        self._requests = requests
        self._request_pages = sum(request.pages for request in requests) / len(requests)
        self._target = target
        self.processes = processes or math.ceil(usable_cores() / 4)

    def __enter__(self) -> Self:
        """Raises `MetricsError` for a wrong URL, before any load."""
        target = self._target
        read_metrics(target.metrics)
        with ExitStack() as cleanup:
            self._workers = [_Worker(cleanup) for _ in range(self.processes)]
            shares = [self._requests[index :: self.processes] for index in range(self.processes)]
            self._ask([(target, share or self._requests, i) for i, share in enumerate(shares)])
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def closed_loop(self, concurrency: int, seconds: float) -> Measurement:
        """Keep `concurrency` requests in flight: each reply starts the next request."""
        if not 0 < concurrency <= MAX_IN_FLIGHT * self.processes:
            raise LoadError(f"the concurrency must be from 1 to {MAX_IN_FLIGHT} for each process")
        orders = [Order(seconds, concurrency=share) for share in self._shares(concurrency)]
        return self._measure(orders, concurrency, None)

    def open_loop(self, pages_per_s: float, seconds: float) -> Measurement:
        """Start requests at random times, at this mean rate, whether or not replies come.

        Latency counts from the time when a request was due, so a stall hides nothing.
        """
        arrivals = pages_per_s * seconds / self._request_pages
        if not 0 < arrivals <= MAX_ARRIVALS:
            raise LoadError(f"the rate must be above 0 and give at most {MAX_ARRIVALS:,} requests")
        orders = [Order(seconds, arrivals=share) for share in self._shares(math.ceil(arrivals))]
        return self._measure(orders, None, pages_per_s)

    def _shares(self, total: int) -> list[int]:
        return [len(range(index, total, self.processes)) for index in range(self.processes)]

    def _measure(
        self, orders: Sequence[Order], concurrency: int | None, rate: float | None
    ) -> Measurement:
        before = self._read_metrics()
        measurement = summarise(self._ask(orders), concurrency, rate)
        if before and (after := self._read_metrics()):
            return replace(measurement, server=server_time(before, after, measurement.seconds))
        return measurement

    def _read_metrics(self) -> Reading | None:
        """A server that breaks down under the load is a finding, and must not end the test."""
        try:
            return read_metrics(self._target.metrics)
        except MetricsError:
            return None

    def _ask(self, messages: Sequence[object]) -> list[Any]:
        try:
            for worker, message in zip(self._workers, messages, strict=True):
                pickle.dump(message, worker.inbox)
                worker.inbox.flush()
            return [pickle.load(worker.outbox) for worker in self._workers]
        except (BrokenPipeError, EOFError):
            raise LoadError("a sending process has died") from None


class _Worker:
    """A plain subprocess: gRPC does not survive a fork, and a spawn runs the main script again."""

    def __init__(self, cleanup: ExitStack) -> None:
        cleanup.enter_context(suppress(BrokenPipeError))
        process = cleanup.enter_context(
            subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,  # Ctrl-C is for the parent to handle
            )
        )
        cleanup.callback(process.kill)
        assert process.stdin and process.stdout
        self.inbox, self.outbox = process.stdin, process.stdout
