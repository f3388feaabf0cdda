"""`tokengrid pretrain`: train a model of the default schema on generated invoices."""

from dataclasses import replace
from enum import StrEnum
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Annotated, Literal

import torch
from rich.console import Console
from tokenizers import Tokenizer
from typer import Option

from tokengrid.errors import CheckpointError
from tokengrid.network.architecture import PRESETS, VARIANTS, Architecture
from tokengrid.network.checkpoint import load_checkpoint
from tokengrid.network.pytorch import Network, build_network
from tokengrid.network.pytorch.storage import load_network, save_checkpoint
from tokengrid.schema import DEFAULT_SCHEMA
from tokengrid.training.evaluation.calibration import calibrate
from tokengrid.training.example import read_examples
from tokengrid.training.generator.language import languages, load_language
from tokengrid.training.learning.loop import Budget, Position, train_steps
from tokengrid.training.learning.trainer import RECIPES, Trainer
from tokengrid.training.pretraining.pictures import pictured_samples
from tokengrid.training.pretraining.stream import calibration_examples, pretraining_samples
from tokengrid.training.pretraining.vocabulary import build_vocabulary, download_bert

_ARCHITECTURES = PRESETS | VARIANTS
Preset = StrEnum("Preset", list(_ARCHITECTURES))  # type: ignore[misc]
RecipeName = StrEnum("RecipeName", list(RECIPES))  # type: ignore[misc]

_COMPACT, _DEFAULT_RECIPE = Preset("compact"), RecipeName("default")
_STEPS_A_REPORT = 200


def run(
    out: Annotated[Path, Option(help="The checkpoint's folder, which must not exist.")],
    pages: Annotated[int, Option(min=1, help="How many pages to train on.")] = 100_000,
    preset: Annotated[Preset, Option(help="The network, unless --init gives it.")] = _COMPACT,
    init: Annotated[str | None, Option(help="A checkpoint to start from.")] = None,
    corpus: Annotated[list[Path] | None, Option(help="Labelled words to mix in.")] = None,
    without: Annotated[list[str] | None, Option(help="A language to leave out.")] = None,
    recipe: Annotated[RecipeName, Option(help="The optimiser and schedule.")] = _DEFAULT_RECIPE,
    learning_rate: Annotated[float | None, Option(help="In place of the recipe's.")] = None,
    dice: Annotated[bool, Option(help="Whether the loss has the Dice term.")] = True,
    heatmap_loss: Annotated[Literal["bce", "mse"], Option(help="Of the item heatmap.")] = "bce",
    seed: Annotated[int, Option(min=0, help="The same seed gives the same pages.")] = 0,
) -> None:
    """Train a model of the default schema on generated invoices."""
    if out.exists():
        raise CheckpointError(f"{out} exists already")
    for code in without or []:
        load_language(code)
    weights = {c: load_language(c).weight for c in languages() if c not in (without or [])}
    examples = [example for path in corpus or [] for example in read_examples(path)]
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)
    network, tokenizer, architecture = _resume(init) if init else _begin(_ARCHITECTURES[preset])
    if not architecture.image_scale:
        samples = pretraining_samples(tokenizer, architecture, examples, weights, seed)
    elif examples:
        raise CheckpointError("this network reads page images, and a corpus has none")
    else:
        samples = pictured_samples(tokenizer, architecture, weights, seed)

    plan = RECIPES[recipe]
    objective = replace(plan.objective, dice=dice, heatmap=heatmap_loss)
    plan = replace(plan, learning_rate=learning_rate or plan.learning_rate, objective=objective)
    trainer = Trainer(network, architecture, plan, len(DEFAULT_SCHEMA.tags))
    steps, losses, console = -(-pages // plan.step_tiles), [], Console(stderr=True)
    budget = Budget(steps * plan.step_tiles)
    for position, loss in train_steps(
        trainer, lambda _: list(islice(samples, plan.step_tiles)), budget, Position(), console
    ):
        losses.append(loss)
        if len(losses) == _STEPS_A_REPORT:
            console.log(f"{position.pages:,} pages, loss {fmean(losses):.4f}")
            losses.clear()
    checkpoint = save_checkpoint(out, network, tokenizer, architecture, DEFAULT_SCHEMA)
    if not architecture.image_scale:  # calibration has only words to give
        checkpoint = calibrate(checkpoint, calibration_examples(checkpoint)[:steps])
    console.print(f"Wrote model {checkpoint.hash} to {out}", markup=False)


def _begin(architecture: Architecture) -> tuple[Network, Tokenizer, Architecture]:
    blank = {"[UNK]": torch.zeros(architecture.embedding_width)}
    embeddings = download_bert() if architecture.reads_pieces else blank
    vocabulary = build_vocabulary(embeddings, architecture)
    network = build_network(architecture, len(vocabulary.vectors), len(DEFAULT_SCHEMA.tags))
    network.pieces.weight.copy_(vocabulary.vectors)
    return network, vocabulary.tokenizer, architecture


def _resume(name: str) -> tuple[Network, Tokenizer, Architecture]:
    checkpoint = load_checkpoint(name)
    if checkpoint.schema != DEFAULT_SCHEMA:
        raise CheckpointError(f"{name} has its own schema, which generated invoices do not label")
    return load_network(checkpoint), checkpoint.tokenizer(), checkpoint.architecture
