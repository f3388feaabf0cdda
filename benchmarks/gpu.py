"""Every GPU check and benchmark: `python -m benchmarks.gpu`. It prints one JSON line for each.

It needs no network. A part that fails is reported as such, and the others still run.
"""

import argparse
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import msgspec
import torch
from torch import Tensor, nn

from benchmarks.peers import DensePaper, LayoutLm, layoutlm_windows, random_paper
from tokengrid.features.encoding import Encoder
from tokengrid.features.lexicon import fold
from tokengrid.features.tensors import Features
from tokengrid.network.architecture import PRESETS, Architecture
from tokengrid.network.checkpoint import DEFAULT, load_checkpoint
from tokengrid.network.chunks import Shape, pad_chunk
from tokengrid.network.pytorch.base import Network
from tokengrid.network.pytorch.half import to_half
from tokengrid.network.pytorch.paper import PaperNetwork
from tokengrid.network.pytorch.storage import load_network
from tokengrid.resources import usable_cores
from tokengrid.runtimes.cuda import CudaRuntime
from tokengrid.runtimes.driver import gpu_name
from tokengrid.runtimes.padded import chunk_shapes, plan_chunks
from tokengrid.runtimes.probe import check_against_cpu
from tokengrid.runtimes.pytorch import as_tensors
from tokengrid.runtimes.replay import Replay, wait
from tokengrid_export.parity import Gate
from tokengrid_export.reference import ReferenceRuntime, TensorCores, sample_documents

Figures = dict[str, object]

_DOCUMENTS_PER_REQUEST = 8


@dataclass(frozen=True)
class Scale:
    """How much is run. The tests shrink all of it."""

    seconds: float = 5  # of each measurement
    documents: int = 512
    parity_documents: int = 64
    paper: Architecture = PRESETS["paper"]
    layoutlm_layers: int = 12
    layoutlm_windows: int = 32  # in a batch
    concurrency: int = 64


class Benchmark:
    """Each public method is one part, and returns its figures."""

    def __init__(self, device: torch.device, scale: Scale) -> None:
        self._device, self._scale = device, scale
        self._checkpoint = load_checkpoint()
        self._tokenizer = self._checkpoint.tokenizer()
        self._tags = len(self._checkpoint.schema.tags)
        self._documents = sample_documents(scale.documents)

    def machine(self) -> Figures:
        """The conditions."""
        pages = [page for document in self._documents for page in document.pages]
        return {
            "device": gpu_name() if self._device.type == "cuda" else "cpu",
            "cores": usable_cores(),
            "torch": str(torch.__version__),
            "model": self._checkpoint.hash,
            "pages": len(pages),
            "words_per_page": sum(len(page.words) for page in pages) / len(pages),
        }

    def parity(self, model: str | Path) -> Figures:
        """The start-up check and the parity gate, through CUDA graphs."""
        checkpoint = load_checkpoint(model)
        architecture, network = checkpoint.architecture, load_network(checkpoint)
        tags = len(checkpoint.schema.tags)
        reference = ReferenceRuntime("PyTorch FP32", network, architecture, tags)
        gate = Gate(checkpoint, self._documents[: self._scale.parity_documents], reference)
        runtime = CudaRuntime(to_half(network), architecture, tags, self._device)
        check_against_cpu(runtime, checkpoint)
        return {"parity": gate.check(runtime)}

    def compact(self) -> Figures:
        """The shipped network."""
        return self._ours(load_network(self._checkpoint), self._checkpoint.architecture)

    def paper(self) -> Figures:
        """The paper's network as it is served: no dense grid, and words out."""
        return self._ours(self._paper, self._scale.paper)

    def dense_paper(self) -> Figures:
        """The same weights on the dense grid, which is painted before the clock starts."""
        architecture = self._scale.paper
        features, shape = self._features(architecture), chunk_shapes(architecture)[-1]
        tiles = features.tiles()[: shape.tiles]
        ids, _, grid = as_tensors(
            pad_chunk(architecture, features, tiles, Shape(len(tiles), shape.words))
        )
        peer = DensePaper(self._paper).half()
        return self._peer(peer, [peer.paint(ids, grid)], pages=len(tiles))

    def layoutlm(self) -> Figures:
        """Full batches of windows, charged at the pages' mean number of windows."""
        pages = [page for document in self._documents for page in document.pages]
        windows = layoutlm_windows(pages, lambda text: self._tokenizer.encode(fold(text)).ids)
        windows_per_page = len(windows[0]) / len(pages)
        batch = [tensor[: self._scale.layoutlm_windows] for tensor in windows]
        peer = LayoutLm(self._tags, self._scale.layoutlm_layers).half()
        rates = self._peer(peer, batch, pages=len(batch[0]) / windows_per_page)
        return rates | {"windows_per_page": windows_per_page}

    def triton(self, repository: Path | None, tritonserver: Path | None) -> Figures:
        """Whole requests, client included: at capacity, then at half of it."""
        # Imported here, so that the other parts run where Triton's packages are missing.
        from tokengrid.serving.launcher import Server, Settings
        from tokengrid_client.load import LoadGenerator, Target

        torch.cuda.empty_cache()
        settings = Settings(
            device="auto" if repository else "cuda" if self._device.type == "cuda" else "cpu",
            repository=repository,
            tritonserver=tritonserver,
        )
        seconds, concurrency = self._scale.seconds, self._scale.concurrency
        with Server(settings) as server:
            target = Target(
                server.grpc_address, metrics=[f"http://{server.metrics_address}/metrics"]
            )
            with LoadGenerator(
                target, self._documents, documents_per_request=_DOCUMENTS_PER_REQUEST
            ) as load:
                load.closed_loop(concurrency, seconds)  # to warm up
                capacity = load.closed_loop(concurrency, 2 * seconds)
                half = load.open_loop(capacity.pages_per_s / 2, 4 * seconds)
        return {"runtime": server.runtime, "capacity": capacity, "half_load": half}

    @cached_property
    def _paper(self) -> PaperNetwork:
        return random_paper(self._scale.paper, self._tokenizer.get_vocab_size(), self._tags)

    def _features(self, architecture: Architecture) -> Features:
        encoder = Encoder(self._tokenizer, architecture)
        return Features.join([encoder.encode(document).features for document in self._documents])

    def _ours(self, network: Network, architecture: Architecture) -> Figures:
        runtime = CudaRuntime(to_half(network), architecture, self._tags, self._device)
        features = self._features(architecture)
        tiles = features.tiles()
        batches = [
            (
                runtime.replays[shape],
                as_tensors(pad_chunk(architecture, features, [tiles[i] for i in indices], shape)),
            )
            for shape, indices in plan_chunks(features.sizes.tolist(), chunk_shapes(architecture))
        ]
        pages = sum(len(document.pages) for document in self._documents)
        whole = pages * self._calls_per_s(lambda: runtime.run(features))
        return self._rates(batches, pages) | {"pages_per_s_with_padding": whole}

    def _peer(self, peer: nn.Module, inputs: Sequence[Tensor], pages: float) -> Figures:
        peer.to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        resident = [tensor.to(self._device, copy=True) for tensor in inputs]
        return self._rates([(Replay(peer, resident), inputs)], pages)

    def _rates(self, batches: Sequence[tuple[Replay, Sequence[Tensor]]], pages: float) -> Figures:
        if self._device.type == "cuda":  # pinned beforehand, or a large input pays for a copy
            batches = [(replay, [t.pin_memory() for t in inputs]) for replay, inputs in batches]
        # In this order, so that the inputs left on the device are real pages.
        moved = self._calls_per_s(lambda: [replay(inputs) for replay, inputs in batches])
        resident = self._calls_per_s(lambda: [replay.launch() for replay, _ in batches])
        return {"pages_per_s": pages * resident, "pages_per_s_with_transfers": pages * moved}

    def _calls_per_s(self, work: Callable[[], object]) -> float:
        """The first call is not counted."""
        ends: list[float] = []
        while len(ends) < 2 or ends[-1] - ends[0] < self._scale.seconds:
            work()
            wait(self._device)
            ends.append(time.perf_counter())
        return (len(ends) - 1) / (ends[-1] - ends[0])


def run(
    device: torch.device,
    scale: Scale,
    models: Sequence[str | Path] = (DEFAULT,),
    repository: Path | None = None,
    tritonserver: Path | None = None,
) -> bool:
    """Print every part's line. Returns whether all of them ran."""
    benchmark = Benchmark(device, scale)
    parts: dict[str, Callable[[], Figures]] = {
        "machine": benchmark.machine,
        **{f"parity of {model}": partial(benchmark.parity, model) for model in models},
        "compact": benchmark.compact,
        "paper": benchmark.paper,
        "dense paper": benchmark.dense_paper,
        "LayoutLM-base": benchmark.layoutlm,
        "through Triton": partial(benchmark.triton, repository, tritonserver),
    }
    complete = True
    for name, part in parts.items():
        try:
            with TensorCores() if device.type == "cpu" else nullcontext():
                figures = part()
        except Exception as error:
            traceback.print_exc()
            figures, complete = {"error": f"{type(error).__name__}: {error}"}, False
        print(msgspec.json.encode({"part": name} | figures).decode(), flush=True)
    return complete


def main() -> None:
    """Run on the first GPU."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=[DEFAULT], help="checkpoints for the gate")
    parser.add_argument("--repository", type=Path, help="serve this, such as a TensorRT export")
    parser.add_argument("--tritonserver", type=Path, help="as for `tokengrid serve`")
    options = parser.parse_args()
    if not torch.cuda.is_available():
        parser.error(f"PyTorch {torch.__version__} finds no GPU")
    sys.exit(not run(torch.device("cuda"), Scale(), **vars(options)))


if __name__ == "__main__":
    main()
