"""LayoutLM-base on a CPU, from a page's words to the tags of their pieces."""

import copy
import importlib
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from threading import get_ident

import torch
from huggingface_hub import hf_hub_download
from tokenizers import BertWordPieceTokenizer
from torch import Tensor

from benchmarks.arrangements import Rate, Reader, open_session, time_arrangements
from benchmarks.cache import cached
from benchmarks.peers import LayoutLm, layoutlm_windows
from tokengrid.document import Page
from tokengrid.readers.ocr.runtime import Request, compile_graph, read_graph
from tokengrid.runtimes.onnx import import_onnxruntime

MODEL = "microsoft/layoutlm-base-uncased"

_INPUTS = ("ids", "boxes")


class _Unpadded(torch.nn.Module):
    """A window with no padding needs no mask."""

    def __init__(self, peer: LayoutLm) -> None:
        super().__init__()
        self.model = peer.model
        self.eval()

    def forward(self, ids: Tensor, boxes: Tensor) -> Tensor:
        logits: Tensor = self.model(input_ids=ids, bbox=boxes).logits
        return logits.softmax(-1)


class CpuLayoutLm:
    """With its own vocabulary, which is downloaded once, and each window only as long as needed."""

    def __init__(self, tags: int) -> None:
        tokenizer = BertWordPieceTokenizer(hf_hub_download(MODEL, "vocab.txt"))
        self._spell = cache(lambda text: tokenizer.encode(text, add_special_tokens=False).ids)
        self._network = _Unpadded(LayoutLm(tags))
        self._name = f"layoutlm-{tags}"

    def windows(self, page: Page) -> list[tuple[Tensor, Tensor]]:
        """The ids and boxes of each window."""
        ids, boxes, mask = layoutlm_windows([page], self._spell)
        lengths = mask.sum(1).tolist()
        return [(ids[None, i, :n], boxes[None, i, :n]) for i, n in enumerate(lengths)]

    def gflop(self, pages: Sequence[Page]) -> float:
        """Of a page, on average: the matrix products of the layers."""
        config = self._network.model.config
        width, inner = config.hidden_size, config.intermediate_size
        lengths = [ids.shape[1] for page in pages for ids, _ in self.windows(page)]
        layer = sum(4 * n * width * (2 * width + inner + n) for n in lengths)
        return float(config.num_hidden_layers * layer / len(pages) / 1e9)

    def rates(self, pages: Sequence[Page], cores: int) -> Iterator[Rate]:
        """On each runtime, in each arrangement."""
        fp32 = cached(f"{self._name}-fp32.onnx", partial(self._export, pages[0]))
        int8 = cached(f"{self._name}-int8.onnx", partial(_quantise, fp32))
        runtimes: dict[str, Callable[[int], Reader]] = {
            "PyTorch FP32": self._on_pytorch,
            "ONNX Runtime FP32": partial(self._on_onnx, fp32),
            "ONNX Runtime int8": partial(self._on_onnx, int8),
        }
        if torch.cpu.get_capabilities().get("avx512_bf16"):
            runtimes["PyTorch bf16"] = partial(self._on_pytorch, dtype=torch.bfloat16)
            runtimes["OpenVINO bf16"] = partial(self._on_openvino, fp32)
        for runtime, open_reader in runtimes.items():
            yield from time_arrangements(runtime, open_reader, pages, cores)

    def _on_pytorch(self, _: int, dtype: torch.dtype = torch.float32) -> Reader:
        network = copy.deepcopy(self._network).to(dtype)
        return lambda page: [network(*window) for window in self.windows(page)]

    def _on_openvino(self, path: Path, threads: int) -> Reader:
        @cache
        def request(_thread: int) -> Request:
            graph = read_graph(path)
            return compile_graph(graph.get_results(), graph.get_parameters(), threads)

        return lambda page: [
            request(get_ident()).infer([*map(Tensor.numpy, window)])
            for window in self.windows(page)
        ]

    def _on_onnx(self, graph: Path, threads: int) -> Reader:
        session = open_session(graph, threads)
        return lambda page: [
            session.run(None, dict(zip(_INPUTS, map(Tensor.numpy, window), strict=True)))
            for window in self.windows(page)
        ]

    def _export(self, page: Page, path: Path) -> None:
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                self._network,
                self.windows(page)[0],
                path,
                input_names=_INPUTS,
                dynamic_shapes=[{1: "tokens"}] * len(_INPUTS),
                external_data=False,
                verbose=False,
            )


def _quantise(source: Path, path: Path) -> None:
    quantization = importlib.import_module(".quantization", import_onnxruntime().__name__)
    quantization.quantize_dynamic(source, path, op_types_to_quantize=["MatMul"])
