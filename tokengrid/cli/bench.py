"""`tokengrid bench`: a load test of a server."""

import math
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import msgspec
import typer
from typer import Argument, Option

from tokengrid import limits
from tokengrid.cli import server_options as shared
from tokengrid.errors import TokengridError
from tokengrid_client.load import LoadGenerator, Measurement, Target, highest_holding, sweep
from tokengrid_client.load.corpus import describe, generated_documents, read_documents
from tokengrid_client.load.report import Report, load_name, render

_LOAD, _OUT = "Load", "Output"
_PLOT_SUFFIXES = (".png", ".svg", ".pdf")
_WARM_UP_REQUESTS = 16
_DAY_S = 86_400


def _load(help: str, least: float, most: float) -> object:
    def check(given: float | list[float] | None) -> object:
        values = given if isinstance(given, list) else [given]
        if any(value is not None and math.isnan(value) for value in values):
            raise typer.BadParameter("nan is no number")  # and passes any range
        return given

    return Option(help=help, min=least, max=most, callback=check, rich_help_panel=_LOAD)


def _server(help: str, metavar: str) -> object:
    return Option(help=help, metavar=metavar, rich_help_panel=shared.PANEL)


def run(
    paths: Annotated[
        list[Path] | None,
        Argument(help="Files and folders to send. Without any, generated invoices.", exists=True),
    ] = None,
    server: Annotated[
        str | None, _server("Its gRPC address. Without one, a server is started.", "HOST:PORT")
    ] = None,
    metrics: Annotated[
        list[str] | None, _server("Its Prometheus metrics; repeat for each replica.", "URL")
    ] = None,
    tls: shared.UseTls = False,
    tls_ca: shared.TlsCa = None,
    tls_cert: shared.TlsCert = None,
    tls_key: shared.TlsKey = None,
    tls_server_name: shared.TlsServerName = None,
    header: shared.Headers = None,
    concurrency: Annotated[
        list[int] | None, _load("A closed loop with these requests in flight. Repeats.", 1, 2**16)
    ] = None,
    rate: Annotated[
        list[float] | None, _load("An open loop of these pages a second. Repeats.", 1, 10**6)
    ] = None,
    seconds: Annotated[float, _load("The length of each level.", 0.1, _DAY_S)] = 5,
    warm_up: Annotated[float, _load("Seconds of load before the first level.", 0, _DAY_S)] = 2,
    p99: Annotated[float, _load("Name the highest rate within this p99, in ms.", 1, 10**6)] = 250,
    timeout: Annotated[float, _load("The deadline of a request, in seconds.", 0.1, _DAY_S)] = 30,
    documents: Annotated[int, _load("Generate this many, or read at most these.", 1, 10**5)] = 500,
    documents_per_request: Annotated[
        int, _load("Documents in each request.", 1, limits.MAX_REQUEST_DOCUMENTS)
    ] = 4,
    processes: Annotated[
        int | None, _load("Sending processes. By default one for four cores.", 1, 256)
    ] = None,
    json: Annotated[
        Path | None, Option(help="Write all figures to this file.", rich_help_panel=_OUT)
    ] = None,
    plot: Annotated[
        Path | None,
        Option(help="Draw latency against throughput: .png, .svg or .pdf.", rich_help_panel=_OUT),
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace existing output.", rich_help_panel=_OUT)
    ] = False,
) -> None:
    """Measure a server's pages a second and latency, from idle to overload.

    Exits with 0 when some level held the p99, 1 when none did, and 2 for a wrong call.
    """
    security = shared.choose_tls(tls, tls_ca, tls_cert, tls_key, tls_server_name)
    target = Target(server or "", security, shared.parse_headers(header), timeout, metrics or ())
    if server is None and (security or header or metrics):
        raise TokengridError("--tls, --header and --metrics need --server")
    _check_outputs(json, plot, overwrite)
    _tell("Reading the files." if paths else "Generating invoices.")
    corpus = read_documents(paths, documents) if paths else generated_documents(documents)
    with ExitStack() as stack:
        if server is None:
            target = _start_server(target, stack)
        load = LoadGenerator(
            target, corpus, documents_per_request=documents_per_request, processes=processes
        )
        stack.enter_context(load)
        if warm_up:
            load.closed_loop(max(_WARM_UP_REQUESTS, load.processes), warm_up)
        measurements = _collect(_levels(load, concurrency or [], rate or [], seconds, p99))
    report = Report(
        server=target.address,
        corpus=describe(corpus),
        documents_per_request=documents_per_request,
        processes=load.processes,
        p99_limit_ms=p99,
        highest_holding=highest_holding(measurements, p99),
        measurements=measurements,
    )
    print(render(report))
    _save(report, json, plot)
    raise typer.Exit(0 if report.highest_holding else 1)


def _start_server(target: Target, stack: ExitStack) -> Target:
    if sys.platform != "linux":
        raise TokengridError("Triton runs only on Linux: name a server with --server")
    from tokengrid.serving.launcher import Server

    _tell("Starting a server, which shares this machine's cores with the load.")
    server = stack.enter_context(Server())
    metrics = [f"http://{server.metrics_address}/metrics"]
    return replace(target, address=server.grpc_address, metrics=metrics)


def _levels(
    load: LoadGenerator, concurrencies: list[int], rates: list[float], seconds: float, p99_ms: float
) -> Iterator[Measurement]:
    if not concurrencies and not rates:
        yield from sweep(load, seconds, p99_ms)
    yield from (load.closed_loop(concurrency, seconds) for concurrency in concurrencies)
    yield from (load.open_loop(rate, seconds) for rate in rates)


def _collect(levels: Iterator[Measurement]) -> list[Measurement]:
    """Ctrl-C ends the test, and keeps the levels that are finished."""
    measurements = []
    try:
        for measurement in levels:
            measurements.append(measurement)
            _tell(f"{load_name(measurement)}: {measurement.pages_per_s:,.0f} pages/s")
    except KeyboardInterrupt:
        if not measurements:
            raise
        _tell("Interrupted.")
    return measurements


def _check_outputs(json: Path | None, plot: Path | None, overwrite: bool) -> None:
    """Before the test, whose minutes a mistake would waste."""
    if plot and plot.suffix.lower() not in _PLOT_SUFFIXES:
        raise TokengridError(f"--plot takes a name that ends in {', '.join(_PLOT_SUFFIXES)}")
    for path in filter(None, (json, plot)):
        if not path.parent.is_dir() or path.is_dir():
            raise TokengridError(f"cannot write {path}: it is no file in an existing folder")
        if path.exists() and not overwrite:
            raise TokengridError(f"{path} exists; add --overwrite to replace it")


def _save(report: Report, json: Path | None, plot: Path | None) -> None:
    try:
        if json:
            json.write_bytes(msgspec.json.format(msgspec.json.encode(report)) + b"\n")
        if plot:
            from tokengrid_client.load.plot import draw

            title = f"{report.server}; documents a request: {report.documents_per_request}"
            draw(report.measurements, plot, report.p99_limit_ms, title)
    except OSError as error:
        raise TokengridError(f"cannot write {error.filename}: {error.strerror}") from None


def _tell(message: str) -> None:
    print(message, file=sys.stderr)
