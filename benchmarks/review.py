"""How long the review tool takes to open many results: `python -m benchmarks.review`.

From the command's start to the list on the screen of a browser that is running already.
"""

import time
from contextlib import suppress
from functools import partial
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import typer
from msgspec.structs import replace
from playwright.sync_api import Browser

from benchmarks.review_process import Tool, chromium
from tokengrid.extractor import Extractor
from tokengrid.result import Result
from tokengrid.review.changes import Confirm
from tokengrid.review.corrections import Corrections
from tokengrid.review.keys import key_of
from tokengrid.training.generator import generate
from tokengrid.writers import Format, write_all

_LAYOUTS = 100


def main(count: int = 10_000, confirmed_share: float = 0.4) -> None:
    """Print a Markdown table: before any work, and with a share of the invoices confirmed."""
    results = _results(count)
    with TemporaryDirectory() as folder, chromium() as browser:
        path = Path(folder, "results.jsonl")
        write_all(Format.JSONL, path, results)
        print(f"{count:,} results of generated invoices, {path.stat().st_size / 1e6:.0f} MB\n")
        print("| confirmed | seconds | CPU s, tool | CPU s, browser | MB, tool |")
        print("| --- | --- | --- | --- | --- |")
        print("| 0", *_open(path, browser), sep=" | ", end=" |\n")
        confirmed = results[: round(count * confirmed_share)]
        corrections = Corrections(path)
        for result in confirmed:
            corrections.add(key_of(result), partial(Confirm, result))
        print(f"| {len(confirmed):,}", *_open(path, browser), sep=" | ", end=" |\n")


def _results(count: int) -> list[Result]:
    outcomes = Extractor().extract([generate(seed).document for seed in range(_LAYOUTS)])
    layouts = [
        one for one in outcomes if isinstance(one, Result) and "invoice_number" in one.fields
    ]
    results = []
    for at, result in zip(range(count), cycle(layouts)):
        number = replace(result.fields["invoice_number"], value=f"R-{at}")
        fields = result.fields | {"invoice_number": number}
        results.append(replace(result, source=f"{at}.pdf", sha256=f"{at:064x}", fields=fields))
    return results


def _open(path: Path, browser: Browser) -> list[str]:
    with browser.new_page() as page:
        before, started = _cpu_of_children(), time.perf_counter()
        with Tool(path) as tool:
            page.goto(tool.url)
            page.locator("#list tbody tr").first.wait_for()
            seconds, together = time.perf_counter() - started, _cpu_of_children() - before
            process = psutil.Process(tool.process.pid)
            own, memory = sum(process.cpu_times()[:2]), process.memory_info().rss
    return [f"{seconds:.2f}", f"{own:.2f}", f"{together - own:.2f}", f"{memory / 1e6:.0f}"]


def _cpu_of_children() -> float:
    total = 0.0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += sum(child.cpu_times()[:2])
    return total


if __name__ == "__main__":
    typer.run(main)
