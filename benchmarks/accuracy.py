"""A model's accuracy on pages that it was not trained on, and how far its confidence holds.

python -m benchmarks.accuracy [--labelled DATA --plot FILE] [--corpus FILE] [--language CODE]
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Annotated

import numpy as np
import typer
from matplotlib.figure import Figure

from tokengrid.document import Hints
from tokengrid.extractor import Extractor
from tokengrid.network.checkpoint import DEFAULT, load_checkpoint
from tokengrid.readers import read_file
from tokengrid.result import Result
from tokengrid.training.evaluation.scoring import Judgement, f1, judge, judge_example
from tokengrid.training.example import Example, read_examples
from tokengrid.training.generator import generate
from tokengrid.training.generator.noise import degrade
from tokengrid.training.labels.folder import read_folder
from tokengrid.training.labels.schema_file import SchemaFile
from tokengrid.training.pretraining.stream import held_out_specimens
from tokengrid_client.load.markdown import Row, table

_GENERATED = 150
_BINS = (0.0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 1.0)
_MUST_BE_RIGHT = ("invoice_number", "invoice_date", "total")

Judged = list[tuple[Result, list[Judgement]]]


def main(
    model: str = DEFAULT,
    labelled: Annotated[Path | None, typer.Option(help="Holds documents/ and labels/.")] = None,
    corpus: Annotated[list[Path] | None, typer.Option(help="Labelled words, held out.")] = None,
    language: Annotated[list[str] | None, typer.Option(help="Also score it alone.")] = None,
    plot: Annotated[Path | None, typer.Option(help="Draw confidence against accuracy.")] = None,
) -> None:
    """Print one row for each set of documents."""
    extractor, rng = Extractor(model, "cpu"), Random(0)
    generated = [generate(seed) for seed in range(_GENERATED)]
    sets = {
        "generated": generated,
        "generated, with readers' noise": [degrade(example, rng) for example in generated],
        "held-out specimens": held_out_specimens(load_checkpoint(model)),
        **{path.name: read_examples(path) for path in corpus or []},
        **{
            f"generated in {code}": [generate(seed, code) for seed in range(_GENERATED)]
            for code in language or []
        },
    }
    judged = {name: list(_judge_examples(extractor, examples)) for name, examples in sets.items()}
    if labelled:
        judged[labelled.name] = list(_judge_folder(extractor, labelled))
    titles = [
        "set",
        "documents",
        "header F1",
        "items F1",
        "no review",
        "of these, a key value wrong",
    ]
    print(f"Model {extractor.producer.model}\n")
    print(table(titles, [_row(extractor, name, results) for name, results in judged.items()]))
    if plot:
        shown = ["held-out specimens", *([labelled.name] if labelled else [])]
        _draw({name: judged[name] for name in shown}, plot)


def _judge_examples(
    extractor: Extractor, examples: Sequence[Example]
) -> Iterator[tuple[Result, list[Judgement]]]:
    results = extractor.extract([example.document for example in examples])
    for example, result in zip(examples, results, strict=True):
        assert isinstance(result, Result)
        yield result, judge_example(extractor.schema, result, example)


def _judge_folder(extractor: Extractor, data: Path) -> Iterator[tuple[Result, list[Judgement]]]:
    labels = read_folder(data, SchemaFile(extractor.schema), None, Hints()).labels
    for path, label in labels.items():
        [result] = extractor.extract([read_file(path).document])
        assert isinstance(result, Result)
        yield result, judge(extractor.schema, result, label.fields, label.line_items)


def _row(extractor: Extractor, name: str, judged: Judged) -> Row:
    every = [one for _, judgements in judged for one in judgements]
    header = [one for one in every if one.tag in extractor.schema.fields]
    items = [one for one in every if one.tag not in extractor.schema.fields]
    passed = [judgements for result, judgements in judged if not result.needs_review]
    wrong = sum(any(j.tag in _MUST_BE_RIGHT and not j.right for j in found) for found in passed)
    scores = (f"{f1(header):.3f}", f"{f1(items):.3f}")
    return [name, str(len(judged)), *scores, str(len(passed)), str(wrong)]


def _draw(sets: dict[str, Judged], path: Path) -> None:
    figure = Figure(figsize=(5.5, 5), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="0.8")
    for name, judged in sets.items():
        answers = [
            (j.confidence, j.right) for _, js in judged for j in js if j.confidence is not None
        ]
        confidence, right = np.array(answers).T
        bins = np.digitize(confidence, _BINS[1:-1])
        groups = [bins == index for index in np.unique(bins)]
        points = [(confidence[group].mean(), right[group].mean(), group.sum()) for group in groups]
        x, y, counts = np.array(points).T
        error = np.average(np.abs(x - y), weights=counts)
        axes.plot(x, y, label=f"{name}: {len(answers):,} values, mean gap {error:.3f}")
        axes.scatter(x, y, s=6 * np.sqrt(counts), alpha=0.6)
    axes.set(xlabel="confidence (a larger dot holds more values)", ylabel="share that is right")
    axes.legend(loc="lower right")
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    typer.run(main)
