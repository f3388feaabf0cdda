"""What happens to one file, step by step. While it waits, it holds up no other."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import asdict, replace

from tokengrid.batch.batcher import Batcher
from tokengrid.document import Document, Hints
from tokengrid.errors import DocumentError
from tokengrid.futures import Steps, Task, gather, wait
from tokengrid.readers import File, Pool, Reading
from tokengrid.readers.jobs import Member, Referral, Settings, read_any
from tokengrid.readers.ocr import Ocr
from tokengrid.readers.parallel import read_in
from tokengrid.readers.second_look import find_doubts, look_again
from tokengrid.result import Failure, Outcome, failure


class Finished(NamedTuple):
    """The outcomes of a file that is no container, or of one member."""

    outcomes: list[Outcome]
    reading: Reading | None = None
    rival_outcomes: list[Outcome] | None = None


class Route(Struct, frozen=True):
    """The workers, model and options that a file meets."""

    pool: Pool
    ocr_pool: Pool | None
    batcher: Batcher
    settings: Settings
    hints: Hints
    keep_readings: bool
    on_referral: Callable[[Referral], None] | None = None
    rival: Batcher | None = None

    def finish_file(self, file: File) -> Steps[list[Finished] | None]:
        """All its parts, or None for a container that is too large to hold at once."""
        try:
            found = yield from wait(self.pool.submit(partial(read_any, file, self._first_pass)))
        except DocumentError as error:
            found = file.failed(error)
        if found is Referral.LARGE_CONTAINER:
            self._announce(found)
            return None
        if isinstance(found, list):
            return (yield from gather([Task(self.finish_member(member)) for member in found]))
        return [(yield from self._finish(file, found))]

    def finish_member(self, member: Member) -> Steps[Finished]:
        """One member of a container. It shares the cores with its neighbours."""
        if isinstance(member, Failure):
            return Finished([member])
        route = replace(self, settings=replace(self.settings, ocr_threads=1))
        found = yield from read_in(self.pool, member, route._first_pass)
        return (yield from route._finish(member, found))

    @property
    def _first_pass(self) -> Settings:
        return replace(self.settings, refer_scans=self.ocr_pool is not None)

    def _announce(self, referral: Referral) -> None:
        if self.on_referral:
            self.on_referral(referral)

    def _finish(self, file: File, found: Reading | Failure | Referral) -> Steps[Finished]:
        if found is Referral.SCAN and self.ocr_pool:
            self._announce(found)
            found = yield from read_in(self.ocr_pool, file, self.settings)
        if isinstance(found, Failure):
            return Finished([found])
        assert isinstance(found, Reading)
        finished = yield from self._interpret(file, found)
        if not self.rival:
            return finished
        other = yield from replace(self, batcher=self.rival)._interpret(file, found)
        return finished._replace(rival_outcomes=other.outcomes)

    def _interpret(self, file: File, found: Reading) -> Steps[Finished]:
        outcome = yield from self._extract(found.document)
        if not _is_batch(found, outcome):
            found, outcome = yield from self._look_again(file, found, 0, outcome)
        outcomes = yield from self._split(file, found, outcome)
        return Finished(outcomes, found if self.keep_readings else None)

    def _split(self, file: File, reading: Reading, whole: Outcome) -> Steps[list[Outcome]]:
        """The finished outcome of each invoice. Those of a scanner's batch are read apart."""
        if isinstance(whole, Failure) or not _is_batch(reading, whole):
            return [reading.restore(whole)]
        starts = [1, *whole.further_invoices, len(reading.document.pages) + 1]
        invoices = [range(start, stop) for start, stop in pairwise(starts)]
        tasks: list[Future[Outcome]] = [
            Task(self._excerpt(file, reading, pages)) for pages in invoices
        ]
        return (yield from gather(tasks))

    def _excerpt(self, file: File, reading: Reading, pages: range) -> Steps[Outcome]:
        outcome = yield from self._extract(reading.excerpt(pages))
        reading, outcome = yield from self._look_again(file, reading, pages.start - 1, outcome)
        if isinstance(outcome, Failure):
            message = f"pages {pages[0]} to {pages[-1]}: {outcome.error.message}"
            outcome = replace(outcome, error=replace(outcome.error, message=message))
        return reading.restore(outcome, pages.start)

    def _look_again(
        self, file: File, reading: Reading, start: int, first: Outcome
    ) -> Steps[tuple[Reading, Outcome]]:
        """Read again what is in doubt in the invoice from page index `start`, and extract again."""
        if isinstance(first, Failure):
            return reading, first
        doubts = find_doubts(file, reading, start, first)
        if not doubts or not Ocr(self.settings.ocr, self.settings.ocr_threads).available:
            return reading, first
        job = partial(look_again, doubts, self.settings.ocr_threads)
        # A text PDF's letterhead must not wait until a long scan has been read.
        pool = self.ocr_pool if self.ocr_pool and reading.ocr_pages else self.pool
        try:
            changed = yield from wait(pool.submit(job, urgent=True))
        except DocumentError as error:
            # A text page stands without its pictures. A draft is not to be trusted alone.
            return reading, failure(error.code, error.message) if doubts.drafts else first
        if not changed:
            return reading, first
        better = reading.with_pages(changed)
        pages = range(start + 1, start + 1 + len(first.pages))
        second = yield from self._extract(better.excerpt(pages))
        return (better, second) if doubts.prefers(second, first) else (reading, first)

    def _extract(self, document: Document) -> Steps[Outcome]:
        """A document's own hints win over those given for the whole run."""
        own = {name: value for name, value in asdict(document.hints).items() if value}
        return wait(self.batcher.submit(replace(document, hints=replace(self.hints, **own))))


def _is_batch(reading: Reading, outcome: Outcome) -> bool:
    return (
        not isinstance(outcome, Failure) and bool(outcome.further_invoices) and not reading.has_xml
    )
