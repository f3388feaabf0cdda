"""`tokengrid evaluate`: score a model on labelled documents."""

from pathlib import Path
from typing import Annotated

from rich.console import Console
from rich.table import Column, Table
from typer import Exit, Option

from tokengrid.cli import labelled
from tokengrid.document import Hints
from tokengrid.features.encoding import Encoder
from tokengrid.network.checkpoint import DEFAULT, load_checkpoint
from tokengrid.resources import usable_cores
from tokengrid.runtimes import Device, open_runtime
from tokengrid.training.evaluation.report import Evaluation, evaluate, gate, read_evaluation
from tokengrid.training.labels.dataset import Source
from tokengrid.training.labels.schema_file import SchemaFile, read_schema
from tokengrid.writers.display import printable


def run(
    data: labelled.Data,
    model: Annotated[str, Option(help="The checkpoint to score.")] = DEFAULT,
    out: Annotated[Path | None, Option(help="Write the scores here, as JSON.")] = None,
    baseline: Annotated[Path | None, Option(help="The --out of an earlier run.")] = None,
    tolerance: Annotated[float, Option(min=0, help="How far an F1 may fall below it.")] = 0.01,
    misses: Annotated[bool, Option("--misses", help="Name each document's wrong fields.")] = False,
    schema: Annotated[Path | None, Option(help="A schema with a spreadsheet's headings.")] = None,
    labels: labelled.Labels = None,
    date_order: labelled.Order = None,
    decimal_mark: labelled.Mark = None,
    ocr: labelled.Ocr = "auto",
    device: Device = "auto",
) -> None:
    """Score a model. The exit code is 1 if it does worse than --baseline."""
    checkpoint = load_checkpoint(model)
    before = read_evaluation(baseline) if baseline else None
    documents = labelled.load(
        Source(data, labels, Hints(date_order, decimal_mark), ocr),
        SchemaFile(checkpoint.schema, columns=read_schema(schema).columns if schema else {}),
        Encoder(checkpoint.tokenizer(), checkpoint.architecture),
        labelled.plain_console(stderr=True),
    ).labelled
    runtime = open_runtime(checkpoint, device, usable_cores())
    now, judgements = evaluate(checkpoint, runtime, documents)
    console = labelled.plain_console(stderr=False)
    for one, judged in zip(documents, judgements, strict=True):
        if misses and (wrong := dict.fromkeys(each.tag for each in judged if not each.right)):
            console.print(printable(f"{one.title}: {', '.join(wrong)}"))
    _print(now, before, console)
    if worse := gate(now, baseline, tolerance, out):
        console.print(f"Regression against {baseline}: {', '.join(worse)}")
        raise Exit(1)


def _print(now: Evaluation, before: Evaluation | None, console: Console) -> None:
    def figure(value: float | None) -> str:
        return "-" if value is None else f"{value:.3f}"

    titles = ["expected", "answered", "right", "F1", "exact F1", "TER", *["change"] * bool(before)]
    table = Table("field", *(Column(t, justify="right") for t in titles), box=None, pad_edge=False)
    for name, score in now.scores.items():
        cells = [str(score.expected), str(score.answered), str(score.right)]
        cells += map(figure, (score.f1, score.exact_f1, now.paper.ter.get(name)))
        if before and name in before.scores:
            cells.append(f"{score.f1 - before.scores[name].f1:+.3f}")
        table.add_row(name, *cells)
    console.print(f"Model {now.model} on {now.documents:,} documents", table, sep="\n")
    console.print(
        f"mean TER {figure(now.paper.mean_ter)}, word macro F1 {figure(now.paper.macro_f1)}, "
        f"mean coverage {figure(now.paper.mean_coverage)}, item F1 {figure(now.paper.item_f1)}"
    )
