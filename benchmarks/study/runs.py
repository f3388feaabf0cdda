"""Trains one of the papers' systems at a reduced size, and scores it."""

import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from statistics import fmean

import msgspec
import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image
from torch import Tensor

from benchmarks.study.boxes import box_iou
from benchmarks.study.invoices import PAPERS_TAGS, TOTAL_ONLY, split, with_tags_of
from tokengrid.features.encoding import Encoded, Encoder
from tokengrid.features.lexicon import PADDING
from tokengrid.features.tensors import Geometry as G
from tokengrid.features.tensors import Prediction
from tokengrid.images import ImageEncoder
from tokengrid.network.architecture import PRESETS, VARIANTS, Architecture
from tokengrid.network.pytorch import build_network
from tokengrid.network.pytorch.grid import GridNetwork
from tokengrid.schema import Schema
from tokengrid.training.evaluation.measures import Comparison, Measures, compare, measure
from tokengrid.training.learning.loss import Objective
from tokengrid.training.learning.samples import Sample, collate, label_tiles
from tokengrid.training.learning.trainer import RECIPES, Recipe, Trainer
from tokengrid.training.pretraining.pictures import draw_pages
from tokengrid.training.pretraining.vocabulary import Vocabulary, build_vocabulary, download_bert

_DECAYS = 24  # of the paper's schedule, which leave a tenth of the learning rate
_LOSS_PARTS = 8


class Scale(msgspec.Struct, frozen=True):
    """What is smaller here than in the papers."""

    pages: int = 2800  # shown in one run, repeats included
    training_invoices: int = 800
    test_invoices: int = 200
    grid_rows: int = 176
    grid_columns: int = 96
    width: int = 8
    embedding_width: int = 64
    step_pages: int = 2
    learning_rate: float = 1e-2

    def architecture(self, variant: str) -> Architecture:
        """A preset or variant at this scale."""
        full = (PRESETS | VARIANTS)[variant]
        return msgspec.structs.replace(
            full,
            grid_rows=self.grid_rows,
            grid_columns=self.grid_columns,
            width=self.width,
            embedding_width=self.width if full.backbone == "u-net" else self.embedding_width,
            dropout=0,  # a tenth of so few channels is too much to lose
        )

    def recipe(self, name: str) -> Recipe:
        """Its schedule is shortened to the run."""
        return replace(
            RECIPES[name],
            learning_rate=self.learning_rate,
            step_tiles=self.step_pages,
            epoch_tiles=max(self.pages // _DECAYS, 1),
        )


@dataclass(frozen=True)
class Effort:
    """What training took, and the mean loss in each eighth of it."""

    cpu_seconds: float
    losses: list[float]


@dataclass(frozen=True)
class Tagging:
    """One run of a Tokengrid system, with a word's tag read from its cells in two ways."""

    pooled: Measures
    voted: Measures
    effort: Effort


@dataclass(frozen=True)
class Locating:
    """One run of Plate IQ's comparison, by variant."""

    box_iou: dict[str, float]
    efforts: dict[str, Effort]


class Study:
    """Holds what runs share: the invoices, their images and the vocabulary."""

    def __init__(self, scale: Scale) -> None:
        self.scale = scale
        self.training, self.test = split(scale.training_invoices, scale.test_invoices)
        self._images: dict[int, list[Image.Image]] = {}

    def tagging(self, variant: str, objective: Objective, seed: int) -> Tagging:
        """Train on the paper's twelve tags."""
        recipe = replace(self.scale.recipe("paper"), objective=objective)
        network, effort = self._train(variant, PAPERS_TAGS, recipe, seed)
        pooled: list[Comparison] = []
        voted: list[Comparison] = []
        for encoded, sample in self._pages(network.architecture, PAPERS_TAGS, test=True):
            cells, heatmaps = _predict(network, sample)
            votes = F.one_hot(cells.argmax(-1), cells.shape[-1]).float()
            geometry = torch.from_numpy(sample.features.geometry)[None]
            for comparisons, shares in ((pooled, cells), (voted, votes)):
                prediction = Prediction(network.pool(shares, geometry)[0].numpy(), heatmaps.numpy())
                comparisons.append(compare(encoded.transcript.texts, [sample], prediction))
        return Tagging(measure(pooled, PAPERS_TAGS), measure(voted, PAPERS_TAGS), effort)

    def locating(self, seed: int) -> Locating:
        """Train the two U-Nets to find the total. Their average needs no training of its own."""
        networks, efforts = {}, {}
        for variant in ("u-net-characters", "u-net-image"):
            recipe = self.scale.recipe("plate-iq")
            networks[variant], efforts[variant] = self._train(variant, TOTAL_ONLY, recipe, seed)
        average = self._build("u-net-average", TOTAL_ONLY)
        average.load_state_dict(
            {k: v for n in networks.values() for k, v in n.state_dict().items()}
        )
        networks["u-net-average"] = average.eval()
        return Locating({name: self._box_iou(net) for name, net in networks.items()}, efforts)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        vocabulary = build_vocabulary(download_bert(), self.scale.architecture("paper"))
        # Principal components are centred, so no linear layer could tell a word from a blank.
        # The least of them gives way to a constant.
        vocabulary.vectors[PADDING + 1 :, 0] = 3
        return vocabulary

    def _build(self, variant: str, schema: Schema) -> GridNetwork:
        architecture, vectors = self.scale.architecture(variant), self._vocabulary.vectors
        network = build_network(architecture, len(vectors), len(schema.tags))
        assert isinstance(network, GridNetwork)
        if architecture.reads_pieces:
            network.pieces.weight.copy_(vectors)
        return network

    def _train(
        self, variant: str, schema: Schema, recipe: Recipe, seed: int
    ) -> tuple[GridNetwork, Effort]:
        torch.manual_seed(seed)
        network = self._build(variant, schema)
        samples = [sample for _, sample in self._pages(network.architecture, schema, test=False)]
        stream = _shuffled(samples, random.Random(seed))
        trainer = Trainer(network, network.architecture, recipe, len(schema.tags))
        steps, started = self.scale.pages // recipe.step_tiles, time.process_time()
        losses = [
            trainer.step(list(islice(stream, recipe.step_tiles)), step / steps)
            for step in range(steps)
        ]
        parts = np.array_split(losses, min(_LOSS_PARTS, steps))
        return network.cpu().eval(), Effort(time.process_time() - started, list(map(fmean, parts)))

    def _pages(
        self, architecture: Architecture, schema: Schema, *, test: bool
    ) -> Iterator[tuple[Encoded, Sample]]:
        kind = ImageEncoder if architecture.image_scale else Encoder
        encoder = kind(self._vocabulary.tokenizer, architecture)
        for example in self.test if test else self.training:
            if isinstance(encoder, ImageEncoder):
                if id(example) not in self._images:
                    self._images[id(example)] = [i.convert("L") for i in draw_pages(example)]
                encoded = encoder.encode(example.document, self._images[id(example)])
            else:
                encoded = encoder.encode(example.document)
            for sample in label_tiles(with_tags_of(schema, example), encoded, schema):
                yield encoded, sample

    def _box_iou(self, network: GridNetwork) -> float:
        scores = []
        for _, sample in self._pages(network.architecture, TOTAL_ONLY, test=True):
            words = sample.features.geometry[sample.tags == 1, : G.RIGHT + 1].astype(int).tolist()
            if words:
                mask = _predict(network, sample)[0][0, :, 1].view(self.scale.grid_rows, -1)
                scores.append(box_iou(mask.numpy(), words))
        return fmean(scores)


@torch.no_grad()
def _predict(network: GridNetwork, sample: Sample) -> tuple[Tensor, Tensor]:
    batch = collate([sample], network.architecture, torch.device("cpu"))
    tags, items = network.logits(batch.ids, batch.geometry, batch.grid, batch.image)
    return network.cells(tags), network.heatmaps(items)


def _shuffled(samples: Sequence[Sample], rng: random.Random) -> Iterator[Sample]:
    while True:
        yield from rng.sample(samples, len(samples))
