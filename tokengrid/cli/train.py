"""`tokengrid train`: train a model on documents and the values that were booked from them."""

import math
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from rich.console import Console
from rich.table import Column, Table
from typer import Exit, Option

from tokengrid.cli import labelled
from tokengrid.document import Hints
from tokengrid.errors import CheckpointError, TokengridError
from tokengrid.features.encoding import Encoder
from tokengrid.network.checkpoint import DEFAULT, load_checkpoint
from tokengrid.schema import Schema
from tokengrid.training.labels.dataset import Labelled
from tokengrid.training.labels.label import LabelError
from tokengrid.training.labels.schema_file import SchemaFile, read_schema
from tokengrid.training.learning.loop import Budget
from tokengrid.training.tuning.run import Plan, Run, unfinished
from tokengrid.training.tuning.split import split_by_vendor
from tokengrid.training.tuning.start import plan_start
from tokengrid.writers.display import printable

_PAGES_A_DOCUMENT, _LEAST_PAGES, _MOST_PAGES = 50, 4_000, 100_000
_SAVING_SECONDS = 20  # nearly all of it exports the ONNX graph
_VENDOR = "vendor_name"
_UNPLACED_SHOWN = 10


def run(
    data: labelled.Data,
    out: Annotated[Path | None, Option(help="The checkpoint's folder, new or empty.")] = None,
    schema: Annotated[Path | None, Option(help="Your own fields, as TOML.")] = None,
    init: Annotated[str, Option(help="The checkpoint to start from.")] = DEFAULT,
    from_scratch: Annotated[
        bool, Option("--from-scratch", help="Take only the vocabulary of --init.")
    ] = False,
    minutes: Annotated[float | None, Option(help="Finish in about this time.")] = None,
    pages: Annotated[int | None, Option(min=1, help="Finish after this many pages.")] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only report how many values are found on the pages.")
    ] = False,
    validation: Annotated[
        float, Option(min=0, max=0.5, help="The share of documents to validate on.")
    ] = 0.1,
    learning_rate: Annotated[float | None, Option(min=0, help="In place of the default.")] = None,
    seed: Annotated[int, Option(min=0, help="Without --minutes, it gives the same model.")] = 0,
    labels: labelled.Labels = None,
    date_order: labelled.Order = None,
    decimal_mark: labelled.Mark = None,
    ocr: labelled.Ocr = "auto",
) -> None:
    """Train on your own documents. After an interruption, the same command goes on."""
    began, console = time.monotonic(), labelled.plain_console(stderr=True)
    if minutes is not None and not 0 < minutes < math.inf:
        raise TokengridError("--minutes must be above zero")
    if not dry_run:
        _check_out(out)
    checkpoint = load_checkpoint(init)
    wanted = read_schema(schema) if schema else SchemaFile(checkpoint.schema)
    start = plan_start(checkpoint, wanted, from_scratch)
    documents, problems = labelled.load(
        labelled.Source(data, labels, Hints(date_order, decimal_mark), ocr),
        SchemaFile(start.schema, wanted.likes, wanted.columns),
        Encoder(checkpoint.tokenizer(), checkpoint.architecture),
        console,
    )
    report = labelled.plain_console(stderr=not dry_run)
    _report_placing(documents, start.schema, report, None if dry_run else _UNPLACED_SHOWN)
    if dry_run or out is None:
        raise Exit(1 if problems else 0)

    # A page on which none of the values was found is likely another document's.
    documents = [one for one in documents if _is_usable(one)]
    if not any(one.placement.placed for one in documents):
        raise LabelError("no value was found on its document, so there is nothing to learn")
    vendor = next((tag for tag, like in wanted.likes.items() if like == _VENDOR), _VENDOR)
    split = split_by_vendor([one.label for one in documents], vendor, validation, seed)
    plan = Plan(
        start,
        training=[one for at, one in enumerate(documents) if at not in split.held_out],
        validation=[documents[at] for at in sorted(split.held_out)],
        learning_rate=learning_rate or start.learning_rate,
        seed=seed,
    )
    origin = "scratch" if from_scratch else f"model {checkpoint.hash}"
    console.print(f"Training from {origin} on {len(plan.training):,} documents. {split.account}")
    training = Run(plan, out, console)
    for tag in training.stream.untaught:
        console.print(f"warning: no value of {tag} was placed, so the model will not learn it")
    try:
        training.train(_budget(minutes, pages, len(plan.training), time.monotonic() - began))
        trained, kept = training.finish()
    except KeyboardInterrupt:
        console.print("Interrupted. The same command goes on from the last saved state.")
        raise
    except OSError as error:
        raise CheckpointError(f"cannot write {out}: {error.strerror}") from None
    console.print(f"Wrote model {trained.hash} to {out}, as it was after {kept}.")


def _check_out(out: Path | None) -> None:
    """Fail now, and not when the training is done."""
    if out is None:
        raise TokengridError("give --out, the folder for the checkpoint, or --dry-run")
    try:
        if out.exists() and (not out.is_dir() or not out.name or any(out.iterdir())):
            raise CheckpointError(f"{out} exists already; choose another --out")
        if not unfinished(out).is_dir():
            unfinished(out).mkdir(parents=True)
            unfinished(out).rmdir()
    except OSError as error:
        raise CheckpointError(f"cannot write {out}: {error.strerror}") from None


def _is_usable(one: Labelled) -> bool:
    has_words = any(one.placement.example.tags)
    return has_words and bool(one.placement.placed or not one.placement.unplaced)


def _budget(minutes: float | None, pages: int | None, documents: int, spent: float) -> Budget:
    if minutes is None:
        return Budget(pages or min(max(_PAGES_A_DOCUMENT * documents, _LEAST_PAGES), _MOST_PAGES))
    # However long the reading took, training gets a third of the time.
    return Budget(pages or math.inf, max(60 * minutes - spent - _SAVING_SECONDS, 20 * minutes))


def _report_placing(
    documents: Sequence[Labelled], schema: Schema, console: Console, most: int | None
) -> None:
    placed: Counter[str] = Counter()
    given: Counter[str] = Counter()
    for one in documents:
        placed += one.placement.placed
        given += one.placement.placed + one.placement.unplaced
    missing = [one for one in documents if one.placement.unplaced]
    for one in missing[:most]:
        console.print(printable(f"{one.source}: not found: {', '.join(one.placement.unplaced)}"))
    if len(missing[:most]) < len(missing):
        console.print(f"--dry-run lists all {len(missing):,} documents with values not found.")
    figures = (Column(title, justify="right") for title in ("values", "placed", "share"))
    table = Table("field", *figures, box=None, pad_edge=False)
    rows = [(tag, given[tag], placed[tag]) for tag in schema.kinds]
    for name, count, found in [*rows, ("all", given.total(), placed.total())]:
        table.add_row(name, str(count), str(found), f"{found / count:.1%}" if count else "")
    console.print(table)
