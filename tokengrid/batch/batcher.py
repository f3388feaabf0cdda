"""Single documents from many threads, gathered into batches for a model."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from functools import partial

from tokengrid.document import Document
from tokengrid.futures import Monitor, Pending, cancel, settle
from tokengrid.result import Outcome

# While other batches are under way, one that is not full waits this long for more.
_LINGER_S = 0.05


class Batcher:
    """Sends a document at once where the model is idle, and in fuller batches the busier it is."""

    def __init__(
        self,
        extract: Callable[[list[Document]], list[Outcome]],
        batch_pages: int,
        at_once: int,
        on_close: Callable[[], None] = lambda: None,
    ) -> None:
        self._extract = extract
        self._batch_pages = batch_pages
        self._on_close = on_close
        self._threads = ThreadPoolExecutor(at_once, thread_name_prefix="tokengrid-batch")
        self._changed = Monitor()
        self._waiting: deque[tuple[Document, Future[Outcome]]] = deque()
        self._waiting_pages = 0
        self._under_way = 0
        self._closed = False

    def submit(self, document: Document) -> Future[Outcome]:
        """The document's outcome. If cancelled in time, it is not sent."""
        future: Future[Outcome] = Pending()
        with self._changed:
            if self._closed:
                raise CancelledError
            if not self._waiting:
                self._threads.submit(self._send)
            self._waiting.append((document, future))
            self._waiting_pages += _pages(document)
            if self._is_due():
                self._changed.notify()
        return future

    def close(self) -> None:
        """Cancel what has not been sent. This does not block."""
        with self._changed:
            self._closed = True
            waiting, self._waiting = self._waiting, deque()
        cancel(future for _, future in waiting)
        self._on_close()
        self._threads.shutdown(wait=False)

    def _is_due(self) -> bool:
        return self._waiting_pages >= self._batch_pages or not self._under_way

    def _send(self) -> None:
        batch = self._gather()
        outcomes: Future[list[Outcome]] = Future()
        settle(
            outcomes, lambda: self._extract([document for document, _ in batch]) if batch else []
        )
        with self._changed:
            self._under_way -= 1
            self._changed.notify()
        for index, (_, future) in enumerate(batch):
            settle(future, partial(_pick, outcomes, index))

    def _gather(self) -> list[tuple[Document, Future[Outcome]]]:
        batch: list[tuple[Document, Future[Outcome]]] = []
        room = self._batch_pages
        with self._changed:
            self._changed.wait_for(self._is_due, _LINGER_S)
            while self._waiting and (not batch or _pages(self._waiting[0][0]) <= room):
                document, future = self._waiting.popleft()
                self._waiting_pages -= _pages(document)
                if not future.cancelled():
                    batch.append((document, future))
                    room -= _pages(document)
            self._under_way += 1
            if self._waiting:
                self._threads.submit(self._send)
        return batch


def _pages(document: Document) -> int:
    return max(1, len(document.pages))


def _pick(outcomes: Future[list[Outcome]], index: int) -> Outcome:
    return outcomes.result()[index]
