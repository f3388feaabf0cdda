"""Documents in, futures of their outcomes out, in order. The caller chooses how to wait."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future

from tokengrid.document import Document
from tokengrid.result import Failure, Outcome
from tokengrid_client.batching import Batch, pack
from tokengrid_client.delivery import Delivery

Pending = Future[list[Outcome]]

# From a slow source, such as OCR, a batch leaves before it is full.
LINGER_S = 0.25


class Stream:
    """Runs at most `window` batches ahead of its caller, who must wait for each future given."""

    def __init__(self, delivery: Delivery, pool: Executor, batch_pages: int, window: int) -> None:
        self._delivery = delivery
        self._pool = pool
        self._batch_pages = batch_pages
        self._window = window
        self._batch = Batch(batch_pages)
        self._pending: deque[Pending] = deque()
        self._idle_since = time.monotonic()
        self._lingered_s = 0.0

    def add(self, document: Document | bytes) -> Iterator[Pending]:
        """Take a document, and give the batches that are finished or must now be waited for."""
        self._lingered_s += time.monotonic() - self._idle_since
        parcel = pack(document)
        if isinstance(parcel, Failure):
            self._dispatch()
            self._pending.append(Future())
            self._pending[-1].set_result([parcel])
        else:
            if not self._batch.fits(parcel):
                self._dispatch()
            self._batch.add(parcel)
            if self._batch.full or self._lingered_s > LINGER_S:
                self._dispatch()
        while self._pending and (len(self._pending) >= self._window or self._pending[0].done()):
            yield self._pending.popleft()
        self._idle_since = time.monotonic()

    def finish(self) -> Iterator[Pending]:
        """Send what is left, and give all the remaining batches."""
        self._dispatch()
        while self._pending:
            yield self._pending.popleft()

    def outcomes(self, documents: Iterable[Document | bytes]) -> Iterator[Outcome]:
        """Send all these, and wait for each outcome in turn."""
        for document in documents:
            for pending in self.add(document):
                yield from pending.result()
        for pending in self.finish():
            yield from pending.result()

    def close(self) -> None:
        """Send nothing more, even where the caller left early."""
        self._delivery.abandon()

    def _dispatch(self) -> None:
        if self._batch.parcels:
            self._pending.append(self._pool.submit(self._delivery.deliver, self._batch.parcels))
            self._batch = Batch(self._batch_pages)
            self._lingered_s = 0.0
