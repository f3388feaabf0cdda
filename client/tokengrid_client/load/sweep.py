"""From idle to overload: the levels of load that show what a server can do."""

from collections.abc import Iterator, Sequence

from tokengrid_client.load.generator import Load
from tokengrid_client.load.measurement import Measurement

CONCURRENCIES = (1, 4, 16, 64)
SHARES = (0.25, 0.5, 0.7, 0.85, 1.0)  # of the closed loops' best rate

_HALVINGS = 2


def sweep(
    load: Load, seconds: float, p99_ms: float, concurrencies: Sequence[int] = CONCURRENCIES
) -> Iterator[Measurement]:
    """Closed loops find the capacity. Open loops rise to it, then close in on `p99_ms`."""
    capacity = 0.0
    for concurrency in concurrencies:
        measurement = load.closed_loop(concurrency, seconds)
        capacity = max(capacity, measurement.pages_per_s)
        yield measurement
    if not capacity:
        return
    rates = [share * capacity for share in SHARES]
    held = 0.0
    for rate in rates:
        measurement = load.open_loop(rate, seconds)
        held = rate if measurement.holds(p99_ms) else held
        yield measurement
    missed = min((rate for rate in rates if rate > held), default=None)
    if missed is None:
        return
    for _ in range(_HALVINGS):
        rate = (held + missed) / 2
        measurement = load.open_loop(rate, seconds)
        held, missed = (rate, missed) if measurement.holds(p99_ms) else (held, rate)
        yield measurement
