"""The one way from files to finished outcomes, for the library, the commands and the API."""

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing
from typing import Protocol, Self, TypeVar, get_args

import msgspec
from msgspec.structs import replace

from tokengrid.batch.batcher import Batcher
from tokengrid.batch.steps import Finished, Route
from tokengrid.batch.unpacking import Unpacking
from tokengrid.document import Hints
from tokengrid.futures import Steps, Task, in_order
from tokengrid.readers import EmbeddedMode, File, OcrMode, Pool, Reading
from tokengrid.readers.jobs import Referral, Settings
from tokengrid.readers.parallel import FILES_AHEAD_PER_WORKER, share_cores
from tokengrid.readers.pool import shared_pool
from tokengrid.result import Outcome

T = TypeVar("T")

_NO_HINTS = Hints()


class Model(Protocol):
    """An `Extractor`, a `Client` or an `AsyncClient`."""

    def batcher(self) -> Batcher: ...


class Flow:
    """Takes files from any number of threads. Their documents share the model's batches.

        with Flow(Extractor()) as flow:
            outcomes = flow.submit(File(content, "a.pdf")).result()

    Args:
        thorough: Reads every line of a scan with the best model, for words that are to be kept.
        pool: The workers that read, if not those that the whole process shares.
        ocr_pool: Takes over each file that turns out to need OCR, so that scans never keep
            text PDFs waiting. Both pools stay the caller's to close.
        on_reading: Sees the words of each file or part, just before its outcomes are given.
        rival: A second model for the same words, and what sees the outcomes of the first and of
            the second for each file or part.
    """

    def __init__(
        self,
        model: Model,
        *,
        ocr: OcrMode = "auto",
        embedded: EmbeddedMode = "auto",
        hints: Hints = _NO_HINTS,
        thorough: bool = False,
        pool: Pool | None = None,
        ocr_pool: Pool | None = None,
        on_reading: Callable[[Reading], None] | None = None,
        rival: tuple[Model, Callable[[list[Outcome], list[Outcome]], None]] | None = None,
    ) -> None:
        settings = Settings(
            _choice("ocr", ocr, OcrMode),
            _choice("embedded", embedded, EmbeddedMode),
            draft=not thorough,
        )
        self._route = Route(
            pool or shared_pool(),
            ocr_pool,
            model.batcher(),
            settings,
            _checked(hints),
            keep_readings=on_reading is not None,
            rival=rival[0].batcher() if rival else None,
        )
        self._on_reading, self._on_both = on_reading, rival[1] if rival else None
        self._ahead = self._route.pool.workers * FILES_AHEAD_PER_WORKER

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def submit(
        self,
        file: File,
        *,
        ocr: OcrMode | None = None,
        embedded: EmbeddedMode | None = None,
        hints: Hints | None = None,
        on_referral: Callable[[Referral], None] | None = None,
    ) -> Future[list[Outcome]]:
        """One file's outcomes, with options of its own. Cancelling stops its work at once.

        `on_referral` is told, in any thread, before a scan goes to the `ocr_pool` or a large
        container gets a worker of its own. What it raises ends the file, and is the future's.
        """
        route = self._route
        settings = replace(
            route.settings,
            ocr=_choice("ocr", ocr or route.settings.ocr, OcrMode),
            embedded=_choice("embedded", embedded or route.settings.embedded, EmbeddedMode),
        )
        hints = _checked(hints or route.hints)
        route = replace(route, settings=settings, hints=hints, on_referral=on_referral)
        return Task(self._collect(route, file))

    def by_file(self, files: Iterable[File]) -> Generator[Iterator[Outcome], None, None]:
        """Each file's outcomes, in order. Those of a large archive come as they are finished."""
        files, threads = share_cores(files, self._route.pool)
        route = replace(self._route, settings=replace(self._route.settings, ocr_threads=threads))
        tasks = (Task(self._begin(route, file)) for file in files)
        with closing(in_order(tasks, self._ahead)) as begun:
            for progress in begun:
                with closing(self._stream(progress)) as outcomes:
                    yield outcomes

    def close(self) -> None:
        """Send nothing more to the model."""
        self._route.batcher.close()
        if self._route.rival:
            self._route.rival.close()

    def _begin(self, route: Route, file: File) -> Steps[list[Finished] | Unpacking]:
        finished = yield from route.finish_file(file)
        return Unpacking(route, file, self._ahead) if finished is None else finished

    def _collect(self, route: Route, file: File) -> Steps[list[Outcome]]:
        progress = yield from self._begin(route, file)
        if isinstance(progress, list):
            return list(self._hand_over(progress))
        outcomes: list[Outcome] = []
        with closing(progress):
            while finished := (yield from progress.next_member()):
                outcomes += self._hand_over([finished])
        return outcomes

    def _stream(self, progress: list[Finished] | Unpacking) -> Generator[Outcome, None, None]:
        if isinstance(progress, list):
            yield from self._hand_over(progress)
            return
        with closing(progress):
            while finished := Task(progress.next_member()).result():
                yield from self._hand_over([finished])

    def _hand_over(self, parts: list[Finished]) -> Iterator[Outcome]:
        for part in parts:
            if self._on_reading and part.reading:
                self._on_reading(part.reading)
            if self._on_both:
                self._on_both(part.outcomes, part.rival_outcomes or part.outcomes)
            yield from part.outcomes


def _choice(name: str, given: T, choices: object) -> T:
    if given not in get_args(choices):
        raise ValueError(f"{name} must be one of {', '.join(get_args(choices))}, not {given!r}")
    return given


def _checked(hints: Hints) -> Hints:
    """A struct does not check what it is built from."""
    if not isinstance(hints, Hints):
        raise TypeError(f"hints are a tokengrid.Hints, not {type(hints).__name__}")
    try:
        return msgspec.convert(msgspec.to_builtins(hints), Hints)
    except msgspec.ValidationError as error:
        raise ValueError(f"wrong hints: {error}") from None
