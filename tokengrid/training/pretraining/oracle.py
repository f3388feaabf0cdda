"""The values of an example that has only tags: what the decoder reads from the true tags."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from tokengrid.decoding import Decoder
from tokengrid.features.encoding import Encoder
from tokengrid.features.tensors import Prediction
from tokengrid.network.checkpoint import Calibration, Checkpoint
from tokengrid.result import Field, Producer, Result
from tokengrid.training.example import Example
from tokengrid.training.learning.samples import heatmap_target, label_tiles


class Oracle:
    """Stands in for a perfect network. Scores against its values hide the decoder's own faults."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._schema, self._architecture = checkpoint.schema, checkpoint.architecture
        self._encoder = Encoder(checkpoint.tokenizer(), checkpoint.architecture)
        self._decoder = Decoder(checkpoint.schema, Calibration(), Producer("", "", ""))

    def read(self, example: Example) -> Result:
        """The result for a fully tagged example with words."""
        encoded = self._encoder.encode(example.document)
        samples = label_tiles(example, encoded, self._schema)
        tags = np.concatenate([sample.tags for sample in samples])
        heatmaps = [heatmap_target(sample.rows or [], self._architecture) for sample in samples]
        certain = np.eye(len(self._schema.tags), dtype=np.float32)[tags]
        return self._decoder.decode(encoded.transcript, Prediction(certain, np.stack(heatmaps)))

    def with_values(self, example: Example) -> Example:
        """Fill in its fields, line items and type."""
        result = self.read(example)
        return replace(
            example,
            fields=_values(result.fields),
            line_items=list(map(_values, result.line_items)),
            document_type=result.document_type,
        )


def _values(fields: Mapping[str, Field]) -> dict[str, str]:
    return {name: field.value for name, field in fields.items() if field.value is not None}
