"""Tokengrid's tables 1 to 4 and Plate IQ's comparison, on generated invoices and a small network.

python -m benchmarks.papers [--seeds N] [--run NAME]... [--minutes M] [--labelled DATA] [--json]

Runs are kept in build/benchmarks, and a stopped one goes on from where it was. So the tables can be
filled in a few runs at a time. They show all the runs that are there for the same sizes.
"""

import json
from enum import StrEnum
from itertools import count, takewhile
from pathlib import Path
from typing import Annotated

import torch
import typer
from rich.console import Console
from typer import Option

from benchmarks.study import runs
from benchmarks.study.real import compare_on_files
from benchmarks.study.systems import SYSTEMS, U_NETS, Scale
from benchmarks.study.tables import report

PLATE_IQ = "plate-iq"  # both U-Nets
Name = StrEnum("Name", [*SYSTEMS, PLATE_IQ])  # type: ignore[misc]

_SCALE = Scale()


def main(
    seeds: Annotated[int, Option(min=0, help="Of each run; 0 only prints the tables.")] = 2,
    run: Annotated[list[Name] | None, Option(help="Train only these.")] = None,
    minutes: Annotated[float, Option(min=0.001, help="Of CPU time, for a run.")] = _SCALE.minutes,
    pages: Annotated[int | None, Option(min=1, help="Also end a run after so many.")] = None,
    training_invoices: Annotated[int, Option(min=1)] = _SCALE.training_invoices,
    test_invoices: Annotated[int, Option(min=1)] = _SCALE.test_invoices,
    columns: Annotated[int, Option(min=16, help="The paper's grid has 256.")] = _SCALE.columns,
    width: Annotated[int, Option(min=2, help="The paper's is 64.")] = _SCALE.width,
    learning_rate: Annotated[float, Option(min=0)] = _SCALE.learning_rate,
    labelled: Annotated[Path | None, Option(help="Also score on documents/ and labels/.")] = None,
    as_json: Annotated[bool, Option("--json", help="A line for each finished run.")] = False,
    threads: Annotated[int, Option(min=1)] = 1,
) -> None:
    """Train what is missing, and print the tables as Markdown."""
    if columns % 8:
        raise typer.BadParameter("the networks halve the grid, so --columns is a multiple of 8")
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    scale = Scale(
        minutes=minutes,
        pages=pages,
        training_invoices=training_invoices,
        test_invoices=test_invoices,
        columns=columns,
        width=width,
        learning_rate=learning_rate,
    )
    names = [one for name in run or SYSTEMS for one in (U_NETS if name == PLATE_IQ else [name])]
    for seed in range(seeds):
        _train_missing(scale, names, seed)
    done = {name: _finished(scale, name) for name in (*SYSTEMS, runs.AVERAGE)}
    if as_json:
        for some in done.values():
            for one in some:
                print(json.dumps(_summary(one)))
        return
    print(report(scale, done))
    if labelled:
        seeds_done = [one.seed for one in done["tokengrid"]]
        trained = {f"tokengrid, seed {n}": runs.folder(scale, "tokengrid", n) for n in seeds_done}
        print(f"\n### {labelled.name}\n\n{compare_on_files(labelled, trained)}")


def _train_missing(scale: Scale, names: list[str], seed: int) -> None:
    console = Console(stderr=True, markup=False)
    for name in names:
        if not runs.finished(scale, name, seed):
            console.print(f"Training {name}, seed {seed}")
            runs.train(scale, str(name), seed, console)
    has_members = all(runs.finished(scale, name, seed) for name in U_NETS)
    if has_members and not runs.finished(scale, runs.AVERAGE, seed):
        runs.average(scale, seed)


def _finished(scale: Scale, name: str) -> list[runs.Run]:
    return list(filter(None, takewhile(bool, (runs.finished(scale, name, s) for s in count()))))


def _summary(run: runs.Run) -> dict[str, object]:
    """Shares from 0 to 1. A TER below 0, from more edits than there are words, shows as 0."""
    measures = run.test.voted
    return {
        "system": run.system,
        "seed": run.seed,
        "pages": run.pages,
        "ter": max(measures.mean_ter or 0.0, 0.0),
        "macro_f1": measures.macro_f1 or 0.0,
        "coverage": measures.mean_coverage or 0.0,
        "box_iou": run.test.box_iou,
    }


if __name__ == "__main__":
    typer.run(main)
