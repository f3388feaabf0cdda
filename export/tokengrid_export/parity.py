"""The parity gate: a runtime must give the tags and the values that PyTorch gives in FP32."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from tokengrid.document import Document
from tokengrid.errors import TokengridError
from tokengrid.features.tensors import Prediction
from tokengrid.network.checkpoint import Checkpoint
from tokengrid.pipeline import Postprocessor, Preprocessor
from tokengrid.result import Result
from tokengrid.runtimes import Runtime
from tokengrid.runtimes.probe import largest_difference

LEAST_SHARE = 0.995


class ParityError(TokengridError):
    """A runtime disagrees with PyTorch in FP32, or cannot be compared with it."""


@dataclass(frozen=True)
class Agreement:
    """How many of some things are equal."""

    equal: int
    total: int

    @property
    def is_enough(self) -> bool:
        """Whether the share reaches `LEAST_SHARE`."""
        return self.equal >= LEAST_SHARE * self.total

    def __str__(self) -> str:
        share = f" ({self.equal / self.total:.2%})" if self.total else ""
        return f"{self.equal:,} of {self.total:,}{share}"


@dataclass(frozen=True)
class Parity:
    """How closely one way to run the network follows the reference."""

    name: str
    tags: Agreement
    values: Agreement
    largest_difference: float

    def __str__(self) -> str:
        return (
            f"{self.name}: {self.tags} word tags and {self.values} values equal PyTorch FP32's; "
            f"the largest difference in an output is {self.largest_difference:.1e}"
        )


class _Stored(msgspec.Struct, frozen=True):
    format_version: Literal[1]
    model: str
    documents: list[Document]
    probabilities: bytes  # little-endian float32, as are the heatmaps
    heatmaps: bytes


class Gate:
    """Sample documents, and what `reference` predicts for them."""

    def __init__(
        self, checkpoint: Checkpoint, documents: Sequence[Document], reference: Runtime | Prediction
    ) -> None:
        self._checkpoint = checkpoint
        self._documents = list(documents)
        prepared = Preprocessor(checkpoint).prepare(documents)
        self._entries, self._features = prepared.entries, prepared.features
        self._expected = (
            reference if isinstance(reference, Prediction) else reference.run(self._features)
        )
        counts = len(self._expected.probabilities), len(self._expected.heatmaps)
        if counts != (len(self._features.ids), len(self._features.sizes)):
            raise ParityError("the stored outputs do not fit their sample documents; export again")

    def check(self, runtime: Runtime) -> Parity:
        """Run the samples. Raises `ParityError`, which says by how much, unless enough is equal."""
        actual = runtime.run(self._features)
        gap = largest_difference(actual, self._expected)
        if not np.isfinite(gap):
            raise ParityError(f"{runtime.name} gives NaN or infinity")
        same = actual.probabilities.argmax(1) == self._expected.probabilities.argmax(1)
        found, wanted = Counter(self._values(actual)), Counter(self._values(self._expected))
        values = Agreement((found & wanted).total(), max(found.total(), wanted.total()))
        parity = Parity(runtime.name, Agreement(int(same.sum()), len(same)), values, gap)
        if not (parity.tags.is_enough and parity.values.is_enough):
            raise ParityError(f"the parity gate wants {LEAST_SHARE:.1%} equal. {parity}")
        return parity

    def to_bytes(self) -> bytes:
        """For `load_gate`, on a machine that has no PyTorch."""
        arrays = (self._expected.probabilities, self._expected.heatmaps)
        packed = (array.astype("<f4").tobytes() for array in arrays)
        return msgspec.msgpack.encode(_Stored(1, self._checkpoint.hash, self._documents, *packed))

    def _values(self, prediction: Prediction) -> Iterator[Hashable]:
        outcomes = Postprocessor(self._checkpoint, "").finish(self._entries, prediction)
        for number, outcome in enumerate(outcomes):
            if not isinstance(outcome, Result):
                raise ParityError(f"sample {number} has no result: {outcome.error.message}")
            for row in (outcome.fields, *outcome.line_items):
                # A row is known by its top, so that one row more does not shift all that follow.
                top = row is outcome.fields or min(
                    (f.page, f.box[1]) for f in row.values() if f.box
                )
                for name, field in row.items():
                    yield number, top, name, field.value


def load_gate(checkpoint: Checkpoint, path: Path) -> Gate:
    """Read what `Gate.to_bytes` gave for this checkpoint."""
    try:
        stored = msgspec.msgpack.decode(path.read_bytes(), type=_Stored)
        if stored.model != checkpoint.hash:
            raise ValueError("they belong to another checkpoint")
        expected = Prediction(
            np.frombuffer(stored.probabilities, "<f4").reshape(-1, len(checkpoint.schema.tags)),
            np.frombuffer(stored.heatmaps, "<f4").reshape(-1, checkpoint.architecture.grid_rows),
        )
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise ParityError(f"cannot use the samples in {path}: {error}; export again") from None
    return Gate(checkpoint, stored.documents, expected)
