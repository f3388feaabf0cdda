"""`tokengrid pretrain`: train a model of the default schema on generated invoices."""

from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

from rich.console import Console
from typer import Option

from tokengrid.batch.walk import walk
from tokengrid.document import Document
from tokengrid.errors import CheckpointError
from tokengrid.network.architecture import PRESETS, VARIANTS
from tokengrid.network.checkpoint import load_checkpoint
from tokengrid.readers import read_files
from tokengrid.result import Failure
from tokengrid.training.example import read_examples
from tokengrid.training.generator.language import languages, load_language
from tokengrid.training.learning.trainer import RECIPES
from tokengrid.training.pretraining.run import Plan, pretrain, pretrain_with_teachers

_ARCHITECTURES = PRESETS | VARIANTS
Preset = StrEnum("Preset", list(_ARCHITECTURES))  # type: ignore[misc]
RecipeName = StrEnum("RecipeName", list(RECIPES))  # type: ignore[misc]

_COMPACT, _DEFAULT_RECIPE = Preset("compact"), RecipeName("default")


def run(
    out: Annotated[Path, Option(help="The checkpoint's folder, which must not exist.")],
    pages: Annotated[int, Option(min=1, help="How many pages to train on.")] = 100_000,
    preset: Annotated[Preset, Option(help="The network, unless --init gives it.")] = _COMPACT,
    init: Annotated[str | None, Option(help="A checkpoint to start from.")] = None,
    keep: Annotated[float, Option(min=0, max=1, help="The share of --init in the result.")] = 0,
    corpus: Annotated[list[Path] | None, Option(help="Labelled words to mix in.")] = None,
    teachers: Annotated[int, Option(min=0, help="First train so many, to learn from.")] = 0,
    teacher_pages: Annotated[int, Option(min=1, help="How many pages each gets.")] = 50_000,
    unlabelled: Annotated[
        list[Path] | None, Option(help="A folder of invoices for the teachers to label.")
    ] = None,
    without: Annotated[list[str] | None, Option(help="A language to leave out.")] = None,
    recipe: Annotated[RecipeName, Option(help="The optimiser and schedule.")] = _DEFAULT_RECIPE,
    learning_rate: Annotated[float | None, Option(help="In place of the recipe's.")] = None,
    dice: Annotated[bool, Option(help="Whether the loss has the Dice term.")] = True,
    heatmap_loss: Annotated[Literal["bce", "mse"], Option(help="Of the item heatmap.")] = "bce",
    seed: Annotated[int, Option(min=0, help="The same seed gives the same pages.")] = 0,
) -> None:
    """Train a model of the default schema on generated invoices.

    After an interruption, the same command goes on from where it was.
    """
    if out.exists():
        raise CheckpointError(f"{out} exists already")
    if keep and not init:
        raise CheckpointError("--keep averages with the weights of --init, which is not given")
    if unlabelled and not teachers:
        raise CheckpointError("--unlabelled needs --teachers, which label its invoices")
    architecture = load_checkpoint(init).architecture if init else _ARCHITECTURES[preset]
    if teachers and architecture.kind != "compact":
        raise CheckpointError("--teachers is for the compact network alone")
    for code in without or []:
        load_language(code)
    weights = {c: load_language(c).weight for c in languages() if c not in (without or [])}
    examples = [example for path in corpus or [] for example in read_examples(path)]
    usual = RECIPES[recipe]
    objective = replace(usual.objective, dice=dice, heatmap=heatmap_loss)
    chosen = replace(usual, learning_rate=learning_rate or usual.learning_rate, objective=objective)
    plan = Plan(init or architecture, pages, weights, examples, chosen, seed, keep)
    console = Console(stderr=True, markup=False)
    if teachers:
        plan = replace(plan, unlabelled=_documents(unlabelled or [], console))
        checkpoint = pretrain_with_teachers(plan, teachers, teacher_pages, out, console)
    else:
        checkpoint = pretrain(plan, out, console)
    console.print(f"Wrote model {checkpoint.hash} to {out}")


def _documents(paths: list[Path], console: Console) -> list[Document]:
    documents = []
    for found in read_files(walk(paths)):
        if isinstance(found, Failure):
            console.print(f"Left out {found.source}: {found.error.message}")
        elif any(page.words for page in found.document.pages):
            documents.append(found.document)
    if paths and not documents:
        raise CheckpointError(f"{paths[0]} holds no invoice that can be read")
    return documents
