"""Tokengrid's tables 1 to 4 and Plate IQ's comparison, on generated invoices and a small network.

python -m benchmarks.papers [--seeds N] [--run NAME]... [--pages N] [--width N] ...

A finished run is kept in build/benchmarks, so the tables can be filled in a few runs at a time.
They show all the runs that are there for the same sizes.
"""

from enum import StrEnum
from functools import cache, partial
from itertools import count, takewhile
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
import torch
import typer
from typer import Option

from benchmarks import cache as store
from benchmarks.study.runs import Locating, Scale, Study, Tagging
from benchmarks.study.tables import report
from tokengrid.training.learning.loss import Objective

PLATE_IQ = "plate-iq"
# name: (architecture, loss)
SYSTEMS = {
    "tokengrid": ("paper", Objective()),
    "chargrid": ("chargrid", Objective()),
    "both-grids": ("both-grids", Objective()),
    "anchors-1d": ("anchors-1d", Objective()),
    "no-dice": ("paper", Objective(dice=False)),
    "anchors-2d": ("anchors-2d", Objective()),
    "with-image": ("with-image", Objective()),
    "mse": ("paper", Objective(heatmap="mse")),
}
Run = StrEnum("Run", [*SYSTEMS, PLATE_IQ])  # type: ignore[misc]

_SCALE = Scale()
_Done = TypeVar("_Done", Tagging, Locating)


def main(
    seeds: Annotated[int, Option(min=0, help="Of each run; 0 only prints the tables.")] = 3,
    run: Annotated[list[Run] | None, Option(help="Train only these.")] = None,
    pages: Annotated[int, Option(min=2, help="Shown in one run.")] = _SCALE.pages,
    training_invoices: Annotated[int, Option(min=1)] = _SCALE.training_invoices,
    test_invoices: Annotated[int, Option(min=1)] = _SCALE.test_invoices,
    width: Annotated[int, Option(min=1, help="The paper's is 64.")] = _SCALE.width,
    threads: Annotated[int, Option(min=1)] = 1,
) -> None:
    """Train what is missing, and print the tables as Markdown."""
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    scale = Scale(pages, training_invoices, test_invoices, width=width)
    study = cache(partial(Study, scale))

    def train(name: str, seed: int, path: Path) -> None:
        typer.echo(f"Training {name}, seed {seed}", err=True)
        done = study().locating(seed) if name == PLATE_IQ else study().tagging(*SYSTEMS[name], seed)
        path.write_bytes(msgspec.json.encode(done))

    for seed in range(seeds):
        for name in run or Run:
            store.cached(_file_name(scale, name, seed), partial(train, name, seed))
    tagging = {name: _finished(scale, name, Tagging) for name in SYSTEMS}
    print(report(scale, tagging, _finished(scale, PLATE_IQ, Locating)))


def _file_name(scale: Scale, name: str, seed: int) -> str:
    return f"papers-{'-'.join(map(str, msgspec.structs.astuple(scale)))}-{name}-{seed}.json"


def _finished(scale: Scale, name: str, kind: type[_Done]) -> list[_Done]:
    paths = (store.FOLDER / _file_name(scale, name, seed) for seed in count())
    return [msgspec.json.decode(p.read_bytes(), type=kind) for p in takewhile(Path.exists, paths)]


if __name__ == "__main__":
    typer.run(main)
