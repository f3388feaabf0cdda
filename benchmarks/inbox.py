"""From files to results with `tokengrid extract`: text PDFs, scans, and a 70 / 30 mix of pages.

python -m benchmarks.inbox TEXT_FOLDER SCAN_FOLDER

Each row is one whole command on all cores, with its start. Text PDFs are repeated, which flatters
the cache of words a little; `benchmarks.release` repeats none.
"""

import resource
import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import typer

from benchmarks.conditions import conditions
from tokengrid.network.checkpoint import load_checkpoint
from tokengrid.result import Result, parse_outcome
from tokengrid_client.load.markdown import Row, table

_COMMAND = Path(sys.executable).with_name("tokengrid")
_SCAN_SHARE = 0.3


def main(text: Path, scans: Path, text_pages: int = 2000) -> None:
    """Print a Markdown table. Text PDFs are repeated until they have `text_pages`."""
    print(conditions(load_checkpoint()))
    typed, _, _ = _extract(sorted(text.iterdir()))
    scanned, *spent = _extract(sorted(scans.iterdir()))
    beside_scans = round(sum(scanned.values()) * (1 / _SCAN_SHARE - 1))
    mixed = [*scanned, *_repeated(typed, beside_scans)]
    Random(0).shuffle(mixed)
    pages, texts = typed | scanned, _repeated(typed, text_pages)
    rows = [
        _row("text PDFs", sum(map(pages.__getitem__, texts)), *_extract(texts)[1:]),
        _row("scans", sum(scanned.values()), *spent),
        _row("70 / 30 mix", sum(map(pages.__getitem__, mixed)), *_extract(mixed)[1:]),
    ]
    header = ("input", "pages", "pages/s", "CPU ms a page", "core-hours a million pages")
    print(f"\n{table(header, rows)}")


def _repeated(pages: dict[Path, int], wanted: int) -> list[Path]:
    files = []
    for path in cycle(pages):
        if wanted <= 0:
            break
        files.append(path)
        wanted -= pages[path]
    return files


def _extract(files: list[Path]) -> tuple[dict[Path, int], float, float]:
    """The pages of each file that was read, and the seconds of the clock and of the CPU."""
    with TemporaryDirectory() as folder:
        originals = {str(Path(folder, f"{at:06}")): path for at, path in enumerate(files)}
        for link, path in originals.items():
            Path(link).symlink_to(path.resolve())
        began, used = time.perf_counter(), _children_cpu_s()
        lines = subprocess.run([_COMMAND, "extract", folder], capture_output=True).stdout
        seconds, cpu_s = time.perf_counter() - began, _children_cpu_s() - used
    outcomes = map(parse_outcome, lines.splitlines())
    pages = {originals[o.source or ""]: len(o.pages) for o in outcomes if isinstance(o, Result)}
    return pages, seconds, cpu_s


def _children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _row(name: str, pages: int, seconds: float, cpu_s: float) -> Row:
    page_s = cpu_s / pages
    core_hours = page_s * 1e6 / 3600
    return name, pages, f"{pages / seconds:.1f}", f"{1000 * page_s:.1f}", f"{core_hours:.1f}"


if __name__ == "__main__":
    typer.run(main)
