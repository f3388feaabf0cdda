"""Times this install beside another one, such as an earlier release, on text PDFs.

python -m benchmarks.release OTHER/bin/python [FOLDER]

No process sees a page twice, so that no cache of words flatters either side. The two take turns,
and each figure is the median of some rounds, each with new processes.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import msgspec
import psutil
import typer

from benchmarks.cache import cached
from benchmarks.conditions import conditions
from tokengrid.compiled import is_compiled
from tokengrid.network.checkpoint import DEFAULT, load_checkpoint
from tokengrid.readers import Reading, read_files
from tokengrid.result import Failure
from tokengrid_client import Client
from tokengrid_client.load.corpus import generated_files
from tokengrid_client.load.markdown import table

_PROBE = Path(__file__).with_name("release_probe.py")
# Generated files that each process reads first, so that its lazy imports are not timed.
_WARM_UP = 32
_BATCH = 16
# Fewer take less time than two starts differ by.
_MANY_FILES = 50

# By the corpus and the figure's name, a value for each round.
_Figures = dict[tuple[str, str], list[float]]


@dataclass(frozen=True)
class _Corpus:
    name: str
    paths: list[str]
    payloads: list[bytes]
    pages: int


@dataclass(frozen=True)
class _Install:
    python: Path
    model: str
    figures: _Figures

    def note(self, corpus: _Corpus, figure: str, value: float) -> None:
        self.figures[corpus.name, figure].append(value)

    @contextmanager
    def probe(self, task: str) -> Iterator["subprocess.Popen[str]"]:
        command: list[str | Path] = [self.python, "-P", _PROBE, task, self.model]
        # As in a worker: idle BLAS threads spin, and their time would count.
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
        ) as process:
            yield process


def main(
    other: Annotated[Path, typer.Argument(help="The Python of the other install.")],
    folder: Annotated[Path | None, typer.Argument(help="Real PDFs. Scans are left out.")] = None,
    model: Annotated[str, typer.Option(help="This install's checkpoint.")] = DEFAULT,
    generated: Annotated[int, typer.Option(min=1, help="Generated PDFs.")] = 600,
    rounds: Annotated[int, typer.Option(min=1)] = 3,
    triton: Annotated[bool, typer.Option(help="Both then need the extra `serve`.")] = True,
) -> None:
    """Print a Markdown table for the folder, and one for generated invoices."""
    print(conditions(load_checkpoint(model)))
    print(f"- this install is {'' if is_compiled() else 'NOT '}compiled")
    installs = [
        _Install(other.absolute(), DEFAULT, defaultdict(list)),
        _Install(Path(sys.executable), model, defaultdict(list)),
    ]
    made = sorted(_generated_folder(_WARM_UP + generated).iterdir())
    warm_up = _corpus("warm-up", made[:_WARM_UP])
    corpora = [_corpus("generated", made[_WARM_UP:])]
    if folder:
        corpora.insert(0, _corpus(str(folder), sorted(folder.rglob("*.[pP][dD][fF]"))))
    for _ in range(rounds):
        _time_stages(installs, warm_up, corpora)
        for install in installs:
            for corpus in corpora:
                _time_command(install, corpus)
            if triton:
                _time_triton(install, warm_up, corpora)
    for corpus in corpora:
        print(f"\n{corpus.name}: {len(corpus.paths):,} files, {corpus.pages:,} pages\n")
        print(table(("", "other", "this", "this / other"), _rows(installs, corpus)))


def _generated_folder(number: int) -> Path:
    def write(folder: Path) -> None:
        folder.mkdir()
        for index, file in enumerate(generated_files(number)):
            (folder / f"{index:06}.pdf").write_bytes(file.read())

    return cached(f"pdfs-{number}", write)


def _corpus(name: str, paths: list[Path]) -> _Corpus:
    """The distinct files that need no OCR."""
    readings = {
        reading.sha256: reading
        for reading in read_files(paths, ocr="never")
        if isinstance(reading, Reading) and not (reading.part or reading.document.review_reasons)
    }.values()
    if not readings:
        raise SystemExit(f"{name} holds no text PDF")
    return _Corpus(
        name,
        [reading.source for reading in readings],
        [msgspec.json.encode({"pages": reading.document.pages}) for reading in readings],
        sum(len(reading.document.pages) for reading in readings),
    )


def _time_stages(installs: list[_Install], warm_up: _Corpus, corpora: list[_Corpus]) -> None:
    with ExitStack() as stack:
        probes = [stack.enter_context(install.probe("stages")) for install in installs]
        for corpus in (warm_up, *corpora):
            spent: list[Counter[str]] = [Counter() for _ in probes]
            for start in range(0, len(corpus.paths), _BATCH):
                for probe, seconds in zip(probes, spent, strict=True):
                    print(json.dumps(corpus.paths[start:][:_BATCH]), file=probe.stdin, flush=True)
                    seconds.update(json.loads(_answer(probe)))
            for install, seconds in zip(installs, spent, strict=True):
                seconds["preprocess and decode"] = seconds["preprocess"] + seconds["decode"]
                for stage, total in seconds.items():
                    install.note(corpus, f"{stage}, CPU ms a page", 1000 * total / corpus.pages)


def _time_command(install: _Install, corpus: _Corpus) -> None:
    start_s, start_cpu_s = _extract(install, corpus.paths[:1])
    whole_s, whole_cpu_s = _extract(install, corpus.paths)
    install.note(corpus, "one PDF from a cold start, s", start_s)
    install.note(corpus, "folder to JSON Lines, pages/s", corpus.pages / whole_s)
    if len(corpus.paths) >= _MANY_FILES:
        install.note(corpus, "less the cold start, pages/s", corpus.pages / (whole_s - start_s))
        cpu_ms = 1000 * (whole_cpu_s - start_cpu_s) / corpus.pages
        install.note(corpus, "less the cold start, CPU ms a page", cpu_ms)


def _extract(install: _Install, paths: list[str]) -> tuple[float, float]:
    """The seconds of `tokengrid extract` on a folder of these files: by the clock, and of CPU."""
    with TemporaryDirectory() as folder:
        for index, path in enumerate(paths):
            shutil.copyfile(path, Path(folder, f"{index}.pdf"))
        command: list[str | Path] = [install.python.with_name("tokengrid"), "extract", folder]
        command += ["--ocr=never", "--device=cpu", f"--model={install.model}"]
        started, before = time.perf_counter(), os.times()
        subprocess.run(command, capture_output=True, check=True)
        seconds, after = time.perf_counter() - started, os.times()
    user_s = after.children_user - before.children_user
    return seconds, user_s + after.children_system - before.children_system


def _time_triton(install: _Install, warm_up: _Corpus, corpora: list[_Corpus]) -> None:
    """Both servers get this install's client."""
    with install.probe("serve") as probe, Client(_answer(probe).strip()) as client:
        processes = psutil.Process(probe.pid).children(recursive=True)
        for corpus in (warm_up, *corpora):
            started, cpu_s = time.perf_counter(), _cpu_seconds(processes)
            if any(isinstance(o, Failure) for o in client.extract_many(corpus.payloads)):
                raise SystemExit("a document failed, which would look quick")
            seconds, cpu_s = time.perf_counter() - started, _cpu_seconds(processes) - cpu_s
            install.note(corpus, "through Triton, pages/s", corpus.pages / seconds)
            install.note(corpus, "through Triton, CPU ms a page", 1000 * cpu_s / corpus.pages)


def _cpu_seconds(processes: list[psutil.Process]) -> float:
    return float(sum(sum(process.cpu_times()[:2]) for process in processes))


def _answer(probe: "subprocess.Popen[str]") -> str:
    if not probe.stdout or not (line := probe.stdout.readline()):
        raise SystemExit(f"this ended early: {probe.args!r}")
    return line


def _rows(installs: list[_Install], corpus: _Corpus) -> Iterator[tuple[str, str, str, str]]:
    for key in installs[0].figures:
        if key[0] == corpus.name:
            other, this = (statistics.median(install.figures[key]) for install in installs)
            yield key[1], f"{other:,.2f}", f"{this:,.2f}", f"{this / other:.2f}" if other else ""


if __name__ == "__main__":
    typer.run(main)
