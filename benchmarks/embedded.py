"""Tokengrid in the calling process: its rate, and the time of each step on one core."""

import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, repeat
from multiprocessing import get_context
from pathlib import Path
from threading import Barrier

import msgspec

from tokengrid.extractor import Extractor
from tokengrid.network.checkpoint import Checkpoint
from tokengrid.pipeline import Postprocessor, Preprocessor
from tokengrid.result import Outcome, Result
from tokengrid.runtimes.cpu import CpuRuntime

DOCUMENTS_PER_REQUEST = 4
WARM_UP = 0.2  # of a measurement's length, before it


def count_pages(outcomes: Sequence[Outcome]) -> int:
    """The pages of the documents that got a result."""
    return sum(len(outcome.pages) for outcome in outcomes if isinstance(outcome, Result))


def one_extractor(model: Path, payloads: Sequence[bytes], seconds: float) -> float:
    """The pages/s of one `Extractor` with its default threads, on a stream of JSON documents."""
    return _rate(Extractor(model, "cpu"), payloads, seconds)


def an_extractor_a_core(
    model: Path, payloads: Sequence[bytes], seconds: float, cores: int
) -> float:
    """The pages/s of a process on each core, where no step waits for another."""
    context = get_context("spawn")
    shares = [payloads[core::cores] or payloads for core in range(cores)]
    with context.Manager() as manager, ProcessPoolExecutor(cores, context) as pool:
        start = manager.Barrier(cores)
        return sum(pool.map(_share_rate, repeat(model), shares, repeat(seconds), repeat(start)))


def _share_rate(model: Path, payloads: Sequence[bytes], seconds: float, start: Barrier) -> float:
    extractor = Extractor(model, "cpu", threads=1)
    start.wait(timeout=120)
    return _rate(extractor, payloads, seconds)


def _rate(extractor: Extractor, payloads: Sequence[bytes], seconds: float) -> float:
    remaining = cycle(payloads)

    def run_for(seconds: float) -> float:
        started = time.perf_counter()

        def next_in_time() -> bytes | None:
            return next(remaining) if time.perf_counter() - started < seconds else None

        pages = sum(count_pages([o]) for o in extractor.extract_many(iter(next_in_time, None)))
        return pages / (time.perf_counter() - started)

    run_for(WARM_UP * seconds)
    return run_for(seconds)


def step_milliseconds(
    checkpoint: Checkpoint, payloads: Sequence[bytes], seconds: float
) -> dict[str, float]:
    """Each step's CPU time a page, from JSON to JSON, on one thread."""
    runtime = CpuRuntime(checkpoint, threads=1)
    before, after = Preprocessor(checkpoint), Postprocessor(checkpoint, runtime.name)
    remaining = cycle(payloads)

    def run_for(seconds: float) -> dict[str, float]:
        spent, pages = dict.fromkeys(("preprocess", "network", "decode"), 0.0), 0
        while sum(spent.values()) < seconds:
            started = time.thread_time()
            prepared = before.prepare([next(remaining) for _ in range(DOCUMENTS_PER_REQUEST)])
            encoded = time.thread_time()
            prediction = runtime.run(prepared.features)
            predicted = time.thread_time()
            outcomes = after.finish(prepared.entries, prediction)
            msgspec.json.encode(outcomes)
            spent["decode"] += time.thread_time() - predicted
            spent["network"] += predicted - encoded
            spent["preprocess"] += encoded - started
            pages += count_pages(outcomes)
        return {step: 1000 * total / pages for step, total in spent.items()}

    run_for(seconds / 2)  # longer than elsewhere: one core fills the cache of words slowly
    return run_for(seconds)
