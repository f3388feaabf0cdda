"""The paper's network on a CPU, dense and as the `paper` preset, on the same untrained weights."""

import copy
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import cast
from zlib import crc32

import numpy as np
import torch

from benchmarks.arrangements import Rate, Reader, time_arrangements
from benchmarks.cache import cached
from benchmarks.embedded import count_pages
from benchmarks.floor import count_gflop, tile_chunks
from benchmarks.peers import DensePaper, random_paper
from tokengrid.document import Document, Page
from tokengrid.extractor import Extractor
from tokengrid.features.tensors import Prediction
from tokengrid.network import pytorch
from tokengrid.network.architecture import PRESETS
from tokengrid.network.checkpoint import Checkpoint, load_checkpoint
from tokengrid.network.chunks import graph_inputs
from tokengrid.network.pytorch.paper import PaperNetwork
from tokengrid.network.pytorch.storage import load_network, save_checkpoint
from tokengrid.pipeline import Preprocessor
from tokengrid.runtimes.cpu import CpuRuntime
from tokengrid_export.parity import Gate, ParityError


class CpuPaper:
    """Both take a page's words. The preset goes on to a result; the paper stops at its pixels."""

    def __init__(self, shipped: Checkpoint) -> None:
        name = f"paper-{len(shipped.schema.tags)}-{_revision()}"
        self.checkpoint = load_checkpoint(cached(name, partial(_save_untrained, shipped)))
        self._preprocessor = Preprocessor(self.checkpoint)
        self._dense = DensePaper(cast(PaperNetwork, load_network(self.checkpoint)))
        self._dense.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def dense_rates(self, pages: Sequence[Page], cores: int) -> Iterator[Rate]:
        """With the 768-channel grid built for each page."""
        return time_arrangements("PyTorch FP32", self._open_dense, pages, cores)

    def dense_gflop(self) -> float:
        """Of any page."""
        sizes = self.checkpoint.architecture
        grid = torch.empty(1, sizes.embedding_width, sizes.grid_rows, sizes.grid_columns)
        shapes_only = copy.deepcopy(self._dense).to("meta")
        return count_gflop(lambda: shapes_only(grid.to("meta")))

    def preset_rate(self, pages: Sequence[Page], cores: int) -> float:
        """The pages/s of an `Extractor`."""
        extractor = Extractor(self.checkpoint.path, "cpu", cores)
        documents = [Document([page]) for page in pages]
        extractor.extract(documents[:1] * cores)
        started = time.perf_counter()
        return count_pages(extractor.extract(documents)) / (time.perf_counter() - started)

    def parity(self, pages: Sequence[Page], cores: int) -> str:
        """What the parity gate says of the preset, with the dense network as its reference."""
        torch.set_num_threads(cores)
        documents = [Document([page]) for page in pages]
        gate = Gate(self.checkpoint, documents, self._predict(documents))
        try:
            return f"passed. {gate.check(CpuRuntime(self.checkpoint, cores))}"
        except ParityError as error:
            return f"FAILED: {error}"

    def _open_dense(self, _: int) -> Reader:
        return lambda page: list(self._pixels([Document([page])]))

    def _pixels(self, documents: Sequence[Document]) -> Iterator[tuple[torch.Tensor, ...]]:
        for chunk in tile_chunks(self.checkpoint, self._preprocessor.prepare(documents).features):
            ids, geometry, grid = map(torch.from_numpy, chunk.values())
            yield *self._dense(self._dense.paint(ids, grid)), geometry

    @torch.inference_mode()
    def _predict(self, documents: Sequence[Document]) -> Prediction:
        words, heatmaps = [], []
        for pixels, heatmap, geometry in self._pixels(documents):
            words.append(self._dense.network.pool(pixels.flatten(2).transpose(1, 2), geometry)[0])
            heatmaps.append(heatmap[0])
        return Prediction(np.concatenate(words), np.stack(heatmaps))


def _revision() -> str:
    """Changes with the networks' code, so that an old graph is not timed in place of a new one."""
    sources = sorted(Path(pytorch.__file__).parent.glob("*.py"))
    sizes = repr((PRESETS["paper"], graph_inputs(PRESETS["paper"])))
    return f"{crc32(sizes.encode() + b''.join(map(Path.read_bytes, sources))):08x}"


def _save_untrained(shipped: Checkpoint, path: Path) -> None:
    torch.manual_seed(0)
    tokenizer, architecture = shipped.tokenizer(), PRESETS["paper"]
    network = random_paper(architecture, tokenizer.get_vocab_size(), len(shipped.schema.tags))
    save_checkpoint(path, network, tokenizer, architecture, shipped.schema)
