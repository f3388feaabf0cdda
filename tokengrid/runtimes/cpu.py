"""The network on ONNX Runtime."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from tokengrid.arrays import Floats
from tokengrid.network.checkpoint import GRAPH, Checkpoint
from tokengrid.network.chunks import Chunk
from tokengrid.runtimes.onnx import import_onnxruntime
from tokengrid.runtimes.tiles import TiledRuntime


class CpuRuntime(TiledRuntime):
    """Runs each tile alone, unpadded, on one of `threads` threads.

    A tile then stays in one core's cache, and its result is the same to the bit whatever
    else is in the batch.
    """

    def __init__(self, checkpoint: Checkpoint, threads: int) -> None:
        tags = len(checkpoint.schema.tags)
        super().__init__("cpu-fp32", checkpoint.architecture, tags, self._run_tiles)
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
        self._pool = ThreadPoolExecutor(threads) if threads > 1 else None

    def _run_tiles(self, chunks: Iterable[Chunk]) -> Iterable[Sequence[Floats]]:
        tiles = list(chunks)
        spread = self._pool.map if self._pool and len(tiles) > 1 else map
        return spread(partial(self._session.run, None), tiles)
