"""Extraction in the calling process, with no server."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from tokengrid.batch.arguments import check_documents
from tokengrid.batch.batcher import Batcher
from tokengrid.batch.engine import Engine
from tokengrid.document import Document
from tokengrid.features.tensors import Features, Prediction
from tokengrid.network.checkpoint import DEFAULT, load_checkpoint
from tokengrid.pipeline import Postprocessor, Prepared, Preprocessor
from tokengrid.resources import usable_cores
from tokengrid.result import Outcome
from tokengrid.runtimes import Device, open_runtime
from tokengrid.schema import Schema

_BATCH_PAGES = 32


class Extractor(Engine):
    """Runs a model on files, on documents, or on their JSON.

    >>> [result] = Extractor().extract_file("invoice.pdf")
    >>> result.fields["total"].value
    '1234.50'
    """

    def __init__(
        self, model: str | Path = DEFAULT, device: Device = "auto", threads: int | None = None
    ) -> None:
        checkpoint = load_checkpoint(model)
        self._runtime = open_runtime(checkpoint, device, threads or usable_cores())
        self._preprocessor = Preprocessor(checkpoint)
        self._postprocessor = Postprocessor(checkpoint, self._runtime.name)
        self.schema: Schema = checkpoint.schema
        self.producer = self._postprocessor.producer

    def extract(self, documents: Sequence[Document | bytes]) -> list[Outcome]:
        """Return one outcome for each document, in order."""
        return list(self.extract_many(documents))

    def extract_many(self, documents: Iterable[Document | bytes]) -> Iterator[Outcome]:
        """Yield one outcome for each document, in order, holding only a few pages at a time."""
        return self._extract(check_documents(documents))

    def batcher(self) -> Batcher:
        """One batch at a time, as the runtime spreads it over the cores."""
        return Batcher(self._extract_batch, _BATCH_PAGES, at_once=1)

    def _extract_batch(self, documents: list[Document]) -> list[Outcome]:
        batch = self._preprocessor.prepare(documents)
        return self._postprocessor.finish(batch.entries, self._runtime.run(batch.features))

    def _extract(self, documents: Iterable[Document | bytes]) -> Iterator[Outcome]:
        # The network releases the GIL, so it runs one batch while Python works on its neighbours.
        running: deque[tuple[Prepared, Future[Prediction]]] = deque()
        with ThreadPoolExecutor(1) as background:
            for batch in self._batches(documents):
                running.append((batch, background.submit(self._runtime.run, batch.features)))
                if len(running) > 1:
                    yield from self._finish(*running.popleft())
            if running:
                yield from self._finish(*running.popleft())

    def _batches(self, documents: Iterable[Document | bytes]) -> Iterator[Prepared]:
        parts: list[Prepared] = []
        pages = 0
        for document in documents:
            parts.append(self._preprocessor.prepare([document]))
            pages += max(1, len(parts[-1].features.sizes))
            if pages >= _BATCH_PAGES:
                yield _joined(parts)
                parts, pages = [], 0
        if parts:
            yield _joined(parts)

    def _finish(self, batch: Prepared, prediction: Future[Prediction]) -> list[Outcome]:
        return self._postprocessor.finish(batch.entries, prediction.result())


def _joined(parts: list[Prepared]) -> Prepared:
    entries = [entry for part in parts for entry in part.entries]
    return Prepared(entries, Features.join([part.features for part in parts]))
