"""One run of pretraining, from its first step or its last saved state to a checkpoint."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import torch
from rich.console import Console
from tokenizers import Tokenizer

from tokengrid.document import Document
from tokengrid.errors import CheckpointError
from tokengrid.network.architecture import Architecture
from tokengrid.network.checkpoint import Checkpoint, load_checkpoint
from tokengrid.network.pytorch import Network, build_network
from tokengrid.network.pytorch.storage import retagged_network, save_checkpoint
from tokengrid.schema import DEFAULT_SCHEMA
from tokengrid.training.evaluation.calibration import calibrate
from tokengrid.training.example import Example
from tokengrid.training.learning.loop import Budget, train_resuming
from tokengrid.training.learning.samples import Sample
from tokengrid.training.learning.state import SavedState, unfinished
from tokengrid.training.learning.trainer import Recipe, Trainer
from tokengrid.training.pretraining.distilling import TaughtPages, teacher_of
from tokengrid.training.pretraining.pictures import PicturedPages
from tokengrid.training.pretraining.stream import (
    DrawDocument,
    Pages,
    calibration_examples,
    draw_step,
)
from tokengrid.training.pretraining.vocabulary import build_vocabulary, download_bert


@dataclass(frozen=True)
class Plan:
    """What to train, on what, and how."""

    start: Architecture | str  # a new network, or the name of a checkpoint
    pages: int
    languages: dict[str, float]  # each one's weight
    corpus: Sequence[Example]
    recipe: Recipe
    seed: int
    kept: float = 0.0  # the share of the starting weights in the finished ones
    teachers: Sequence[str] = ()  # checkpoints, whose mean labels most pages
    unlabelled: Sequence[Document] = ()  # for them to label too


def pretrain(plan: Plan, out: Path, console: Console) -> Checkpoint:
    """Write the checkpoint `out`. An interrupted run of the same plan is taken up again."""
    torch.manual_seed(plan.seed)
    torch.set_flush_denormal(True)
    start = plan.start
    network, tokenizer, architecture = _load(start) if isinstance(start, str) else _begin(start)
    if architecture.image_scale and plan.corpus:
        raise CheckpointError("this network reads page images, and a corpus has none")
    teachers = [_load(name)[0] for name in plan.teachers]
    teacher = teacher_of(teachers) if teachers else None
    document = _documents(plan, tokenizer, architecture)
    trainer = Trainer(network, architecture, plan.recipe, len(DEFAULT_SCHEMA.tags), teacher)
    state = SavedState(out)
    first = [weights.detach().cpu().clone() for weights in network.parameters()]
    steps = _train(trainer, document, plan, state, console)
    for weights, starting in zip(network.parameters(), first, strict=True):
        weights.data.lerp_(starting.to(weights.device), plan.kept)

    folder = state.checkpoint_folder
    checkpoint = save_checkpoint(folder, network, tokenizer, architecture, DEFAULT_SCHEMA)
    if not architecture.image_scale:  # calibration has only words to give
        calibrate(checkpoint, calibration_examples(checkpoint, most=steps))
    state.finish()
    return load_checkpoint(out)


def pretrain_with_teachers(
    plan: Plan, count: int, teacher_pages: int, out: Path, console: Console
) -> Checkpoint:
    """Train `count` models with a seed each. The first then goes on, and learns from their mean."""
    teachers = [unfinished(out) / f"teacher-{number}" for number in range(1, count + 1)]
    for number, path in enumerate(teachers, 1):
        if not path.exists():
            console.print(f"Training teacher {number} of {count}.")
            own = replace(plan, pages=teacher_pages, seed=plan.seed + number, unlabelled=())
            pretrain(own, path, console)
    names = list(map(str, teachers))
    return pretrain(replace(plan, start=names[0], teachers=names), out, console)


def _documents(plan: Plan, tokenizer: Tokenizer, architecture: Architecture) -> DrawDocument:
    if architecture.image_scale:
        return PicturedPages(tokenizer, architecture, plan.languages).draw
    pages = Pages(tokenizer, architecture, plan.corpus, plan.languages)
    return TaughtPages(pages, plan.unlabelled).draw if plan.teachers else pages.draw


def _train(
    trainer: Trainer, document: DrawDocument, plan: Plan, state: SavedState, console: Console
) -> int:
    fingerprint = hashlib.sha256(msgspec.json.encode(plan)).hexdigest()

    def draw(step: int) -> list[Sample]:
        return draw_step(document, plan.seed, step, plan.recipe.step_tiles)

    return train_resuming(trainer, draw, Budget(plan.pages), state, fingerprint, console).steps


def _begin(architecture: Architecture) -> tuple[Network, Tokenizer, Architecture]:
    blank = {"[UNK]": torch.zeros(architecture.embedding_width)}
    embeddings = download_bert() if architecture.reads_pieces else blank
    vocabulary = build_vocabulary(embeddings, architecture)
    network = build_network(architecture, len(vocabulary.vectors), len(DEFAULT_SCHEMA.tags))
    network.pieces.weight.copy_(vocabulary.vectors)
    return network, vocabulary.tokenizer, architecture


def _load(name: str) -> tuple[Network, Tokenizer, Architecture]:
    checkpoint = load_checkpoint(name)
    tags = checkpoint.schema.tags
    if not set(tags) <= set(DEFAULT_SCHEMA.tags):
        raise CheckpointError(f"{name} has its own schema, which generated invoices do not label")
    network = retagged_network(checkpoint, DEFAULT_SCHEMA.tags, {tag: tag for tag in tags})
    return network, checkpoint.tokenizer(), checkpoint.architecture
