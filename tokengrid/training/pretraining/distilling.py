"""Several models err in different places, and one that learns from their mean errs less."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np
import torch
from torch import Tensor, nn

from tokengrid.document import Document
from tokengrid.network.pytorch import Network
from tokengrid.schema import DEFAULT_SCHEMA
from tokengrid.training.example import NO_ROW, UNKNOWN_TAG, Example
from tokengrid.training.learning.samples import HELD, Sample
from tokengrid.training.learning.teacher import Teacher
from tokengrid.training.pretraining.stream import Pages

_UNLABELLED_SHARE = 0.2
_TAUGHT_SHARE = 0.6  # of labelled documents. The others keep their labels
_TEACHER_WEIGHT = 2.0
_CLASSES = tuple(range(len(DEFAULT_SCHEMA.tags)))
_LEAST_PROBABILITY = 1e-6


class Ensemble(Network):
    """Gives the logits of its members' mean probabilities."""

    def __init__(self, members: Sequence[Network]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def logits(
        self, ids: Tensor, geometry: Tensor, grid: Tensor | None, image: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        outputs = [member(ids, geometry, grid) for member in self.members]
        tags, heatmaps = (torch.stack(each).mean(0) for each in zip(*outputs, strict=True))
        return tags.clamp(min=_LEAST_PROBABILITY).log(), heatmaps.logit(_LEAST_PROBABILITY)


def teacher_of(members: Sequence[Network]) -> Teacher:
    """For compact networks of the default schema."""
    return Teacher(Ensemble(members), {tag: tag for tag in _CLASSES}, _TEACHER_WEIGHT)


class TaughtPages:
    """The documents of `pages`, and unlabelled ones. Most are left for a teacher to label."""

    def __init__(self, pages: Pages, unlabelled: Sequence[Document]) -> None:
        self._pages = pages
        self._unlabelled = [_without_labels(document) for document in unlabelled]

    def draw(self, rng: Random) -> list[Sample]:
        """The tiles of one document."""
        if self._unlabelled and rng.random() < _UNLABELLED_SHARE:
            return list(map(_held, self._pages.varied(rng.choice(self._unlabelled), rng)))
        samples = self._pages.draw(rng)
        return list(map(_held, samples)) if rng.random() < _TAUGHT_SHARE else samples


def _without_labels(document: Document) -> Example:
    tags = [[UNKNOWN_TAG] * len(page.words) for page in document.pages]
    rows = [[NO_ROW] * len(page.words) for page in document.pages]
    return Example(document, tags, rows, {}, [], rows_known=False)


def _held(sample: Sample) -> Sample:
    tags = np.full_like(sample.tags, HELD)
    return replace(sample, tags=tags, rows=None, unmarked_tags=(), held_tags=_CLASSES)
