"""`tokengrid serve`: real Triton in the foreground, restarted if a step dies or freezes."""

import logging
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tokengrid.errors import PlatformError
from tokengrid.network.checkpoint import DEFAULT
from tokengrid.runtimes import Device
from tokengrid.serving.settings import Settings

_LOG = logging.getLogger(__name__)
_WATCH_S = 0.1

Port = Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")]


def run(
    triton_arguments: Annotated[
        list[str] | None, Argument(help="More flags for Triton, after `--`.", show_default=False)
    ] = None,
    model: Annotated[str, Option(help="A checkpoint's folder.", metavar="CHECKPOINT")] = DEFAULT,
    device: Annotated[Device, Option(help="`auto` takes a GPU if one is usable.")] = "auto",
    repository: Annotated[
        Path | None, Option(help="Serve what `tokengrid export` wrote, in place of --model.")
    ] = None,
    host: Annotated[str, Option(help="0.0.0.0 opens the server to the network.")] = Settings.host,
    grpc_port: Port = 8001,
    http_port: Port = 8000,
    metrics_port: Port = 8002,
    tls_cert: Annotated[
        Path | None, Option(help="Serve gRPC over TLS, and no inference over HTTP. PEM.")
    ] = None,
    tls_key: Annotated[Path | None, Option(help="The certificate's key. PEM.")] = None,
    tls_client_ca: Annotated[
        Path | None, Option(help="Admit only clients that this authority has signed. PEM.")
    ] = None,
    max_connection_age: Annotated[
        float | None,
        Option(min=1, max=86400, help="Seconds until a client reconnects, and finds new servers."),
    ] = None,
    max_wait: Annotated[
        float, Option(min=0.001, help="Seconds in a step's queue before a request is refused.")
    ] = Settings.max_wait_s,
    startup_timeout: Annotated[
        float, Option(min=0, help="Seconds that Triton has to become ready.")
    ] = Settings.startup_timeout_s,
    drain_timeout: Annotated[
        float, Option(min=0, help="Seconds that requests in flight have after SIGTERM.")
    ] = Settings.drain_timeout_s,
    tritonserver: Annotated[
        Path | None, Option(help="Run this Triton, with its own backends.")
    ] = None,
    state_dir: Annotated[
        Path | None, Option(help="The folder for `python -m tokengrid.serving.probe`.")
    ] = None,
) -> None:
    """Run the Triton server. Ctrl-C stops it at once; SIGTERM first answers what is in flight."""
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    settings = Settings(
        model=model,
        device=device,
        repository=repository,
        host=host,
        grpc_port=grpc_port,
        http_port=http_port,
        metrics_port=metrics_port,
        tls_cert=tls_cert,
        tls_key=tls_key,
        tls_client_ca=tls_client_ca,
        max_connection_age_s=max_connection_age,
        max_wait_s=max_wait,
        startup_timeout_s=startup_timeout,
        drain_timeout_s=drain_timeout,
        tritonserver=tritonserver,
        state_dir=state_dir,
        triton_arguments=triton_arguments or (),
    )
    with suppress(KeyboardInterrupt):
        _serve(settings)
    _LOG.info("Stopped.")


def _serve(settings: Settings) -> None:
    if sys.platform != "linux":
        raise PlatformError(
            "Triton runs only on Linux. Use the container image, or `tokengrid extract`, "
            "which needs no server"
        )
    from tokengrid.serving.launcher import Server  # which imports what only Unix has

    # Until there is something to drain. SIGINT too, as a shell starts background jobs ignoring it.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with Server(settings) as server:
        terminated: list[int] = []
        signal.signal(signal.SIGTERM, lambda number, _: terminated.append(number))
        if server.runtime.startswith("cpu"):
            _LOG.info("No GPU is in use, so Triton's messages about CUDA do not matter.")
        _LOG.info("Serving model %s on the runtime %s", server.model_hash, server.runtime)
        _LOG.info("  gRPC     %s", server.grpc_address)
        _LOG.info("  HTTP     http://%s", server.http_address)
        _LOG.info("  metrics  http://%s/metrics", server.metrics_address)
        while not terminated:
            server.restart_if_broken()
            time.sleep(_WATCH_S)
        _LOG.info("Draining.")
        server.drain()
