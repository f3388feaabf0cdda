"""The loop over tiles, which every runtime shares: into chunks, through the network, and back."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from tokengrid.arrays import Floats
from tokengrid.features.tensors import Features, Prediction
from tokengrid.network.architecture import Architecture
from tokengrid.network.chunks import Chunk, Shape, pad_chunk

# Takes a few chunks, may work on them at once, and gives the `graph_outputs` of each, in order.
RunChunks = Callable[[Iterable[Chunk]], Iterable[Sequence[Floats]]]
# Each chunk's shape, and the indices of its tiles.
Plan = list[tuple[Shape, list[int]]]


class TiledRuntime:
    """Gives `run_chunks` each tile alone and unpadded, unless a subclass plans otherwise."""

    chunks_in_flight = 128  # bounds the memory for a long document's inputs

    def __init__(
        self, name: str, architecture: Architecture, tags: int, run_chunks: RunChunks
    ) -> None:
        self.name = name
        self._architecture = architecture
        self._tags = tags
        self._run_chunks = run_chunks

    def plan(self, sizes: Sequence[int]) -> Plan:
        """Divide tiles of `sizes` words among chunks."""
        return [(Shape(1, size), [index]) for index, size in enumerate(sizes)]

    def run(self, features: Features, after_chunk: Callable[[], None] | None = None) -> Prediction:
        """Predict for every tile. `after_chunk` may raise, to stop the work."""
        tiles, sizes = features.tiles(), features.sizes.tolist()
        probabilities = np.empty((len(features.ids), self._tags), np.float32)
        heatmaps = np.empty((len(tiles), self._architecture.grid_rows), np.float32)
        plan = self.plan(sizes)
        for start in range(0, len(plan), self.chunks_in_flight):
            wave = plan[start : start + self.chunks_in_flight]
            # Lazily, so that the device has one chunk to work on while the next is padded.
            outputs = self._run_chunks(
                pad_chunk(self._architecture, features, [tiles[i] for i in indices], shape)
                for shape, indices in wave
            )
            for (_, indices), (tags, rows) in zip(wave, outputs, strict=True):
                for slot, index in enumerate(indices):
                    probabilities[tiles[index]] = tags[slot, : sizes[index]]
                    heatmaps[index] = rows[slot]
                if after_chunk:
                    after_chunk()
        return Prediction(probabilities, heatmaps)
