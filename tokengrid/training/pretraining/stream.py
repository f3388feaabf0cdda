"""The endless stream of pages that a model of the default schema is trained on from scratch."""

import random
from collections.abc import Iterator, Sequence
from itertools import count

from msgspec.structs import replace
from tokenizers import Tokenizer

from tokengrid.features.encoding import Encoder
from tokengrid.network.architecture import Architecture
from tokengrid.network.checkpoint import Checkpoint
from tokengrid.schema import DEFAULT_SCHEMA
from tokengrid.training.example import Example
from tokengrid.training.generator import generate
from tokengrid.training.generator.noise import degrade
from tokengrid.training.learning.samples import Sample, make_samples
from tokengrid.training.learning.strangers import Strangers
from tokengrid.training.pretraining.oracle import Oracle
from tokengrid.training.specimens import Variations, as_written, load_specimens

# Training never draws a generator seed below this, so those are free for testing.
FIRST_TRAINING_SEED = 10**9

_CORPUS_SHARE = 0.06
_SPECIMEN_SHARE = 0.3
_NOISY_SHARE = 0.35
_CUT_SHARE = 0.02
_CUT_WORDS = 120


def pretraining_samples(
    tokenizer: Tokenizer,
    architecture: Architecture,
    corpus: Sequence[Example],
    weights: dict[str, float],
    seed: int,
) -> Iterator[Sample]:
    """Fresh generated pages in languages drawn by `weights`, varied specimens, and `corpus`."""
    rng = random.Random(seed)
    strangers = Strangers(tokenizer)
    written = load_specimens(held_out=False)
    specimens = Variations([specimen for specimen in written if specimen.language in weights])
    whole = Encoder(tokenizer, architecture)
    # Few generated pages are dense enough to be cut into tiles, so some are cut early.
    cutting = Encoder(tokenizer, replace(architecture, tile_words=_CUT_WORDS))
    for generator_seed in count(FIRST_TRAINING_SEED * (seed + 1)):
        source = rng.random()
        if corpus and source < _CORPUS_SHARE:
            example = rng.choice(corpus)
        elif specimens and source > 1 - _SPECIMEN_SHARE:
            example = specimens.draw(rng)
        else:
            [language] = rng.choices(list(weights), list(weights.values()))
            example = generate(generator_seed, language)
        example = strangers.mix_into(example, rng)
        if rng.random() < _NOISY_SHARE:
            example = degrade(example, rng)
        encoder = cutting if rng.random() < _CUT_SHARE else whole
        yield from make_samples(example, encoder, DEFAULT_SCHEMA)


def held_out_specimens(checkpoint: Checkpoint) -> list[Example]:
    """The specimens that training never sees, with their values."""
    rng, oracle = random.Random(0), Oracle(checkpoint)
    return [oracle.with_values(as_written(one, rng)) for one in load_specimens(held_out=True)]


def calibration_examples(checkpoint: Checkpoint) -> list[Example]:
    """Held-out specimens, clean and noisy. On generated pages a model is right too often."""
    rng, clean = random.Random(0), held_out_specimens(checkpoint)
    return clean + [degrade(example, rng) for example in clean[::2]]
