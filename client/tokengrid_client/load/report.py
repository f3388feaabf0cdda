"""The report of a load test, as JSON and as Markdown tables."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from tokengrid_client.load import Measurement
from tokengrid_client.load.corpus import Corpus, Files
from tokengrid_client.load.markdown import table

FORMAT_VERSION = 1

# Past this share of a core, a Python process sends late and reads its replies late.
_GENERATOR_LIMIT = 0.7
_FEWEST_FOR_P99 = 100


class Report(Struct, frozen=True, kw_only=True):
    """`highest_holding` is the measurement with the highest rate within `p99_limit_ms`."""

    format_version: int = FORMAT_VERSION
    server: str
    corpus: Corpus | Files
    documents_per_request: int
    processes: int
    p99_limit_ms: float
    highest_holding: Measurement | None
    measurements: list[Measurement]


def render(report: Report) -> str:
    """All of the report, for a terminal or a Markdown file."""
    parts = [
        f"Sent {report.documents_per_request} to a request, of these {report.corpus}.",
        latency_table(report.measurements),
        *kind_table(report.measurements),
        *_stage_table(report.measurements),
        *_cautions(report.measurements),
        verdict(report.highest_holding, report.p99_limit_ms),
    ]
    return "\n\n".join(parts)


def latency_table(measurements: Sequence[Measurement]) -> str:
    """A row for each level of load."""
    rows = [
        (
            load_name(m),
            f"{m.requests:,}",
            f"{m.pages_per_s:,.0f}",
            *_times(m.p50_ms, m.p95_ms, m.p99_ms),
            ", ".join(_errors(m)) or "0",
        )
        for m in measurements
    ]
    return table(("load", "requests", "pages/s", "p50 ms", "p95 ms", "p99 ms", "errors"), rows)


def kind_table(measurements: Sequence[Measurement]) -> Iterator[str]:
    """The latencies of text files, scans and failures apart, if a level has more than one."""
    levels = [
        (load_name(m), m.by_kind | ({"failed": m.failures} if m.failures else {}))
        for m in measurements
    ]
    if any(len(kinds) > 1 for _, kinds in levels):
        rows = [
            (load, kind, f"{of.requests:,}", *_times(of.p50_ms, of.p95_ms, of.p99_ms))
            for load, kinds in levels
            for kind, of in kinds.items()
        ]
        yield table(("load", "kind", "requests", "p50 ms", "p95 ms", "p99 ms"), rows)


def verdict(best: Measurement | None, p99_ms: float) -> str:
    """The sentence that names the highest rate."""
    if best is None:
        return f"No level held a p99 of {p99_ms:g} ms without a failed request."
    of = " of text files" if len(best.by_kind) > 1 and "text" in best.by_kind else ""
    return (
        f"Highest rate with a p99{of} within {p99_ms:g} ms: {best.pages_per_s:,.0f} pages/s "
        f"({load_name(best)}, p99 {best.judged_p99_ms:,.1f} ms)."
    )


def load_name(measurement: Measurement) -> str:
    """Such as `16 in flight` or `250 pages/s offered`."""
    if measurement.concurrency:
        return f"{measurement.concurrency} in flight"
    return f"{measurement.offered_pages_per_s:,.0f} pages/s offered"


def _times(*milliseconds: float | None) -> list[str]:
    return ["-" if ms is None else f"{ms:,.1f}" for ms in milliseconds]


def _errors(measurement: Measurement) -> Iterator[str]:
    for cause, count in measurement.failed_requests.items():
        yield f"{count:,} {cause}"
    for cause, count in measurement.failed_documents.items():
        yield f"{count:,} {cause} (documents)"


def _stage_table(measurements: Sequence[Measurement]) -> Iterator[str]:
    timed = [(load_name(m), m.server) for m in measurements if m.server]
    if timed:
        rows = [
            (
                load,
                *(f"{stage.ms_per_page:,.2f} ({stage.busy:.0%})" for stage in server.stages),
                f"{sum(stage.queue_ms for stage in server.stages):,.1f}",
                f"{server.batch_pages:,.1f}",
            )
            for load, server in timed
        ]
        steps = [stage.name for stage in timed[0][1].stages]
        yield "In the server: each step's ms a page, and the share of the time that it was busy."
        yield table(("load", *steps, "queues ms", "pages a batch"), rows)


def _cautions(measurements: Sequence[Measurement]) -> Iterator[str]:
    if any(m.generator_busy > _GENERATOR_LIMIT for m in measurements):
        yield "A sending process was nearly always busy, and may be the limit. Raise --processes."
    if any(m.requests < _FEWEST_FOR_P99 for m in measurements):
        yield f"With under {_FEWEST_FOR_P99} requests, the p99 is the slowest one. Raise --seconds."
