"""Corrects a few invoices as a clerk would, trains on the results, and scores what changed.

python -m benchmarks.tuning --corrected 2 [--others DATA]... [OPTIONS OF tokengrid train]

Each corrected invoice is of another layout that the starting model gets wrong. DATA is a folder of
labelled invoices of other vendors, as `tokengrid evaluate` takes it, and is never trained on.
"""

import resource
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Annotated

import msgspec
import typer

from benchmarks.tuning_layouts import Filler
from tokengrid.batch.journal import read_outcomes
from tokengrid.document import Document
from tokengrid.extractor import Extractor
from tokengrid.features.encoding import Encoder
from tokengrid.network.checkpoint import DEFAULT, Checkpoint, load_checkpoint
from tokengrid.readers import Reading
from tokengrid.result import Field, Result
from tokengrid.review.changes import Change, Confirm, SetField, SetRows
from tokengrid.review.corrections import Corrections
from tokengrid.review.keys import key_of
from tokengrid.schema import Schema
from tokengrid.training.evaluation.scoring import Judgement, f1, judge, judge_example
from tokengrid.training.example import Example
from tokengrid.training.labels.dataset import Source, find_labels, read_dataset
from tokengrid.training.labels.label import Label, Values
from tokengrid.training.labels.schema_file import SchemaFile
from tokengrid.training.placing.placement import place
from tokengrid.training.pretraining.oracle import Oracle
from tokengrid.training.specimens import load_specimens

_TOKENGRID = str(Path(sys.executable).with_name("tokengrid"))
_FILLS = 5


def misread_vendors(model: str, seed: int) -> Iterator[list[Example]]:
    """The fills of each held-out layout whose first fill the model gets wrong."""
    checkpoint, extractor = load_checkpoint(model), Extractor(model, "cpu")
    specimens = [one for one in load_specimens(held_out=True) if one.fully_tagged]
    filler, oracle = Filler(specimens), Oracle(checkpoint)
    for layout in Random(seed).sample(range(len(specimens)), len(specimens)):
        fills = [
            oracle.with_values(filler.fill(specimens[layout], layout, n)) for n in range(_FILLS)
        ]
        results = _extract(extractor, [fill.document for fill in fills])
        verdicts = judge_example(checkpoint.schema, results[0], fills[0])
        if all(one.right for one in verdicts) or not _is_printed(fills[0], checkpoint):
            continue
        # Amounts that are printed in several words do not survive being multiplied.
        failed = [{c.name for c in one.checks if c.status == "failed"} for one in results]
        if all(one <= failed[0] for one in failed):
            yield fills


def _is_printed(invoice: Example, checkpoint: Checkpoint) -> bool:
    """The decoder works some values out, and a specimen's sums need not be right."""

    def accepted(values: Mapping[str, str]) -> Values:
        return {name: [value] for name, value in values.items()}

    label = Label("", accepted(invoice.fields), list(map(accepted, invoice.line_items)))
    encoder = Encoder(checkpoint.tokenizer(), checkpoint.architecture)
    return not place(Reading(invoice.document, "", ""), label, checkpoint.schema, encoder).unplaced


def review(folder: Path, model: str, invoices: Sequence[Example]) -> Path:
    """Extract the invoices, type in each value that is wrong, and confirm them."""
    folder.mkdir()
    for number, invoice in enumerate(invoices):
        (folder / f"{number:03}.json").write_bytes(msgspec.json.encode(invoice.document))
    path = folder.with_suffix(".jsonl")
    subprocess.run([_TOKENGRID, "extract", folder, "--model", model, "--out", path], check=True)
    corrections = Corrections(path)
    for result, invoice in zip(read_outcomes(path), invoices, strict=True):
        assert isinstance(result, Result)
        for change in _corrections(result, invoice):
            corrections.add(key_of(result), lambda change=change: change)  # type: ignore[misc]
    return path


def _corrections(result: Result, truth: Example) -> Iterator[Change]:
    def typed(value: str) -> Field:
        return Field(value, value, 1.0, "corrected", None, None)

    def values(fields: Mapping[str, Field]) -> dict[str, str | None]:
        return {name: field.value for name, field in fields.items()}

    for name in sorted(result.fields.keys() | truth.fields.keys()):
        if (value := truth.fields.get(name)) != values(result.fields).get(name):
            yield SetField(name, typed(value) if value else None)
    if list(map(values, result.line_items)) != truth.line_items:
        rows = [{name: typed(value) for name, value in row.items()} for row in truth.line_items]
        yield SetRows("line_items", 0, len(result.line_items), rows, result.line_items)
    yield Confirm(result)


def _extract(extractor: Extractor, documents: Sequence[Document]) -> list[Result]:
    return [one for one in extractor.extract(documents) if isinstance(one, Result)]


def _line(schema: Schema, results: Sequence[Result], judged: Sequence[list[Judgement]]) -> str:
    values = [one for own in judged for one in own]
    header, items = (
        f1([v for v in values if (v.tag in schema.fields) == h]) for h in (True, False)
    )
    right = sum(all(one.right for one in own) for own in judged)
    return (
        f"fields F1 {header:.4f}, line items F1 {items:.4f}, wrong values "
        f"{sum(not one.right for one in values)}, all right {right} of {len(judged)}, "
        f"to review {sum(result.needs_review for result in results)}"
    )


def main(
    context: typer.Context,
    corrected: Annotated[int, typer.Option(help="The invoices to correct.")] = 2,
    others: Annotated[list[Path] | None, typer.Option(help="Other vendors' invoices.")] = None,
    init: str = DEFAULT,
    draw: Annotated[int, typer.Option(help="Another number takes other layouts.")] = 0,
    keep: Annotated[Path | None, typer.Option(help="A folder for the trained model.")] = None,
) -> None:
    """Print the scores before and after. Other options go to `tokengrid train`."""
    checkpoint = load_checkpoint(init)
    schema, encoder = checkpoint.schema, Encoder(checkpoint.tokenizer(), checkpoint.architecture)
    vendors = list(islice(misread_vendors(init, draw), corrected))
    groups = {
        "corrected": [fills[0] for fills in vendors],
        "same layouts": [fill for fills in vendors for fill in fills[1:]],
    }
    labelled = [
        one
        for data in others or ()
        for one in read_dataset(
            find_labels(Source(data), SchemaFile(schema)), schema, encoder, "auto"
        ).labelled
    ]
    with TemporaryDirectory() as scratch:
        results, tuned = (
            review(Path(scratch, "inbox"), init, groups["corrected"]),
            Path(scratch, "model"),
        )
        began = _child_seconds()
        options = ["--init", init, "--out", str(tuned), *context.args]
        subprocess.run([_TOKENGRID, "train", results, *options], check=True)
        print(f"Training took {_child_seconds() - began:.0f} CPU-seconds.")
        if keep:
            shutil.copytree(tuned, keep)
        models = {"before": Extractor(init, "cpu"), "after": Extractor(tuned, "cpu")}
        for name, examples in groups.items():
            for when, model in models.items():
                found = _extract(model, [one.document for one in examples])
                judged = [
                    judge_example(schema, *pair) for pair in zip(found, examples, strict=True)
                ]
                print(f"{name}, {when}: {_line(schema, found, judged)}")
        for when, model in models.items() if labelled else ():
            found = _extract(model, [one.document for one in labelled])
            judged = [
                judge(schema, result, one.label.fields, one.label.line_items)
                for result, one in zip(found, labelled, strict=True)
            ]
            print(f"other vendors, {when}: {_line(schema, found, judged)}")


def _child_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


if __name__ == "__main__":
    app = typer.Typer(add_completion=False)
    app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(main)
    app()
