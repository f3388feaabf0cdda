"""From files that were read to their outcomes, on this machine or on a server."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import asdict, replace

from tokengrid.batch.saving import save_document
from tokengrid.document import Document, Hints
from tokengrid.readers import Reading
from tokengrid.result import Failure, Outcome
from tokengrid.schema import Schema


@dataclass(frozen=True)
class Engine:
    """Gives one outcome for each document, in order. A server's schema is not known."""

    extract_many: Callable[[Iterable[Document]], Iterable[Outcome]]
    schema: Schema | None


def extract_readings(
    readings: Iterable[Reading | Failure],
    engine: Engine,
    emit: Callable[[Outcome], None],
    hints: Hints,
    save_to: Path | None,
) -> None:
    """Emit one outcome for each file, in order. One that could not be read keeps its place."""
    waiting: deque[Reading | Failure] = deque()

    def emit_failures() -> None:
        while waiting and isinstance(first := waiting[0], Failure):
            emit(first)
            waiting.popleft()

    def documents() -> Iterator[Document]:
        for reading in readings:
            waiting.append(reading)
            if isinstance(reading, Failure):
                emit_failures()
                continue
            if save_to:
                save_document(reading, save_to)
            yield _with_hints(reading.document, hints)

    for outcome in engine.extract_many(documents()):
        reading = waiting.popleft()
        assert isinstance(reading, Reading)
        emit(reading.restore(outcome))
        emit_failures()


def _with_hints(document: Document, hints: Hints) -> Document:
    """A document's own hints win over those given for the whole run."""
    own = {name: value for name, value in asdict(document.hints).items() if value}
    return replace(document, hints=replace(hints, **own))
