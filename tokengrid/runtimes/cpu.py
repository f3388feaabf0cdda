"""The network on ONNX Runtime."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from tokengrid.features.tensors import Features, Prediction
from tokengrid.network.checkpoint import GRAPH, Checkpoint
from tokengrid.network.chunks import pad_chunk
from tokengrid.runtimes.onnx import import_onnxruntime


class CpuRuntime:
    """Runs each tile alone, unpadded, on one of `threads` threads.

    A tile then stays in one core's cache, and its result is the same to the bit whatever
    else is in the batch.
    """

    name = "cpu-fp32"

    def __init__(self, checkpoint: Checkpoint, threads: int) -> None:
        onnxruntime = import_onnxruntime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every number of words
        self._session = onnxruntime.InferenceSession(
            checkpoint.path / GRAPH,
            options,
            ["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # slower on a CPU than its two parts
        )
        self._architecture = checkpoint.architecture
        self._tags = len(checkpoint.schema.tags)
        self._pool = ThreadPoolExecutor(threads) if threads > 1 else None

    def run(self, features: Features) -> Prediction:
        """Predict for every tile."""
        tiles = features.tiles()
        probabilities = np.empty((len(features.ids), self._tags), np.float32)
        heatmaps = np.empty((len(tiles), self._architecture.grid_rows), np.float32)

        def run_tile(index: int) -> None:
            words = tiles[index]
            chunk = pad_chunk(self._architecture, features, [words], (1, words.stop - words.start))
            probabilities[words], heatmaps[index] = self._session.run(None, chunk)

        spread = self._pool.map if self._pool and len(tiles) > 1 else map
        list(spread(run_tile, range(len(tiles))))
        return Prediction(probabilities, heatmaps)
