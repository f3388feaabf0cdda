"""Load on Triton: documents, along the client's own path."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

from tokengrid.document import Document
from tokengrid.result import Failure, Result
from tokengrid_client.batching import Parcel, pack
from tokengrid_client.client import Client
from tokengrid_client.connection import Connection, Tls
from tokengrid_client.load.generator import Load, LoadError, in_groups
from tokengrid_client.load.sender import MAX_IN_FLIGHT, Reply, Request
from tokengrid_client.wire import RequestError


@dataclass(frozen=True)
class Target:
    """The server under test. `metrics` holds the Prometheus URL of each of its replicas."""

    address: str
    tls: Tls | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    timeout_s: float = 30
    metrics: Sequence[str] = ()

    def caller(self) -> "_Caller":
        """One connection."""
        return _Caller(Connection(self.address, self.tls, self.headers))


class LoadGenerator(Load):
    """Sends the documents in turn, again and again, and measures what comes back.

        target = Target("localhost:8001", metrics=["http://localhost:8002/metrics"])
        with LoadGenerator(target, documents, documents_per_request=4) as load:
            load.closed_loop(concurrency=8, seconds=2)  # to warm up
            capacity = load.closed_loop(concurrency=8, seconds=10).pages_per_s
            print(load.open_loop(0.7 * capacity, seconds=10).p99_ms)

    Each process has one connection. By default there is one for every four cores.
    """

    _target: Target

    def __init__(
        self,
        target: Target,
        documents: Iterable[Document | bytes],
        *,
        documents_per_request: int = 4,
        processes: int | None = None,
    ) -> None:
        parcels = [parcel for parcel in map(pack, documents) if isinstance(parcel, Parcel)]
        if not parcels:
            raise LoadError("there is no document to send")
        requests = [
            Request([parcel.payload for parcel in group], sum(parcel.pages for parcel in group))
            for group in in_groups(parcels, documents_per_request)
        ]
        super().__init__(target, requests, processes)

    def __enter__(self) -> Self:
        """Raises `ConnectError` or `MetricsError` for a wrong target, before any load."""
        target = self._target
        patience_s = min(target.timeout_s, 10)
        with Client(
            target.address, tls=target.tls, headers=target.headers, connect_timeout_s=patience_s
        ):
            return super().__enter__()


class _Caller:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._threads = ThreadPoolExecutor(MAX_IN_FLIGHT)

    def connect(self, timeout_s: float) -> None:
        with suppress(RequestError):
            self._connection.greet(timeout_s)

    async def ask(self, request: Request, timeout_s: float) -> Reply | str:
        return await asyncio.wrap_future(self._threads.submit(self._ask, request, timeout_s))

    def _ask(self, request: Request, timeout_s: float) -> Reply | str:
        try:
            outcomes = self._connection.infer(request.payloads, timeout_s)
        except RequestError as error:
            return str(error.status.name).lower()
        return Reply(
            sum(len(outcome.pages) for outcome in outcomes if isinstance(outcome, Result)),
            [outcome.error.code.value for outcome in outcomes if isinstance(outcome, Failure)],
        )
