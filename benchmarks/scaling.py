"""Small and large inputs, and the commands around extraction: nothing should be out of line.

python -m benchmarks.scaling [--part NAME]...
"""

import math
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from functools import partial
from itertools import count, cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from typer import Option

from benchmarks.conditions import conditions
from benchmarks.embedded import count_pages
from benchmarks.pages import cached_documents
from benchmarks.timing import median_seconds
from tokengrid.document import Document, Page, Word
from tokengrid.extractor import Extractor
from tokengrid.features.encoding import Encoder
from tokengrid.network.checkpoint import DEFAULT, Checkpoint, load_checkpoint
from tokengrid.result import Outcome
from tokengrid.serving.launcher import Server, Settings
from tokengrid.training.generator import generate, languages
from tokengrid_client import Client
from tokengrid_client.batching import MAX_BATCH_PAGES
from tokengrid_client.load.markdown import Row, table

Extract = Callable[[Sequence[Document]], Sequence[Outcome]]

# documents a request, pages a document, and words a page where not those of an invoice
_SHAPES = [
    (1, 1, None),
    (256, 1, None),
    (1, 50, None),
    (1, 500, None),
    (1, 1, 20),
    (1, 1, 1000),
    (1, 1, 5000),
]


class Part(StrEnum):
    SIZES = "sizes"
    START = "start"
    EXPORT = "export"
    GENERATOR = "generator"
    TRAINING = "training"


def main(
    part: Annotated[list[Part] | None, Option(help="Run only these.")] = None,
    model: Annotated[str, Option(help="A checkpoint's folder.")] = DEFAULT,
    seconds: Annotated[float, Option(min=0.01, help="Repeat each row for this long.")] = 2,
) -> None:
    """Print Markdown. A time is the median of the repeats."""
    checkpoint, parts = load_checkpoint(model), part or list(Part)
    print(conditions(checkpoint))
    if Part.SIZES in parts:
        header = ("one request", "embedded ms", "ms a page", "served ms", "ms a page")
        print(f"\n{table(header, _sizes(checkpoint, seconds))}", flush=True)
    others = {
        Part.START: _start,
        Part.EXPORT: _export,
        Part.GENERATOR: _generator,
        Part.TRAINING: _training,
    }
    rows = [row for name in others if name in parts for row in others[name](checkpoint, seconds)]
    if rows:
        print(f"\n{table(('work', 'result'), rows)}")


def _sizes(checkpoint: Checkpoint, seconds: float) -> Iterator[Row]:
    invoices = [page for document in cached_documents() for page in document.pages]
    with (
        Server(Settings(model=checkpoint.path, device="cpu")) as server,
        Client(server.grpc_address, batch_pages=MAX_BATCH_PAGES) as client,
    ):
        engines: list[tuple[Extract, Iterator[Page]]] = [
            (engine.extract, cycle(invoices))
            for engine in (Extractor(checkpoint.path, "cpu"), client)
        ]
        for extract, supply in engines:
            _request_ms(extract, supply, _SHAPES[0], seconds)  # to warm up
        for shape in _SHAPES:
            documents, pages, words = shape
            name = f"{documents} x {pages}-page document" + (
                f" of {words:,} words" if words else ""
            )
            times = [_request_ms(*engine, shape, seconds) for engine in engines]
            yield name, *(f"{t:,.1f}" for ms in times for t in (ms, ms / (documents * pages)))


def _request_ms(
    extract: Extract, supply: Iterator[Page], shape: tuple[int, int, int | None], seconds: float
) -> float:
    """Each repeat gets new pages."""
    documents, pages, words = shape
    times: list[float] = []
    while sum(times) < seconds:
        request = [
            Document([_with_words(words, supply) if words else next(supply) for _ in range(pages)])
            for _ in range(documents)
        ]
        started = time.perf_counter()
        outcomes = extract(request)
        times.append(time.perf_counter() - started)
        if count_pages(outcomes) != documents * pages:
            raise SystemExit(f"a request of the shape {shape} failed")
    return 1000 * statistics.median(times)


def _with_words(number: int, supply: Iterator[Page]) -> Page:
    """A poster of invoices, in rows and columns, cut off after `number` words."""
    side = 1000
    columns = math.ceil(math.sqrt(number / 200))
    words: list[Word] = []
    for place, page in enumerate(supply):
        row, column = divmod(place, columns)
        scale = side / max(page.width, page.height)
        for word in page.words:
            x0, y0, x1, y1 = (scale * edge for edge in word.box)
            left, top = side * column, side * row
            words.append(Word(word.text, (left + x0, top + y0, left + x1, top + y1)))
        if len(words) >= number:
            break
    return Page(side * columns, side * (row + 1), words[:number])


def _start(checkpoint: Checkpoint, seconds: float) -> Iterator[Row]:
    ms = 1000 * median_seconds(lambda: Extractor(checkpoint.path, "cpu"), seconds)
    yield "`Extractor()`, imports apart", f"{ms:,.0f} ms"
    started = time.perf_counter()
    with Server(Settings(model=checkpoint.path, device="cpu")):
        yield "a server, until it is ready", f"{time.perf_counter() - started:.1f} s"


def _export(checkpoint: Checkpoint, seconds: float) -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        for target in ("cpu", "tensorrt"):
            command = [Path(sys.executable).with_name("tokengrid"), "export", checkpoint.path]
            work = partial(
                subprocess.run,
                [*command, "--target", target, "--out", Path(folder, target)],
                stdout=subprocess.DEVNULL,
                check=True,
            )
            name = f"`tokengrid export --target {target}`, with its parity gate"
            yield name, f"{median_seconds(work, seconds):.1f} s"


def _generator(_: Checkpoint, seconds: float) -> Iterator[Row]:
    for language in languages():  # each loads its words once
        generate(0, language)
    seeds = count()
    rate = _pages_per_s(lambda: len(generate(next(seeds)).document.pages), seconds)
    yield "the invoice generator, on one core", f"{rate:,.0f} pages/s"


def _training(checkpoint: Checkpoint, seconds: float) -> Iterator[Row]:
    from tokengrid.network.pytorch.storage import load_network
    from tokengrid.training.learning.samples import make_samples
    from tokengrid.training.learning.trainer import Recipe, Trainer

    recipe, architecture, schema = Recipe(), checkpoint.architecture, checkpoint.schema
    trainer = Trainer(load_network(checkpoint), architecture, recipe, len(schema.tags))
    encoder = Encoder(checkpoint.tokenizer(), architecture)
    stream = (
        sample for seed in count() for sample in make_samples(generate(seed), encoder, schema)
    )
    samples = cycle(list(islice(stream, 4 * recipe.step_tiles)))

    def step() -> int:
        trainer.step(list(islice(samples, recipe.step_tiles)), progress=0.5)
        return recipe.step_tiles

    step()
    rate = _pages_per_s(step, 2 * seconds)
    yield f"training on the {trainer.device.type.upper()}, from ready pages", f"{rate:,.0f} pages/s"


def _pages_per_s(work: Callable[[], int], seconds: float) -> float:
    started, pages = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - started) < seconds:
        pages += work()
    return pages / elapsed


if __name__ == "__main__":
    typer.run(main)
