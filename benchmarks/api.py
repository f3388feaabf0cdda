"""The HTTP API against `tokengrid extract`, with scans among the files, and under overload.

python -m benchmarks.api [--triton] [--seconds 20]
"""

import subprocess
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import psutil
import typer

from benchmarks.api_process import TOKENGRID, Api
from benchmarks.conditions import conditions
from tokengrid.network.checkpoint import DEFAULT, load_checkpoint
from tokengrid.readers import File
from tokengrid.resources import usable_cores
from tokengrid.serving.launcher import Server
from tokengrid_client.load import ApiLoadGenerator, ApiTarget, Measurement
from tokengrid_client.load.corpus import generated_files
from tokengrid_client.load.markdown import Row, table
from tokengrid_client.load.report import kind_table, latency_table

_TEXT_FILES, _MIXED_FILES, _SCAN_SHARE = 200, 40, 0.3
_OVERLOAD = 5


def main(
    triton: Annotated[bool, typer.Option(help="Both send their words to a local Triton.")] = False,
    seconds: Annotated[float, typer.Option(help="The length of each level.")] = 20,
) -> None:
    """Print Markdown tables. The load generator shares the cores with what it measures."""
    print(conditions(load_checkpoint(DEFAULT)), end="\n\n")
    text, mixed = generated_files(_TEXT_FILES), generated_files(_MIXED_FILES, _SCAN_SHARE)
    with ExitStack() as stack:
        engine = [f"--server={stack.enter_context(Server()).grpc_address}"] if triton else []
        api = stack.enter_context(Api(*engine))
        rows = [*_text(api, text, engine, seconds), *_mixed(api, mixed, seconds)]
    print(table(("figure", "measured", "target"), rows))


def _text(api: Api, files: list[File], engine: list[str], seconds: float) -> Iterator[Row]:
    with ApiLoadGenerator(ApiTarget(api.url), files) as load:
        in_flight = 16 * usable_cores()
        warm = load.closed_loop(in_flight, seconds / 10)
        alone = _extract_pages_per_s(files, engine, round(warm.pages_per_s * seconds))
        cpu_before_s = _cpu_s(api)
        capacity = load.closed_loop(in_flight, seconds)
        cpu_ms = 1000 * (_cpu_s(api) - cpu_before_s) / capacity.pages
        yield "`extract`, text PDFs, without its start-up", f"{alone:,.0f} pages/s", ""
        yield "the API, text PDFs", f"{capacity.pages_per_s:,.0f} pages/s", ""
        yield "its share of `extract`", f"{capacity.pages_per_s / alone:.0%}", "80%"
        yield "CPU time a page: the API and its workers", f"{cpu_ms:.2f} ms", ""
        sender_ms = 1000 * capacity.generator_cpu_s / capacity.pages
        yield "CPU time a page: the load generator", f"{sender_ms:.2f} ms", ""
        yield from _overload("text PDFs", api, load, [capacity], seconds)


def _mixed(api: Api, files: list[File], seconds: float) -> Iterator[Row]:
    with ApiLoadGenerator(ApiTarget(api.url), files) as load:
        capacity = load.closed_loop(4 * usable_cores(), seconds)
        steady = load.open_loop(0.7 * capacity.pages_per_s, 2 * seconds)
        yield "the API, 30% scans", f"{capacity.pages_per_s:,.1f} pages/s", ""
        yield "at 70% of that: a text PDF's p95", _p95(steady, "text"), "250 ms"
        yield "at 70% of that: a scan's p95", _p95(steady, "scan"), ""
        yield from _overload("30% scans", api, load, [capacity, steady], seconds)


def _overload(
    name: str, api: Api, load: ApiLoadGenerator, levels: Sequence[Measurement], seconds: float
) -> Iterator[Row]:
    capacity, samples = levels[0], [api.resident_bytes()]
    with ThreadPoolExecutor(1) as background:
        running = background.submit(load.open_loop, _OVERLOAD * capacity.pages_per_s, seconds)
        while wait([running], timeout=seconds / 20).not_done:
            samples.append(api.resident_bytes())
    flood = running.result()
    print(name, latency_table([*levels, flood]), *kind_table([*levels, flood]), "", sep="\n\n")
    at = f"{name} at {_OVERLOAD} times capacity"
    yield f"{at}: throughput kept", f"{flood.pages_per_s / capacity.pages_per_s:.0%}", "80%"
    if "scan" in capacity.by_kind:
        # The text PDFs all pass, and would hide a collapse of OCR in the pages/s.
        kept = _scans_per_s(flood) / _scans_per_s(capacity)
        yield f"{at}: scans a second kept", f"{kept:.0%}", "80%"
    yield f"{at}: a text PDF's p95", _p95(flood, "text"), ""
    refusal = f"{flood.failures.p95_ms:,.0f} ms" if flood.failures else "-"
    yield f"{at}: a refusal's p95", refusal, ""
    yield f"{at}: cores that the load generator took", f"{flood.generator_busy:.2f}", ""
    half = len(samples) // 2
    peaks = (samples[0], max(samples[: half + 1]), max(samples[half:]))
    memory = ", ".join(f"{peak / 2**20:,.0f}" for peak in peaks)
    yield f"{at}: memory before, and at most in each half", f"{memory} MiB", ""


def _extract_pages_per_s(files: list[File], engine: list[str], count: int) -> float:
    """The difference between a long and a short run, each of whose files has one page."""
    few = 2 * usable_cores()
    return count / (_extract_s(files, engine, few + count) - _extract_s(files, engine, few))


def _extract_s(files: list[File], engine: list[str], count: int) -> float:
    with TemporaryDirectory() as folder:
        for index, file in enumerate(islice(cycle(files), count)):
            Path(folder, f"{index}.pdf").write_bytes(file.read())
        began = time.perf_counter()
        command = [TOKENGRID, "extract", folder, *engine]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return time.perf_counter() - began


def _cpu_s(api: Api) -> float:
    times = [process.cpu_times() for process in (psutil.Process(api.pid), *api.workers())]
    return float(sum(time.user + time.system for time in times))


def _scans_per_s(level: Measurement) -> float:
    return level.by_kind["scan"].requests / level.seconds if "scan" in level.by_kind else 0


def _p95(level: Measurement, kind: str) -> str:
    return f"{level.by_kind[kind].p95_ms:,.0f} ms" if kind in level.by_kind else "-"


if __name__ == "__main__":
    typer.run(main)
