"""One process's share of a load. Requests are never retried."""

import asyncio
import random
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import NamedTuple, Protocol

# Of one process. In an open loop, further requests wait here, and their latency counts it.
MAX_IN_FLIGHT = 512
NOT_SENT = "not_sent"

# An event loop's timers are this coarse, so a request may leave so much early.
_TICK_S = 0.001


class Request(NamedTuple):
    """What is sent. The latencies of each `kind` are also reported apart."""

    payloads: Sequence[bytes]
    pages: int
    kind: str | None = None


class Reply(NamedTuple):
    """The pages that got a result, and the error code of each document that did not."""

    pages: int
    errors: list[str]


class Caller(Protocol):
    """A way to a server, which the tasks of one event loop share."""

    def connect(self, timeout_s: float) -> None:
        """Shake hands now, so that no measured request does. A failure shows in those."""

    async def ask(self, request: Request, timeout_s: float) -> Reply | str:
        """The reply, or the cause of the request's failure."""


@dataclass(frozen=True)
class Order:
    """Keep `concurrency` requests in flight, or else start `arrivals` of them at random times."""

    seconds: float
    concurrency: int = 0
    arrivals: int = 0


@dataclass
class Tally:
    """What became of an order."""

    latencies_s: list[float] = field(default_factory=list)  # of the answered requests
    lags_s: list[float] = field(default_factory=list)  # from when each was due until it left
    pages: int = 0
    failed_requests: Counter[str] = field(default_factory=Counter)
    failed_documents: Counter[str] = field(default_factory=Counter)
    seconds: float = 0
    cpu_s: float = 0
    failure_latencies_s: list[float] = field(default_factory=list)
    latencies_by_kind_s: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))


class Sender:
    """Sends `requests` in turn, again and again."""

    def __init__(
        self, caller: Caller, requests: Sequence[Request], timeout_s: float, seed: int
    ) -> None:
        self._caller = caller
        self._timeout_s = timeout_s
        self._requests = cycle(requests)
        self._random = random.Random(seed)
        self._places = asyncio.Semaphore(MAX_IN_FLIGHT)

    async def run(self, order: Order) -> Tally:
        """Carry out the order, and wait for its last replies."""
        tally = Tally()
        # Uniform times are a Poisson process with its count fixed: bursty, at an exact rate.
        offsets = sorted(self._random.uniform(0, order.seconds) for _ in range(order.arrivals))
        started, cpu_started = time.perf_counter(), time.process_time()
        end = started + order.seconds
        async with asyncio.TaskGroup() as calls:
            for _ in range(order.concurrency):
                calls.create_task(self._repeat(end, tally))
            for offset in offsets:
                due = started + offset
                while (wait_s := due - time.perf_counter()) > _TICK_S:
                    await asyncio.sleep(wait_s - _TICK_S / 2)
                calls.create_task(self._send(min(due, time.perf_counter()), tally))
        await asyncio.sleep(end - time.perf_counter())
        tally.seconds = max(time.perf_counter() - started, order.seconds)
        tally.cpu_s = time.process_time() - cpu_started
        return tally

    async def _repeat(self, end: float, tally: Tally) -> None:
        while await self._send(time.perf_counter(), tally) < end:
            pass

    async def _send(self, due: float, tally: Tally) -> float:
        """Latency and the deadline count from `due`. Returns when the request ended."""
        async with self._places:
            lag_s = time.perf_counter() - due
            request, left_s = next(self._requests), self._timeout_s - lag_s
            reply = await self._caller.ask(request, left_s) if left_s > 0 else NOT_SENT
        ended = time.perf_counter()
        tally.lags_s.append(lag_s)
        if isinstance(reply, str):
            tally.failed_requests[reply] += 1
            tally.failure_latencies_s.append(ended - due)
            return ended
        tally.latencies_s.append(ended - due)
        if request.kind:
            tally.latencies_by_kind_s[request.kind].append(ended - due)
        tally.pages += reply.pages
        tally.failed_documents.update(reply.errors)
        return ended
