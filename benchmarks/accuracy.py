"""A model's accuracy on pages that it was not trained on, and how far its confidence holds.

python -m benchmarks.accuracy [--labelled DATA]... [--plot FILE] [--corpus FILE] [--language CODE]
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Annotated

import numpy as np
import typer
from matplotlib.figure import Figure

from tokengrid.batch.flow import Flow
from tokengrid.decoding.review import OPTIONAL, REQUIRED
from tokengrid.document import Hints
from tokengrid.extractor import Extractor
from tokengrid.network.checkpoint import DEFAULT, load_checkpoint
from tokengrid.result import Result
from tokengrid.schema import Role, Schema
from tokengrid.training.evaluation.report import HEADER, ITEMS, Score, score
from tokengrid.training.evaluation.scoring import Judgement, judge, judge_example
from tokengrid.training.example import Example, read_examples
from tokengrid.training.generator import generate
from tokengrid.training.generator.noise import degrade
from tokengrid.training.labels.folder import read_folder
from tokengrid.training.labels.schema_file import SchemaFile
from tokengrid.training.pretraining.stream import held_out_specimens
from tokengrid_client.load.markdown import Row, table

_GENERATED = 150
_BINS = (0.0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 1.0)
_BOOKED = (*REQUIRED, *OPTIONAL, Role.CURRENCY)

Judged = list[tuple[Result, list[Judgement]]]


def main(
    model: str = DEFAULT,
    labelled: Annotated[list[Path] | None, typer.Option(help="Has documents/ and labels/.")] = None,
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
    real = {str(data): list(_judge_folder(extractor, data)) for data in labelled or []}
    print(f"Model {extractor.producer.model}\n")
    titles = ("set", "documents", "header F1", "items F1", "no review", "of these, wrong")
    rows = [_row(extractor.schema, name, results) for name, results in (judged | real).items()]
    print(table(titles, rows))
    if real:
        print(f"\n{_by_field(extractor.schema, real)}")
    if plot:
        _draw({"held-out specimens": judged["held-out specimens"], **real}, plot)


def _judge_examples(
    extractor: Extractor, examples: Sequence[Example]
) -> Iterator[tuple[Result, list[Judgement]]]:
    results = extractor.extract([example.document for example in examples])
    for example, result in zip(examples, results, strict=True):
        assert isinstance(result, Result)
        yield result, judge_example(extractor.schema, result, example)


def _judge_folder(extractor: Extractor, data: Path) -> Iterator[tuple[Result, list[Judgement]]]:
    """From the files, as `extract --embedded never` reads them. A file's first invoice counts."""
    labels = read_folder(data, SchemaFile(extractor.schema), None, Hints()).labelled
    with Flow(extractor, embedded="never") as flow:
        by_file = flow.by_file(file for file, _ in labels)
        for (_, label), outcomes in zip(labels, by_file, strict=True):
            result = next(outcomes)
            assert isinstance(result, Result)
            yield result, judge(extractor.schema, result, label.fields, label.line_items)


def _scores(schema: Schema, judged: Judged) -> dict[str, Score]:
    return score([one for _, judgements in judged for one in judgements], schema)


def _row(schema: Schema, name: str, judged: Judged) -> Row:
    scores = _scores(schema, judged)
    passed = [judgements for result, judgements in judged if not result.needs_review]
    wrong = sum(
        any(j.tag in _BOOKED and j.confidence is not None and not j.right for j in found)
        for found in passed
    )
    f1s = (f"{scores[group].f1:.3f}" for group in (HEADER, ITEMS))
    return name, len(judged), *f1s, len(passed), wrong


def _by_field(schema: Schema, sets: dict[str, Judged]) -> str:
    columns = [_scores(schema, judged) for judged in sets.values()]
    rows = [
        (tag, *(f"{c[tag].f1:.3f} ({c[tag].expected})" if tag in c else "" for c in columns))
        for tag in schema.kinds
        if any(tag in column for column in columns)
    ]
    return table(("F1 (values)", *sets), rows)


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
