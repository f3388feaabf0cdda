"""The two clients. Requests run in a pool of threads; the clients differ in how they wait."""

import asyncio
import threading
from collections.abc import (
    AsyncGenerator,
    AsyncIterable,
    AsyncIterator,
    Generator,
    Iterable,
    Mapping,
    Sequence,
)
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from typing import Self, Unpack
from weakref import WeakSet

from tokengrid.batch.arguments import AnyPath, check_document, check_documents, check_file
from tokengrid.batch.batcher import Batcher
from tokengrid.batch.engine import Engine, Options
from tokengrid.batch.flow import Flow
from tokengrid.document import Document
from tokengrid.result import Outcome
from tokengrid_client.batching import MAX_BATCH_PAGES
from tokengrid_client.connection import Connection, Tls
from tokengrid_client.delivery import Delivery, Patience
from tokengrid_client.stream import Stream

_YEAR_S = 365 * 86_400


class _BaseClient:
    def __init__(
        self,
        address: str,
        *,
        tls: Tls | None = None,
        headers: Mapping[str, str] | None = None,
        batch_pages: int = 16,
        max_in_flight: int = 8,
        timeout_s: float = 120,
        connect_timeout_s: float = 10,
        retry_for_s: float = 120,
    ) -> None:
        """Check the settings. No connection is made yet.

        Args:
            address: `HOST:PORT`. Requests go to each of the host's addresses in turn.
            tls: Certificates. Without it, documents travel in the clear.
            headers: Sent with every request.
            batch_pages: Pages a request. A longer document travels alone.
            max_in_flight: Requests at a time, over all calls on this client.
            timeout_s: The deadline of one request.
            connect_timeout_s: How long to try a server that has never answered.
            retry_for_s: How long to try one that has stopped answering, or is overloaded.
        """
        if not 1 <= batch_pages <= MAX_BATCH_PAGES:
            raise ValueError(f"batch_pages must be from 1 to {MAX_BATCH_PAGES}")
        if not (max_in_flight > 0 and timeout_s > 0 and connect_timeout_s > 0 and retry_for_s >= 0):
            raise ValueError("max_in_flight and the timeouts must be positive")
        # gRPC takes a deadline that overflows its clock for one that has passed.
        timeout_s, connect_timeout_s = min(timeout_s, _YEAR_S), min(connect_timeout_s, _YEAR_S)
        self._connection = Connection(address, tls, headers or {})
        self._patience = Patience(timeout_s, connect_timeout_s, retry_for_s)
        self._pool = ThreadPoolExecutor(max_in_flight, thread_name_prefix="tokengrid-client")
        self._quarantine = threading.RLock()
        self._deliveries: WeakSet[Delivery] = WeakSet()
        self._batch_pages = batch_pages
        self._max_in_flight = max_in_flight

    def close(self) -> None:
        """Cancel what is in flight and hang up. This does not block."""
        for delivery in list(self._deliveries):
            delivery.abandon()
        self._pool.shutdown(wait=False, cancel_futures=True)
        self._connection.close()

    def _delivery(self) -> Delivery:
        delivery = Delivery(self._connection, self._patience, self._quarantine)
        self._deliveries.add(delivery)
        return delivery

    def _stream(self, delivery: Delivery) -> Stream:
        # Twice the pool, so that one slow reply does not leave the other threads idle.
        return Stream(delivery, self._pool, self._batch_pages, window=2 * self._max_in_flight)

    def batcher(self) -> Batcher:
        """Its batches share one outage clock, as those of one call do."""
        delivery = self._delivery()
        return Batcher(
            lambda documents: list(self._stream(delivery).outcomes(documents)),
            self._batch_pages,
            self._max_in_flight,
            on_close=delivery.abandon,
        )


class Client(_BaseClient, Engine):
    """Gives one outcome for every document, in order, whatever the server does.

        with Client("localhost:8001") as client:
            for outcome in client.extract_many(documents):
                ...

    Entering the block raises `ConnectError` if no server answers. Threads may share a client.
    """

    def __enter__(self) -> Self:
        with ExitStack() as on_error:
            on_error.callback(self.close)
            self._delivery().connect()
            on_error.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def extract(self, documents: Sequence[Document | bytes]) -> list[Outcome]:
        """The outcomes of documents, given as objects or as JSON, however many they are."""
        return list(self.extract_many(documents))

    def extract_many(self, documents: Iterable[Document | bytes]) -> Generator[Outcome, None, None]:
        """Like `extract`, but reads only a bounded way ahead, so memory stays flat."""
        return self._extract(check_documents(documents))

    def _extract(self, documents: Iterable[Document | bytes]) -> Generator[Outcome, None, None]:
        with closing(self._stream(self._delivery())) as stream:
            yield from stream.outcomes(documents)


class AsyncClient(_BaseClient):
    """`Client` for asyncio, with the same settings.

        async with AsyncClient("localhost:8001") as client:
            outcomes = await client.extract(documents)

    Tasks may share a client. Cancelling one stops its retries and its unsent batches.
    """

    async def __aenter__(self) -> Self:
        with ExitStack() as on_error:
            on_error.callback(self.close)
            await asyncio.wrap_future(self._pool.submit(self._delivery().connect))
            on_error.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    async def extract(self, documents: Sequence[Document | bytes]) -> list[Outcome]:
        """The outcomes of documents, given as objects or as JSON, however many they are."""
        return [outcome async for outcome in self.extract_many(documents)]

    async def extract_many(
        self, documents: Iterable[Document | bytes] | AsyncIterable[Document | bytes]
    ) -> AsyncGenerator[Outcome, None]:
        """Like `extract`, but reads only a bounded way ahead, so memory stays flat."""
        with closing(self._stream(self._delivery())) as stream:
            async for document in _iterate(documents):
                for pending in stream.add(document):
                    for outcome in await asyncio.wrap_future(pending):
                        yield outcome
            for pending in stream.finish():
                for outcome in await asyncio.wrap_future(pending):
                    yield outcome

    async def extract_file(
        self, file: AnyPath | bytes, *, name: str | None = None, **options: Unpack[Options]
    ) -> list[Outcome]:
        """The outcomes of a file, given by its path or as bytes. Cancelling stops its reader."""
        with Flow(self, **options) as flow:
            return await asyncio.wrap_future(flow.submit(check_file(file, name)))


async def _iterate(
    documents: Iterable[Document | bytes] | AsyncIterable[Document | bytes],
) -> AsyncIterator[Document | bytes]:
    if isinstance(documents, AsyncIterable):
        async for document in documents:
            yield check_document(document)
    else:
        for document in check_documents(documents):
            yield document
