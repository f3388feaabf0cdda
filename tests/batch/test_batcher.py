from threading import Event

import pytest

from tokengrid.batch.batcher import Batcher
from tokengrid.document import Document, Page


def test_documents_that_wait_share_batches_of_bounded_size_without_the_cancelled():
    batches, busy, release = [], Event(), Event()

    def extract(documents):
        busy.set()
        release.wait()
        batches.append("".join(document.id for document in documents))
        return [document.id for document in documents]

    batcher = Batcher(extract, batch_pages=3, at_once=1)
    futures = {"a": batcher.submit(Document([], "a"))}
    busy.wait()
    for name, pages in {"b": 1, "x": 1, "c": 2, "d": 1, "e": 9}.items():
        futures[name] = batcher.submit(Document([Page(1, 1)] * pages, name))
    futures.pop("x").cancel()
    release.set()
    assert all(future.result() == name for name, future in futures.items())
    assert batches == ["a", "bc", "d", "e"]


def test_a_failing_model_raises_in_the_caller():
    with pytest.raises(ZeroDivisionError):
        Batcher(lambda documents: 1 / 0, 1, 1).submit(Document([])).result()
