"""Each system's inputs, prepared once: its vocabulary, its tiles and how often each is drawn."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from random import Random

import numpy as np
import torch
from torch import Tensor

from benchmarks.study.invoices import invoices
from tokengrid.features.encoding import Encoder
from tokengrid.features.lexicon import PADDING
from tokengrid.images import ImageEncoder
from tokengrid.network.architecture import PRESETS, Architecture
from tokengrid.schema import Schema
from tokengrid.training.learning.samples import Sample, label_tiles
from tokengrid.training.pretraining.pictures import draw_pages
from tokengrid.training.pretraining.vocabulary import Vocabulary, build_vocabulary, download_bert

Labelled = tuple[list[str], Sample]  # a tile, after the texts of its words

_MOST_IMAGES = 4000  # each takes 0.7 MB, and as long to draw as to learn from


@cache
def vocabulary(architecture: Architecture) -> Vocabulary:
    """With BERT's vectors at their full width: see `piece_vectors`."""
    if not architecture.reads_pieces:
        return build_vocabulary({"[UNK]": torch.zeros(architecture.embedding_width)}, architecture)
    return build_vocabulary(download_bert(), PRESETS["paper"])


def piece_vectors(architecture: Architecture, training: Sequence[Sample]) -> Tensor:
    """The whitened principal components of the pieces that the training pages use.

    Those of the whole vocabulary mostly tell its scripts apart, and few captions.
    """
    vectors, width = vocabulary(architecture).vectors, architecture.embedding_width
    if vectors.shape[1] == width:
        return vectors
    ids = np.concatenate([one.features.ids[:, : architecture.pieces_per_word] for one in training])
    used = vectors[np.bincount(ids[ids != PADDING]).nonzero()[0]]
    variances, directions = torch.linalg.eigh(used.T.cov())
    spreads = variances[-width:].clamp(min=variances[-1] / 1000).sqrt()
    reduced: Tensor = (vectors - used.mean(0)) @ (directions[:, -width:] / spreads / 2)
    # They are centred, so no linear layer could tell a word from a blank without a constant.
    reduced[:, 0], reduced[PADDING] = 3, 0
    return reduced.half().float()  # as a checkpoint stores them


def tiles(architecture: Architecture, schema: Schema, part: str, count: int) -> Iterator[Labelled]:
    """Those of the first `count` invoices of a part."""
    kind = ImageEncoder if architecture.image_scale else Encoder
    encoder = kind(vocabulary(architecture).tokenizer, architecture)
    count = min(count, _MOST_IMAGES) if architecture.image_scale else count
    for number, example in enumerate(invoices(part, count)):
        if isinstance(encoder, ImageEncoder):
            encoded = encoder.encode(example.document, draw_pages(example, Random(number)))
        else:
            encoded = encoder.encode(example.document)
        samples = label_tiles(example, encoded, schema)
        for tile, sample in zip(encoded.features.tiles(), samples, strict=True):
            yield encoded.transcript.texts[tile], sample


def cumulative_weights(samples: Sequence[Sample], classes: int) -> list[float]:
    """A tile is drawn the more often, the rarer its rarest tag is.

    The Dice loss rewards a tag in each batch that has it, and charges nothing for a wrong one in
    the others. So a tag that most batches lack is given far too freely.
    """
    present = np.array([np.bincount(sample.tags, minlength=classes) > 0 for sample in samples])
    rarity = np.where(present, present.mean(0), 1).min(1) ** -0.5
    return list(accumulate(rarity.tolist()))
