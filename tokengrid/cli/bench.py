"""`tokengrid bench`: a load test of Triton or of the HTTP API."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Annotated

import msgspec
import typer
from typer import Argument, Option

from tokengrid import limits
from tokengrid.batch.walk import walk
from tokengrid.cli import server_options as shared
from tokengrid.errors import TokengridError
from tokengrid.readers import File
from tokengrid_client import Tls
from tokengrid_client.load import (
    ApiLoadGenerator,
    ApiTarget,
    LoadGenerator,
    Measurement,
    Target,
    highest_holding,
    sweep,
)
from tokengrid_client.load.corpus import (
    Corpus,
    Files,
    describe,
    generated_documents,
    generated_files,
    read_documents,
)
from tokengrid_client.load.generator import Load
from tokengrid_client.load.report import Report, load_name, render

_LOAD, _OUT = "Load", "Output"
_PLOT_SUFFIXES = (".png", ".svg", ".pdf")
_WARM_UP_REQUESTS = 16
_DAY_S = 86_400
_KEY_VARIABLE = "TOKENGRID_API_KEY"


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
        str | None, _server("Triton's gRPC address. By default one is started.", "HOST:PORT")
    ] = None,
    api: Annotated[
        str | None, _server(f"Post files to this HTTP API, with the key in {_KEY_VARIABLE}.", "URL")
    ] = None,
    metrics: Annotated[
        list[str] | None, _server("Triton's Prometheus metrics; repeat for each replica.", "URL")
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
        int | None, _load("By default 4, or 1 with --api.", 1, limits.MAX_REQUEST_DOCUMENTS)
    ] = None,
    scans: Annotated[
        float, _load("With --api, this share of generated files are scans.", 0, 1)
    ] = 0,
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
    headers = shared.parse_headers(header)
    _check_target(server, api, security, bool(header or metrics))
    if scans and (paths or not api):
        raise TokengridError("--scans is for generated files: give --api, and no paths")
    _check_outputs(json, plot, overwrite)
    per_request = documents_per_request or (1 if api else 4)
    _tell("Reading the files." if paths else "Generating invoices.")
    load: Load
    corpus: Corpus | Files
    with ExitStack() as stack:
        if api:
            address = api
            key = os.environ.get(_KEY_VARIABLE, "").strip()
            headers |= {"X-Api-Key": key} if key else {}
            load = ApiLoadGenerator(
                ApiTarget(api, tls_ca, headers, timeout, metrics or ()),
                _files(paths, documents, scans),
                files_per_request=per_request,
                processes=processes,
            )
            corpus = load.files
        else:
            sent = read_documents(paths, documents) if paths else generated_documents(documents)
            target = Target(server or "", security, headers, timeout, metrics or ())
            target = target if server else _start_server(target, stack)
            address, corpus = target.address, describe(sent)
            load = LoadGenerator(
                target, sent, documents_per_request=per_request, processes=processes
            )
        stack.enter_context(load)
        if warm_up:
            load.closed_loop(max(_WARM_UP_REQUESTS, load.processes), warm_up)
        measurements = _collect(_levels(load, concurrency or [], rate or [], seconds, p99))
    report = Report(
        server=address,
        corpus=corpus,
        documents_per_request=per_request,
        processes=load.processes,
        p99_limit_ms=p99,
        highest_holding=highest_holding(measurements, p99),
        measurements=measurements,
    )
    print(render(report))
    _save(report, json, plot)
    raise typer.Exit(0 if report.highest_holding else 1)


def _check_target(server: str | None, api: str | None, tls: Tls | None, extras: bool) -> None:
    if server and api:
        raise TokengridError("give either --server or --api")
    if not (server or api) and (tls or extras):
        raise TokengridError("--tls, --header and --metrics need --server or --api")
    if api and tls and (tls != Tls(ca=tls.ca) or not api.startswith("https://")):
        raise TokengridError("of the --tls options, --api takes --tls-ca, with an https:// URL")


def _files(paths: list[Path] | None, most: int, scan_share: float) -> list[File]:
    if paths:
        return [File.at(path) for path in islice(walk(paths), most)]
    return generated_files(most, scan_share)


def _start_server(target: Target, stack: ExitStack) -> Target:
    if sys.platform != "linux":
        raise TokengridError("Triton runs only on Linux: name a server with --server")
    from tokengrid.serving.launcher import Server

    _tell("Starting a server, which shares this machine's cores with the load.")
    server = stack.enter_context(Server())
    metrics = [f"http://{server.metrics_address}/metrics"]
    return replace(target, address=server.grpc_address, metrics=metrics)


def _levels(
    load: Load, concurrencies: list[int], rates: list[float], seconds: float, p99_ms: float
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
