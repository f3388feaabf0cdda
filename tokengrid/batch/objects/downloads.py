"""Objects on their way through the flow: later ones download while earlier ones are read."""

from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future
from contextlib import closing, suppress
from typing import NamedTuple

from msgspec.structs import replace

from tokengrid.batch.flow import Flow
from tokengrid.batch.objects import store
from tokengrid.batch.objects.store import MissingError, StorageError, Stored
from tokengrid.errors import DocumentError, ErrorCode
from tokengrid.futures import Steps, Task, cancel, in_order, wait
from tokengrid.readers import File
from tokengrid.readers.limits import MAX_FILE_BYTES, require_at_most
from tokengrid.readers.parallel import FILES_AHEAD_PER_WORKER
from tokengrid.resources import usable_cores
from tokengrid.result import Outcome, failure

# Downloads are held in memory, so that no invoice is left on a disk.
_BYTES_AHEAD = 256 * 2**20
# So many in a row are no fault of the files, and the rest would fare no better.
_MOST_REFUSALS = 50


class _Answer(NamedTuple):
    stored: Stored
    outcomes: list[Outcome]
    refusal: StorageError | None = None


def read_objects(
    flow: Flow, objects: Iterable[Stored]
) -> Generator[tuple[Stored, list[Outcome]], None, None]:
    """Each object's outcomes, in order. One that cannot be downloaded has a failure."""
    refusals = 0
    with closing(_answers(flow, objects)) as answers:
        for stored, outcomes, refusal in answers:
            refusals = refusals + 1 if refusal else 0
            if refusal and refusals == _MOST_REFUSALS:
                raise StorageError(f"read {refusals} objects in a row", refusal.cause)
            yield stored, outcomes


def _answers(flow: Flow, objects: Iterable[Stored]) -> Generator[_Answer, None, None]:
    ahead = store.CONNECTIONS + usable_cores() * FILES_AHEAD_PER_WORKER
    pending: deque[tuple[Future[_Answer], int]] = deque()
    held = 0
    described = in_order((Task(_describe(stored)) for stored in objects), store.CONNECTIONS)
    try:
        for stored in described:
            size = stored.size or 0
            while pending and (
                len(pending) >= ahead or held + size > _BYTES_AHEAD or pending[0][0].done()
            ):
                yield pending[0][0].result()
                held -= pending.popleft()[1]
            pending.append((Task(_read(flow, stored)), size))
            held += size
        while pending:
            yield pending[0][0].result()
            pending.popleft()
    finally:
        described.close()
        cancel(task for task, _ in reversed(pending))


def _describe(stored: Stored) -> Steps[Stored]:
    """An error is left for `_read`, which asks once more."""
    with suppress(StorageError):
        return (yield from _sized(stored))
    return stored


def _sized(stored: Stored) -> Steps[Stored]:
    if stored.size is None:
        return (yield from wait(store.describe(stored.url)))
    return stored


def _read(flow: Flow, stored: Stored) -> Steps[_Answer]:
    def failed(code: ErrorCode, message: str) -> list[Outcome]:
        return [replace(failure(code, message), source=stored.url)]

    try:
        stored = yield from _sized(stored)
        require_at_most(MAX_FILE_BYTES, stored.size or 0, "bytes")
        content = yield from wait(store.download(stored.url))
    except DocumentError as error:
        return _Answer(stored, failed(error.code, error.message))
    except StorageError as error:
        may_pass = type(error) is StorageError
        code = ErrorCode.UNAVAILABLE if may_pass else ErrorCode.UNREADABLE_FILE
        outcomes = failed(code, f"cannot download the file: {error.cause}")
        return _Answer(stored, outcomes, None if isinstance(error, MissingError) else error)
    return _Answer(stored, (yield from wait(flow.submit(File(content, stored.url)))))
