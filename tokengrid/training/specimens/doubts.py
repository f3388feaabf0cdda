"""Finds what may be wrong in a specimen's tags, for its writer to look at."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from tokengrid.decoding.review import findings
from tokengrid.features.encoding import Encoder
from tokengrid.network.checkpoint import Checkpoint
from tokengrid.runtimes.cpu import CpuRuntime
from tokengrid.schema import BACKGROUND
from tokengrid.training.example import Example
from tokengrid.training.learning.samples import label_tiles
from tokengrid.training.pretraining.oracle import Oracle
from tokengrid.training.specimens.markup import FURTHER_TAGS

_SURE = 0.9


class Doubts:
    """Two witnesses, of which either may be wrong: arithmetic, and a trained model."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._schema, self._oracle = checkpoint.schema, Oracle(checkpoint)
        self._encoder = Encoder(checkpoint.tokenizer(), checkpoint.architecture)
        self._runtime = CpuRuntime(checkpoint, 1)

    def of_sums(self, example: Example) -> Iterator[str]:
        """The checks that fail on the values as they are tagged."""
        for finding in findings(self._oracle.read(example)):
            places = finding.fields or [f"row {row + 1}" for row in finding.rows]
            yield f"check {finding.check} fails by {finding.difference}: {', '.join(places)}"

    def of_model(self, example: Example, fully_tagged: bool) -> Iterator[str]:
        """The runs of words to which the model is sure to give another tag."""
        encoded, tags = self._encoder.encode(example.document), self._schema.tags
        samples = label_tiles(example, encoded, self._schema)
        probabilities = self._runtime.run(encoded.features).probabilities
        disputes = []
        for given, row in zip(
            np.concatenate([s.tags for s in samples]), probabilities, strict=True
        ):
            written, found = tags[given], tags[row.argmax()]
            is_unmarked = not fully_tagged and written == BACKGROUND and found in FURTHER_TAGS
            agreed = written == found or is_unmarked or row.max() < _SURE
            disputes.append(None if agreed else (written, found))
        words = zip(encoded.transcript.texts, disputes, strict=True)
        for dispute, run in groupby(words, lambda word: word[1]):
            if dispute:
                text = " ".join(text for text, _ in run)
                yield f'"{text}" is {dispute[0]}, and {dispute[1]} to the model'
