"""Trains one of the papers' systems at a reduced size, and scores it."""

import math
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import fmean

import msgspec
import torch
import torch.nn.functional as F
from rich.console import Console
from safetensors.torch import load_file

from benchmarks import cache as store
from benchmarks.study import pages
from benchmarks.study.boxes import box_iou
from benchmarks.study.invoices import TOTAL_ONLY
from benchmarks.study.systems import SYSTEMS, U_NETS, Scale
from tokengrid.features.tensors import Geometry as G
from tokengrid.features.tensors import Prediction
from tokengrid.network.architecture import Architecture
from tokengrid.network.checkpoint import WEIGHTS
from tokengrid.network.pytorch import Network, build_network
from tokengrid.network.pytorch.grid import GridNetwork
from tokengrid.network.pytorch.storage import save_checkpoint
from tokengrid.schema import Schema
from tokengrid.training.evaluation.measures import Comparison, Measures, compare, measure
from tokengrid.training.learning.loop import Budget, train_resuming
from tokengrid.training.learning.samples import Sample, collate
from tokengrid.training.learning.state import SavedState
from tokengrid.training.learning.trainer import Trainer

AVERAGE = "u-net-average"


@dataclass(frozen=True)
class Scores:
    """On one set of invoices, with a word's tag read from its cells in two ways."""

    voted: Measures
    pooled: Measures
    box_iou: float | None  # of the total, for a system that finds nothing else


@dataclass(frozen=True)
class Run:
    """One system, trained with one seed."""

    system: str
    seed: int
    scale: Scale
    pages: int
    validation: Scores
    test: Scores


def folder(scale: Scale, name: str, seed: int) -> Path:
    """Where a run's checkpoint is kept. Its figures lie beside it, with `.json` added."""
    sizes = "-".join(map(str, msgspec.structs.astuple(scale)))
    return store.FOLDER / "papers" / f"{name}-{seed}-{sizes}"


def finished(scale: Scale, name: str, seed: int) -> Run | None:
    """The run's figures, if it has ended."""
    path = Path(f"{folder(scale, name, seed)}.json")
    return msgspec.json.decode(path.read_bytes(), type=Run) if path.exists() else None


def train(scale: Scale, name: str, seed: int, console: Console) -> Run:
    """Train and score one of `SYSTEMS`, going on from where an earlier call was stopped."""
    system, out = SYSTEMS[name], folder(scale, name, seed)
    architecture, recipe = scale.architecture(system.preset), scale.recipe(system)
    schema, count = system.schema, min(scale.training_invoices, scale.pages or sys.maxsize)
    samples = [sample for _, sample in pages.tiles(architecture, schema, "training", count)]
    weights = pages.cumulative_weights(samples, len(schema.tags))
    vectors = pages.piece_vectors(architecture, samples)
    torch.manual_seed(seed)
    network = build_network(architecture, len(vectors), len(schema.tags))
    network.pieces.weight.copy_(vectors)

    def draw(step: int) -> list[Sample]:
        return Random(f"{seed} {step}").choices(samples, cum_weights=weights, k=recipe.step_tiles)

    trainer = Trainer(network, architecture, recipe, len(schema.tags))
    budget = Budget(scale.pages or math.inf, 60 * scale.minutes, time.process_time)
    state = SavedState(out)
    position = train_resuming(trainer, draw, budget, state, out.name, console)
    scores = _scores(network.cpu().eval(), architecture, schema, scale.test_invoices)
    tokenizer = pages.vocabulary(architecture).tokenizer
    save_checkpoint(state.checkpoint_folder, network, tokenizer, architecture, schema)
    state.finish()
    return _kept(Run(name, seed, scale, position.pages, *scores))


def average(scale: Scale, seed: int) -> Run:
    """Score the mean of the two trained U-Nets, which needs no training of its own."""
    architecture = scale.architecture(AVERAGE)
    weights: dict[str, torch.Tensor] = {}
    for name in U_NETS:
        weights |= load_file(folder(scale, name, seed) / WEIGHTS)
    network = build_network(architecture, len(weights["pieces.weight"]), len(TOTAL_ONLY.tags))
    network.load_state_dict(weights)
    scores = _scores(network.eval(), architecture, TOTAL_ONLY, scale.test_invoices)
    return _kept(Run(AVERAGE, seed, scale, 0, *scores))


def _kept(run: Run) -> Run:
    Path(f"{folder(run.scale, run.system, run.seed)}.json").write_bytes(msgspec.json.encode(run))
    return run


def _scores(
    network: Network, architecture: Architecture, schema: Schema, count: int
) -> tuple[Scores, Scores]:
    validation, test = (
        score(network, architecture, schema, pages.tiles(architecture, schema, part, count))
        for part in ("validation", "test")
    )
    return validation, test


@torch.no_grad()
def score(
    network: Network, architecture: Architecture, schema: Schema, tiles: Iterable[pages.Labelled]
) -> Scores:
    """The papers' measures, for a network on the CPU."""
    assert isinstance(network, GridNetwork)
    voted: list[Comparison] = []
    pooled: list[Comparison] = []
    overlaps = []
    for texts, sample in tiles:
        batch = collate([sample], architecture, torch.device("cpu"))
        tags, items = network.logits(batch.ids, batch.geometry, batch.grid, batch.image)
        cells, heatmaps = network.cells(tags), network.heatmaps(items)
        winners = F.one_hot(cells.argmax(-1), cells.shape[-1]).float()
        means = network.pool(cells, batch.geometry)
        votes = network.pool(winners, batch.geometry) + means / 1000  # which settle a draw
        for comparisons, shares in ((voted, votes), (pooled, means)):
            prediction = Prediction(shares[0].numpy(), heatmaps.numpy())
            comparisons.append(compare(texts, [sample], prediction))
        totals = sample.features.geometry[sample.tags == 1, : G.RIGHT + 1].astype(int).tolist()
        if schema is TOTAL_ONLY and totals:
            mask = cells[0, :, 1].view(architecture.grid_rows, -1)
            overlaps.append(box_iou(mask.numpy(), totals))
    return Scores(
        measure(voted, schema), measure(pooled, schema), fmean(overlaps) if overlaps else None
    )
