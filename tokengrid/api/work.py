"""The files of all requests, through one flow: its workers, and its batches for the model."""

import asyncio
from contextlib import AbstractAsyncContextManager, ExitStack, nullcontext
from functools import partial
from typing import Self

from tokengrid.api.admission import Ticket
from tokengrid.api.answers import Cause, RefusedError
from tokengrid.api.metrics import Metrics
from tokengrid.api.options import Options, hints_in
from tokengrid.batch.flow import Flow, Model
from tokengrid.errors import ErrorCode
from tokengrid.readers import File, Pool
from tokengrid.readers.containers import may_be_container
from tokengrid.readers.jobs import Settings, read_one
from tokengrid.result import ErrorDetail, Failure, Outcome

# Where they meet on a core, text gets three times the share of OCR. Much more would starve scans.
_OCR_NICE = 5
# Of one request, for each worker: enough to keep them busy, while other requests get their turn.
_FILES_AT_ONCE = 2
_SAMPLE_S = 0.05


class Work:
    """Inside the `with` block, `workers` processes read text and as many read scans."""

    def __init__(self, model: Model, workers: int, metrics: Metrics) -> None:
        self._workers = workers
        self._metrics = metrics
        self._pool = Pool(workers, idle_s=None)
        self._ocr_pool = Pool(workers, idle_s=None, nice=_OCR_NICE)
        self._flow = Flow(
            model, pool=self._pool, ocr_pool=self._ocr_pool, on_reading=metrics.count_pages
        )

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            for part in (self._pool, self._ocr_pool, self._flow):
                cleanup.enter_context(part)
            # Even a broken PDF makes a worker load its libraries, which no caller should wait for.
            warm_up = partial(read_one, File(b"%PDF-"), Settings())
            for started in [self._pool.submit(warm_up) for _ in range(self._workers)]:
                started.result()
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    async def measure(self) -> None:
        """Add up how busy the workers are, until cancelled."""
        clock = asyncio.get_running_loop().time
        while True:
            began = clock()
            await asyncio.sleep(_SAMPLE_S)
            share = min(1, (self._pool.busy + self._ocr_pool.busy) / self._workers)
            self._metrics.busy_seconds.inc(share * (clock() - began))

    async def extract(self, files: list[File], options: Options, ticket: Ticket) -> list[Outcome]:
        """The outcomes of all files, in order. Cancelling stops their work at once."""
        if len(files) == 1:
            return await self._extract(files[0], options, ticket)
        turns = asyncio.Semaphore(_FILES_AT_ONCE * self._workers)
        # The ticket has a place for only one archive.
        archives = asyncio.Lock()

        async def in_turn(file: File) -> list[Outcome]:
            is_archive = isinstance(file.content, bytes) and may_be_container(file.content)
            alone: AbstractAsyncContextManager[None] = archives if is_archive else nullcontext()
            async with alone, turns:
                return await self._extract(file, options, ticket)

        tasks = [asyncio.create_task(in_turn(file)) for file in files]
        try:
            return [outcome for found in await asyncio.gather(*tasks) for outcome in found]
        finally:
            for task in tasks:
                task.cancel()

    async def _extract(self, file: File, options: Options, ticket: Ticket) -> list[Outcome]:
        outcomes = await self._submit(file, options, ticket)
        # A worker may have been killed from outside. Only a second death is the file's doing.
        if any(error.code is ErrorCode.READER_CRASHED for error in _errors(outcomes)):
            outcomes = await self._submit(file, options, ticket)
        # A caller that retries on the status alone must not take an outage for a bad file.
        if any(error.retryable for error in _errors(outcomes)):
            raise RefusedError(Cause.UNAVAILABLE, "the model server does not answer; try again")
        return outcomes

    def _submit(
        self, file: File, options: Options, ticket: Ticket
    ) -> asyncio.Future[list[Outcome]]:
        outcomes = self._flow.submit(
            file,
            ocr=options.get("ocr"),
            embedded=options.get("embedded"),
            hints=hints_in(options),
            on_referral=ticket.refer,
        )
        return asyncio.wrap_future(outcomes)


def _errors(outcomes: list[Outcome]) -> list[ErrorDetail]:
    return [outcome.error for outcome in outcomes if isinstance(outcome, Failure)]
