"""The endless stream of pages that a model of the default schema is trained on from scratch."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

import msgspec
from tokenizers import Tokenizer

from tokengrid.features.encoding import Encoder
from tokengrid.network.architecture import Architecture
from tokengrid.network.checkpoint import Checkpoint
from tokengrid.schema import DEFAULT_SCHEMA
from tokengrid.training import generator
from tokengrid.training.example import Example
from tokengrid.training.generator.noise import degrade
from tokengrid.training.learning.samples import Sample, make_samples
from tokengrid.training.learning.strangers import Strangers
from tokengrid.training.pretraining.oracle import Oracle
from tokengrid.training.specimens import as_written, load_specimens
from tokengrid.training.specimens.markup import FURTHER_TAGS
from tokengrid.training.specimens.variations import Variations

# Training never draws a generator seed below this, so those are free for testing.
FIRST_TRAINING_SEED = 10**9

_CORPUS_SHARE = 0.08
_SPECIMEN_SHARE = 0.55
_NOISY_SHARE = 0.35
_CUT_SHARE = 0.02
_CUT_WORDS = 120


DrawDocument = Callable[[Random], list[Sample]]


def draw_step(document: DrawDocument, seed: int, step: int, tiles: int) -> list[Sample]:
    """A step's tiles. They depend on the seed and the step alone, so a run can resume."""
    rng = Random(f"{seed} {step}")
    samples: list[Sample] = []
    while room := tiles - len(samples):
        drawn = document(rng)
        samples += rng.sample(drawn, min(len(drawn), room))
    return samples


def fresh_example(rng: Random, languages: dict[str, float]) -> Example:
    """A generated document that no test uses, in one of `languages`, drawn by their weights."""
    [language] = rng.choices(list(languages), list(languages.values()))
    return generator.generate(FIRST_TRAINING_SEED + rng.getrandbits(48), language)


class Pages:
    """Generated documents, varied specimens, and those of `corpus`."""

    def __init__(
        self,
        tokenizer: Tokenizer,
        architecture: Architecture,
        corpus: Sequence[Example],
        languages: dict[str, float],
    ) -> None:
        self._corpus, self._languages = corpus, languages
        self._strangers = Strangers(tokenizer)
        written = load_specimens(held_out=False)
        left_out = set(generator.languages()) - languages.keys()
        self._specimens = Variations([one for one in written if one.language not in left_out])
        self._whole = Encoder(tokenizer, architecture)
        # Few generated pages are dense enough to be cut into tiles, so some are cut early.
        self._cutting = Encoder(
            tokenizer, msgspec.structs.replace(architecture, tile_words=_CUT_WORDS)
        )
        self._further_tags = tuple(map(DEFAULT_SCHEMA.tags.index, FURTHER_TAGS))

    def draw(self, rng: Random) -> list[Sample]:
        """The tiles of one document."""
        source = rng.random()
        if self._corpus and source < _CORPUS_SHARE:
            example, fully_tagged = rng.choice(self._corpus), False
        elif self._specimens and source > 1 - _SPECIMEN_SHARE:
            example, fully_tagged = self._specimens.draw(rng)
        else:
            example, fully_tagged = fresh_example(rng, self._languages), True
        samples = self.varied(example, rng)
        if fully_tagged:
            return samples
        return [replace(sample, unmarked_tags=self._further_tags) for sample in samples]

    def varied(self, example: Example, rng: Random) -> list[Sample]:
        """Its tiles, with some words swapped, and at times with a reader's noise."""
        example = self._strangers.mix_into(example, rng)
        if rng.random() < _NOISY_SHARE:
            example = degrade(example, rng)
        encoder = self._cutting if rng.random() < _CUT_SHARE else self._whole
        return make_samples(example, encoder, DEFAULT_SCHEMA)


def held_out_specimens(checkpoint: Checkpoint, most: int | None = None) -> list[Example]:
    """The specimens that training never sees, with their values.

    Only fully tagged ones: in the others, a right answer for a further field would count as wrong.
    """
    rng, oracle = Random(0), Oracle(checkpoint)
    specimens = [one for one in load_specimens(held_out=True) if one.fully_tagged][:most]
    return [oracle.with_values(as_written(one, rng)) for one in specimens]


def calibration_examples(checkpoint: Checkpoint, most: int) -> list[Example]:
    """Held-out specimens, clean and noisy. On generated pages a model is right too often."""
    rng, clean = Random(0), held_out_specimens(checkpoint, most)
    return clean + [degrade(example, rng) for example in clean[::2]]
