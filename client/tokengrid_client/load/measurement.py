"""The figures of one level of load."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from tokengrid_client.load.sender import Tally
from tokengrid_client.load.stages import ServerTime


class Latency(Struct, frozen=True):
    """Of some of a level's requests."""

    requests: int
    p50_ms: float
    p95_ms: float
    p99_ms: float


class Measurement(Struct, frozen=True, kw_only=True):
    """A closed loop has a `concurrency`, and an open one an offered rate.

    Latencies are those of the answered requests, and None if there were none.
    """

    concurrency: int | None
    offered_pages_per_s: float | None
    seconds: float  # until the last reply
    requests: int  # answered or not
    pages: int  # of the documents that got a result
    pages_per_s: float
    p50_ms: float | None
    p95_ms: float | None
    p99_ms: float | None
    failed_requests: dict[str, int]  # by gRPC status or the API's code, or `not_sent`
    failed_documents: dict[str, int]  # by error code, within answered requests
    generator_cpu_s: float
    generator_busy: float  # the share of a core that the busiest sending process took
    generator_lag_p99_ms: float  # how late the requests left
    server: ServerTime | None = None
    by_kind: dict[str, Latency] = {}  # the API's answers: `text`, `scan` and `archive`
    failures: Latency | None = None  # how soon the failed requests ended

    @property
    def judged_p99_ms(self) -> float | None:
        """That of the text files where there are any, since OCR alone outlasts most limits."""
        return self.by_kind["text"].p99_ms if "text" in self.by_kind else self.p99_ms

    def holds(self, p99_ms: float) -> bool:
        """Whether pages were read, no request failed, and the p99 is at most this."""
        in_time = self.judged_p99_ms is not None and self.judged_p99_ms <= p99_ms
        return in_time and self.pages > 0 and not self.failed_requests


def summarise(
    tallies: Sequence[Tally], concurrency: int | None, offered_pages_per_s: float | None
) -> Measurement:
    """Join the tallies of processes that ran side by side."""
    latencies_s = [latency for tally in tallies for latency in tally.latencies_s]
    lags_s = [lag for tally in tallies for lag in tally.lags_s]
    failures_s = [latency for tally in tallies for latency in tally.failure_latencies_s]
    by_kind_s: dict[str, list[float]] = defaultdict(list)
    for tally in tallies:
        for kind, latencies in tally.latencies_by_kind_s.items():
            by_kind_s[kind] += latencies
    seconds = max(tally.seconds for tally in tallies)
    pages = sum(tally.pages for tally in tallies)
    return Measurement(
        concurrency=concurrency,
        offered_pages_per_s=offered_pages_per_s,
        seconds=seconds,
        requests=len(lags_s),
        pages=pages,
        pages_per_s=pages / seconds,
        p50_ms=_percentile_ms(latencies_s, 50),
        p95_ms=_percentile_ms(latencies_s, 95),
        p99_ms=_percentile_ms(latencies_s, 99),
        failed_requests=dict(sum((tally.failed_requests for tally in tallies), Counter())),
        failed_documents=dict(sum((tally.failed_documents for tally in tallies), Counter())),
        generator_cpu_s=sum(tally.cpu_s for tally in tallies),
        generator_busy=max(tally.cpu_s / tally.seconds for tally in tallies),
        generator_lag_p99_ms=_percentile_ms(lags_s, 99) or 0,
        by_kind={kind: _latency(by_kind_s[kind]) for kind in sorted(by_kind_s, reverse=True)},
        failures=_latency(failures_s) if failures_s else None,
    )


def highest_holding(measurements: Sequence[Measurement], p99_ms: float) -> Measurement | None:
    """The fastest of those that hold `p99_ms`.

    A closed loop eases off when the server stalls, so it counts only where no open loop ran.
    """
    candidates = [m for m in measurements if not m.concurrency] or measurements
    holding = [m for m in candidates if m.holds(p99_ms)]
    return max(holding, key=lambda m: m.pages_per_s, default=None)


def _latency(seconds: Sequence[float]) -> Latency:
    p50, p95, p99 = (_percentile_ms(seconds, percent) or 0 for percent in (50, 95, 99))
    return Latency(len(seconds), p50, p95, p99)


def _percentile_ms(seconds: Sequence[float], percent: int) -> float | None:
    """Always a time that was seen: of under 100 requests, the p99 is the slowest."""
    if not seconds:
        return None
    return 1000 * float(np.percentile(seconds, percent, method="inverted_cdf"))
