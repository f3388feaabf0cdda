"""Checkpoints and exports, each made once for all the tests of a run, as they take seconds."""

import atexit
import shutil
import string
import tempfile
from functools import cache
from pathlib import Path

import msgspec
import torch

from tokengrid.features.encoding import Encoder
from tokengrid.network.architecture import PRESETS
from tokengrid.network.checkpoint import load_checkpoint
from tokengrid.network.pytorch import build_network
from tokengrid.network.pytorch.storage import save_checkpoint
from tokengrid.schema import DEFAULT_SCHEMA
from tokengrid.training.generator import generate
from tokengrid.training.learning.samples import make_samples
from tokengrid.training.learning.trainer import Recipe, Trainer
from tokengrid.training.pretraining.vocabulary import build_vocabulary
from tokengrid_export.exporter import export

DOCUMENTS = 3
SMALL_PAPER = msgspec.structs.replace(
    PRESETS["paper"],
    grid_rows=128,
    grid_columns=64,
    line_rows=1,
    width=12,
    embedding_width=16,
    dropout=0,
)
_STEPS = 150


@cache
def _folder():
    folder = Path(tempfile.mkdtemp(prefix="tokengrid-test-"))
    atexit.register(shutil.rmtree, folder)
    return folder


@cache
def checkpoint_of(preset):
    return load_checkpoint() if preset == "compact" else _train_small_paper()


@cache
def exported(preset, target):
    """The repository, which a test must leave as it is, and the gate's reports."""
    out, reports = _folder() / f"{preset}-{target}", []
    export(checkpoint_of(preset), target, out, DOCUMENTS, reports.append)
    return out, reports


def _train_small_paper():
    """It learns the gate's own pages by heart: an untrained network has only near-ties."""
    torch.manual_seed(0)
    pieces = ["[UNK]", *(prefix + c for prefix in ("", "##") for c in string.printable.strip())]
    vectors = torch.randn(len(pieces), SMALL_PAPER.embedding_width)
    vocabulary = build_vocabulary(dict(zip(pieces, vectors, strict=True)), SMALL_PAPER)
    tags = len(DEFAULT_SCHEMA.tags)
    network = build_network(SMALL_PAPER, len(vocabulary.vectors), tags)
    network.pieces.weight.copy_(vocabulary.vectors)
    encoder = Encoder(vocabulary.tokenizer, SMALL_PAPER)
    examples = map(generate, range(DOCUMENTS))
    samples = [s for example in examples for s in make_samples(example, encoder, DEFAULT_SCHEMA)]
    trainer = Trainer(network, SMALL_PAPER, Recipe(learning_rate=2e-2), tags)
    for step in range(_STEPS):
        trainer.step(samples, step / _STEPS)
    path = _folder() / "paper"
    return save_checkpoint(path, network, vocabulary.tokenizer, SMALL_PAPER, DEFAULT_SCHEMA)
