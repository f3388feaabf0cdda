"""`tokengrid train`: train a model on reviewed results, or on documents and their booked values."""

import math
import time
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Annotated

from rich.console import Console
from rich.table import Column, Table
from typer import Exit, Option

from tokengrid.cli import labelled
from tokengrid.comparison import MEANINGS
from tokengrid.document import Hints
from tokengrid.errors import CheckpointError, TokengridError
from tokengrid.features.encoding import Encoder
from tokengrid.network.checkpoint import DEFAULT, load_checkpoint
from tokengrid.schema import Schema
from tokengrid.training.labels.dataset import Labelled, Source
from tokengrid.training.labels.schema_file import SchemaFile, read_schema
from tokengrid.training.placing.tally import tally
from tokengrid.training.tuning.plan import MOST_UNLABELLED, make_plan
from tokengrid.training.tuning.run import Run, Trained, check_out
from tokengrid.training.tuning.start import plan_start
from tokengrid.writers.display import printable

_DOCUMENTS_SHOWN = 10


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
        float | None, Option(min=0, max=0.5, help="The share of documents to validate on.")
    ] = None,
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
        if out is None:
            raise TokengridError("give --out, the folder for the checkpoint, or --dry-run")
        check_out(out)
    checkpoint = load_checkpoint(init)
    wanted = read_schema(schema) if schema else SchemaFile(checkpoint.schema)
    start = plan_start(checkpoint, wanted, from_scratch)
    dataset = labelled.load(
        Source(data, labels, Hints(date_order, decimal_mark), ocr),
        SchemaFile(start.schema, wanted.likes, wanted.columns),
        Encoder(checkpoint.tokenizer(), checkpoint.architecture),
        console,
        unlabelled=MOST_UNLABELLED if start.same_fields and not dry_run else 0,
    )
    report = labelled.plain_console(stderr=not dry_run)
    _print_placing(dataset.labelled, start.schema, report, None if dry_run else _DOCUMENTS_SHOWN)
    if dry_run or out is None:
        raise Exit(1 if dataset.problems else 0)

    plan = make_plan(start, dataset, validation, learning_rate, seed)
    for warning in plan.warnings:
        console.print(f"warning: {printable(warning)}")
    for tag in plan.untaught:
        console.print(f"warning: no value of {tag} was placed, so the model will not learn it")
    origin = "scratch" if from_scratch else f"model {checkpoint.hash}"
    console.print(f"Training from {origin} on {len(plan.training):,} documents. {plan.account}")
    if plan.anchors:
        console.print(
            f"Holding it to that model's answers on {len(plan.anchors):,} other documents."
        )
    training = Run(plan, out, console)
    try:
        training.train(plan.pace.budget(minutes, pages, time.monotonic() - began))
        trained = training.finish()
    except KeyboardInterrupt:
        console.print("Interrupted. The same command goes on from the last saved state.")
        raise
    except OSError as error:
        raise CheckpointError(f"cannot write {out}: {error.strerror}") from None
    _print_effects(trained, console)
    console.print(
        f"Wrote model {trained.checkpoint.hash} to {out}, as it was after {trained.kept}."
    )


def _print_placing(
    documents: Sequence[Labelled], schema: Schema, console: Console, most: int | None
) -> None:
    missing = [one for one in documents if one.placement.unplaced]
    for one in missing[:most]:
        console.print(printable(f"{one.title}: not found: {', '.join(one.placement.unplaced)}"))
    if len(missing[:most]) < len(missing):
        console.print(f"--dry-run lists all {len(missing):,} documents with values not found.")
    table = _table("field", "values", "placed", "share")
    for name, count, found in tally((one.placement for one in documents), schema):
        if count or most is None:
            table.add_row(name, str(count), str(found), f"{found / count:.1%}" if count else "")
    console.print(table)


def _print_effects(trained: Trained, console: Console) -> None:
    effects, groups = trained.effects, trained.effects.groups.values()
    table = _table("before -> after", *effects.groups)
    table.add_row("invoices", *(str(one.invoices) for one in groups))
    table.add_row("fields F1", *("{:.3f} -> {:.3f}".format(*one.fields_f1) for one in groups))
    if trained.checkpoint.schema.line_items:
        scores = ("{:.3f} -> {:.3f}".format(*one.line_items_f1) for one in groups)
        table.add_row("line items F1", *scores)
    table.add_row("values mended", *(str(one.mended) for one in groups))
    table.add_row("values broken", *(str(one.broken) for one in groups))
    table.add_row("to review", *("{} -> {}".format(*one.to_review) for one in groups))
    table.add_row("wrong, no review", *("{} -> {}".format(*one.passed_wrong) for one in groups))
    console.print(table)
    if effects.unlabelled:
        console.print(f"Of {effects.unlabelled:,} of your other documents, which it has not seen:")
        for kind, count in effects.unlabelled_changes.items():
            console.print(f"  {count:,} {kind}: {MEANINGS[kind]}")
        console.print(
            f"  {effects.unlabelled - sum(effects.unlabelled_changes.values()):,} unchanged"
        )
    for title, tags in islice(trained.still_wrong.items(), _DOCUMENTS_SHOWN):
        console.print(printable(f"{title}: still wrong: {', '.join(tags)}"))
    if len(trained.still_wrong) > _DOCUMENTS_SHOWN:
        console.print("tokengrid evaluate --misses lists all documents that are still wrong.")


def _table(first: str, *figures: str) -> Table:
    columns = (Column(title, justify="right") for title in figures)
    return Table(first, *columns, box=None, pad_edge=False)
