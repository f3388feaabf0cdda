"""Tokengrid beside LayoutLM and the paper's network, on the same pages and cores.

python -m benchmarks.throughput [--part NAME]... [--files DIR] [--plot PATH]
"""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Annotated

import msgspec
import typer
from typer import Option

from benchmarks import embedded, served
from benchmarks.conditions import conditions
from benchmarks.embedded import DOCUMENTS_PER_REQUEST, WARM_UP
from benchmarks.pages import DOCUMENTS, cached_documents, representatives
from tokengrid.document import Document
from tokengrid.network.checkpoint import DEFAULT, Checkpoint, load_checkpoint
from tokengrid.resources import usable_cores
from tokengrid.serving.launcher import Server, Settings
from tokengrid_client.load import LoadGenerator, highest_holding, sweep
from tokengrid_client.load.corpus import describe, read_documents
from tokengrid_client.load.markdown import table
from tokengrid_client.load.report import latency_table, verdict

_P99_MS = 250
_COUNTED_PAGES = 50  # whose operations stand for all

_SERVED = "Tokengrid through Triton"
_EMBEDDED = "Tokengrid embedded, one `Extractor`"
_EMBEDDED_WIDE = "Tokengrid embedded, a process a core"
_LAYOUTLM = "LayoutLM-base, FP32"
_FASTEST_LAYOUTLM = "LayoutLM-base, at its fastest precision"
_DENSE = "the paper as written"
_PRESET = "the `paper` preset, embedded"
_RATIOS = [
    *(
        (_SERVED, other)
        for other in (_LAYOUTLM, _FASTEST_LAYOUTLM, _DENSE, _EMBEDDED, _EMBEDDED_WIDE)
    ),
    (_PRESET, _DENSE),
]


class Part(StrEnum):
    """Each is a method of `Benchmark`. They run in this order."""

    SERVED = "served"
    LATENCY = "latency"
    MEMORY = "memory"
    EMBEDDED = "embedded"
    STEPS = "steps"
    LAYOUTLM = "layoutlm"
    PAPER = "paper"
    FLOOR = "floor"


@dataclass
class Benchmark:
    """Each part yields paragraphs of Markdown. Parts that need PyTorch import it themselves."""

    checkpoint: Checkpoint
    documents: list[Document]
    seconds: float
    peer_pages: int
    memory_pages: int
    plot: Path | None
    cores: int = field(default_factory=usable_cores)
    rates: dict[str, float] = field(default_factory=dict)
    gflop: dict[str, float] = field(default_factory=dict)  # a page
    serving: ExitStack = field(default_factory=ExitStack)

    def served(self) -> Iterator[str]:
        """Through Triton"""
        server, load = self._serving
        # From the far end, so that the server has seen none of these pages.
        with served.load_on(server, self._payloads[::-1], documents_per_request=1) as single:
            idle = single.closed_loop(1, self.seconds / 4)
        busy, cpu_ms = served.at_capacity(server, load, self.seconds)
        self.rates[_SERVED] = busy.pages_per_s
        used, total = served.memory(server), sum(cpu_ms.values())
        yield f"{DOCUMENTS_PER_REQUEST} documents a request, with the client on the same cores."
        yield latency_table([busy])
        rows = [(name, f"{ms:.2f}", f"{ms / total:.0%}") for name, ms in cpu_ms.items()]
        yield table(("process", "CPU ms a page", "share"), [*rows, ("all", f"{total:.2f}", "")])
        yield f"Memory after that: {used.rss:,.0f} MB RSS, {used.pss:,.0f} MB PSS."
        yield "One document at a time, on an idle server:"
        yield latency_table([idle])

    def latency(self) -> Iterator[str]:
        """Latency against throughput"""
        levels = list(sweep(self._serving[1], self.seconds / 2, _P99_MS, (1, 4, 16, 32)))
        yield latency_table(levels)
        yield verdict(highest_holding(levels, _P99_MS), _P99_MS)
        if self.plot:
            from tokengrid_client.load.plot import draw

            title = f"{self.cores} cores with the client, {DOCUMENTS_PER_REQUEST} documents"
            draw(levels, self.plot, _P99_MS, f"{title} a request")

    def memory(self) -> Iterator[str]:
        """The server's memory over a long run"""
        sizes = served.memory_over(*self._serving, self.memory_pages, self.seconds / 2)
        rows = [(f"{pages:,}", f"{used.rss:,.0f}", f"{used.pss:,.0f}") for pages, used in sizes]
        yield table(("pages", "RSS MB", "PSS MB"), rows)

    def embedded(self) -> Iterator[str]:
        """Embedded"""
        self.serving.close()
        work = self.checkpoint.path, self._payloads, self.seconds
        self.rates[_EMBEDDED] = embedded.one_extractor(*work)
        self.rates[_EMBEDDED_WIDE] = embedded.an_extractor_a_core(*work, self.cores)
        rows = [(name, f"{self.rates[name]:,.1f}") for name in (_EMBEDDED, _EMBEDDED_WIDE)]
        yield table(("from JSON to results", "pages/s"), rows)

    def steps(self) -> Iterator[str]:
        """The steps on one core"""
        spent = embedded.step_milliseconds(self.checkpoint, self._payloads, self.seconds / 2)
        spent["all Python: preprocess and decode"] = spent["preprocess"] + spent["decode"]
        yield table(("step", "CPU ms a page"), [(step, f"{ms:.2f}") for step, ms in spent.items()])

    def layoutlm(self) -> Iterator[str]:
        """LayoutLM-base"""
        from benchmarks.layoutlm import CpuLayoutLm

        peer = CpuLayoutLm(len(self.checkpoint.schema.tags))
        pages = representatives(self.documents, self.peer_pages)
        rates = list(peer.rates(pages, self.cores))
        self.rates[_LAYOUTLM] = max(r.pages_per_s for r in rates if "FP32" in r.runtime)
        self.rates[_FASTEST_LAYOUTLM] = max(r.pages_per_s for r in rates)
        self.gflop[_LAYOUTLM] = peer.gflop(pages)
        lengths = [ids.shape[1] for page in pages for ids, _ in peer.windows(page)]
        yield (
            f"{len(pages)} of the pages, at even steps of density: {sum(lengths) / len(pages):.0f} "
            f"tokens in {len(lengths) / len(pages):.2f} windows a page, none padded. In one "
            "process, and with no decoding. The weights are untrained; speed does not depend on "
            "them."
        )
        rows = [(r.runtime, r.arrangement, f"{r.pages_per_s:.2f}") for r in rates]
        yield table(("runtime", "threads", "pages/s"), rows)

    def paper(self) -> Iterator[str]:
        """The paper's network"""
        from benchmarks.floor import network_gflop
        from benchmarks.paper import CpuPaper

        paper = CpuPaper(self.checkpoint)
        # Its cost hardly depends on the page, so a few do. Each core gets as many.
        rounds = max(1, self.peer_pages // (4 * self.cores))
        pages = representatives(self.documents, rounds * self.cores)
        rates = list(paper.dense_rates(pages, self.cores))
        self.rates[_DENSE] = max(rate.pages_per_s for rate in rates)
        self.rates[_PRESET] = paper.preset_rate(pages, self.cores)
        self.gflop[_DENSE] = paper.dense_gflop()
        self.gflop[_PRESET] = network_gflop(paper.checkpoint, pages)
        yield f"{len(pages)} pages. The weights are untrained; speed does not depend on them."
        rows = [(f"{_DENSE}, {r.runtime}, {r.arrangement}", f"{r.pages_per_s:.2f}") for r in rates]
        yield table(("system", "pages/s"), [*rows, (_PRESET, f"{self.rates[_PRESET]:.2f}")])
        yield f"The parity gate {paper.parity(pages[: self.cores], self.cores)}."

    def floor(self) -> Iterator[str]:
        """The floor"""
        from benchmarks.floor import matrix_gflops, network_gflop

        pages = representatives(self.documents, _COUNTED_PAGES)
        self.gflop[_SERVED] = network_gflop(self.checkpoint, pages)
        gflops = matrix_gflops(self.cores, self.seconds / 4)
        yield f"Large FP32 matrix products reach {gflops:,.0f} GFLOP/s on these cores."
        rows = [
            (
                name,
                f"{gflop:,.2f}",
                f"{1000 * gflop / gflops:,.2f}",
                f"{gflops / gflop:,.1f}",
                f"{self.rates[name] * gflop / gflops:.0%}" if name in self.rates else "-",
            )
            for name, gflop in sorted(self.gflop.items(), key=lambda pair: pair[1])
        ]
        yield table(("system", "GFLOP a page", "least ms a page", "most pages/s", "reached"), rows)

    def summary(self) -> Iterator[str]:
        """Side by side"""
        rates = self.rates
        yield table(("system", "pages/s"), [(name, f"{rate:,.1f}") for name, rate in rates.items()])
        rows = [(a, b, f"{rates[a] / rates[b]:,.2f}") for a, b in _RATIOS if {a, b} <= set(rates)]
        if rows:
            yield table(("pages/s of", "over that of", "ratio"), rows)

    @cached_property
    def _payloads(self) -> list[bytes]:
        return [msgspec.json.encode(document) for document in self.documents]

    @cached_property
    def _serving(self) -> tuple[Server, LoadGenerator]:
        settings = Settings(model=self.checkpoint.path, device="cpu")
        server = self.serving.enter_context(Server(settings))
        load = served.load_on(server, self._payloads, DOCUMENTS_PER_REQUEST)
        self.serving.enter_context(load).closed_loop(served.CONCURRENCY, WARM_UP * self.seconds)
        return server, load


def main(
    part: Annotated[
        list[Part] | None, Option(help="Run only these. By default, all but memory.")
    ] = None,
    files: Annotated[
        Path | None, Option(exists=True, help="Your own invoices, in place of generated ones.")
    ] = None,
    documents: Annotated[int, Option(min=1, help="Generate so many, or read at most.")] = DOCUMENTS,
    model: Annotated[str, Option(help="A checkpoint's folder.")] = DEFAULT,
    seconds: Annotated[float, Option(min=0.1, help="Of each of Tokengrid's rates.")] = 8,
    peer_pages: Annotated[int, Option(min=1, help="Pages for each run of LayoutLM.")] = 12,
    memory_pages: Annotated[int, Option(min=1, help="For --part memory.")] = 100_000,
    plot: Annotated[Path | None, Option(help="Draw latency against throughput here.")] = None,
) -> None:
    """Print Markdown. The first run also downloads LayoutLM's vocabulary and fills build/."""
    checkpoint = load_checkpoint(model)
    print(conditions(checkpoint))
    corpus = read_documents([files], documents) if files else cached_documents(documents)
    distinct = len({word.text for d in corpus for page in d.pages for word in page.words})
    print(f"- {describe(corpus)}; {distinct:,} distinct words")
    benchmark = Benchmark(checkpoint, corpus, seconds, peer_pages, memory_pages, plot)
    with benchmark.serving:
        for name in Part:
            if name in part if part else name is not Part.MEMORY:
                _print(benchmark, name)
    if benchmark.rates:
        _print(benchmark, "summary")


def _print(benchmark: Benchmark, name: str) -> None:
    method = getattr(benchmark, name)
    print(f"\n## {method.__doc__}", *method(), sep="\n\n", flush=True)


if __name__ == "__main__":
    typer.run(main)
