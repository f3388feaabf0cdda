"""`tokengrid api`: files over HTTP, from any language."""

import logging
import os
import signal
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from tokengrid.api.access import KEYS_VARIABLE, load_keys
from tokengrid.api.readiness import Probe
from tokengrid.api.server import Api
from tokengrid.api.settings import SCAN_PLACES, TEXT_PLACES, Settings
from tokengrid.batch.flow import Model
from tokengrid.cli import server_options as shared
from tokengrid.cli.engines import open_embedded
from tokengrid.errors import TokengridError
from tokengrid.resources import usable_cores

if TYPE_CHECKING:
    from tokengrid_client import Tls

_ACCESS, _LIMITS, _LOCAL = "Access", "Limits", "Model"
_MIB = 2**20
# Enough for a request to reach another Triton. Past it, the caller is told to come back.
_PATIENCE_S = 5


def _option(panel: str, help: str, *names: str, metavar: str | None = None) -> object:
    return Option(*names, help=help, metavar=metavar, rich_help_panel=panel)


def _port(help: str) -> object:
    return Option(help=help, min=0, max=65535, metavar="PORT")


def _limit(help: str, metavar: str = "N") -> object:
    return Option(help=help, min=1, metavar=metavar, rich_help_panel=_LIMITS)


def run(
    host: Annotated[str, Option(help="Any but a loopback address needs keys.")] = Settings.host,
    port: Annotated[int, _port("0 takes any free port.")] = Settings.port,
    metrics_port: Annotated[int | None, _port("Move /metrics to this port, over HTTP.")] = None,
    keys_file: Annotated[
        Path | None, _option(_ACCESS, f"API keys, one a line. Also read from {KEYS_VARIABLE}.")
    ] = None,
    allow_unauthenticated: Annotated[
        bool, _option(_ACCESS, "Let anyone in, on any address.", "--allow-unauthenticated")
    ] = False,
    https_cert: Annotated[Path | None, _option(_ACCESS, "Serve HTTPS with this PEM chain.")] = None,
    https_key: Annotated[Path | None, _option(_ACCESS, "Its private key.")] = None,
    workers: Annotated[
        int | None, _limit("Processes for text, and as many for OCR. By default one a core.")
    ] = None,
    max_upload_mb: Annotated[int, _limit("The body of one request.", "MIB")] = (
        Settings.max_upload_bytes // _MIB
    ),
    max_held_mb: Annotated[int, _limit("Those of all requests together.", "MIB")] = (
        Settings.max_held_bytes // _MIB
    ),
    max_queue: Annotated[
        int | None, _limit(f"Requests without scans. By default {TEXT_PLACES} a worker.")
    ] = None,
    max_scan_queue: Annotated[
        int | None, _limit(f"Requests with scans. By default {SCAN_PLACES} a worker.")
    ] = None,
    upload_timeout: Annotated[
        int, _limit("How long an upload may stall.", "SECONDS")
    ] = Settings.upload_timeout_s,
    drain_timeout: Annotated[
        int, _limit("How long requests in flight have after SIGTERM.", "SECONDS")
    ] = Settings.drain_timeout_s,
    model: Annotated[
        str, _option(_LOCAL, "A checkpoint's folder.", metavar="CHECKPOINT")
    ] = "default",
    device: Annotated[Literal["auto", "cpu", "cuda"], _option(_LOCAL, "Where it runs.")] = "auto",
    server: Annotated[
        str | None,
        _option(shared.PANEL, "Send the words to this gRPC address.", metavar="HOST:PORT"),
    ] = None,
    tls: shared.UseTls = False,
    tls_ca: shared.TlsCa = None,
    tls_cert: shared.TlsCert = None,
    tls_key: shared.TlsKey = None,
    tls_server_name: shared.TlsServerName = None,
    header: shared.Headers = None,
) -> None:
    """Serve POST /v1/extract. Ctrl-C stops it at once; SIGTERM first answers what is in flight."""
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    if server is None and (tls or tls_ca or tls_cert or tls_key or tls_server_name or header):
        raise TokengridError(
            "--tls and --header are for the way to Triton, and need --server. "
            "To serve HTTPS, give --https-cert and --https-key"
        )
    if server is not None and (model, device) != ("default", "auto"):
        raise TokengridError("a server runs its own model: leave out --model and --device")
    settings = Settings(
        host=host,
        port=port,
        metrics_port=metrics_port,
        keys=load_keys(keys_file),
        allow_unauthenticated=allow_unauthenticated,
        https_cert=https_cert,
        https_key=https_key,
        workers=workers or usable_cores(),
        max_upload_bytes=max_upload_mb * _MIB,
        max_held_bytes=max_held_mb * _MIB,
        max_queue=max_queue,
        max_scan_queue=max_scan_queue,
        upload_timeout_s=upload_timeout,
        drain_timeout_s=drain_timeout,
    )
    # The workers, which parse what strangers send, inherit the environment.
    os.environ.pop(KEYS_VARIABLE, None)
    # Until there is something to drain.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), Api(settings) as api:
        if server is None:
            with open_embedded(model, device) as extractor:
                api.serve(extractor, None)
        else:
            security = shared.choose_tls(tls, tls_ca, tls_cert, tls_key, tls_server_name)
            with _triton(server, security, shared.parse_headers(header)) as (client, probe):
                api.serve(client, probe)
    logging.getLogger(__name__).info("Stopped.")


@contextmanager
def _triton(
    address: str, tls: "Tls | None", headers: Mapping[str, str]
) -> Iterator[tuple[Model, Probe]]:
    """It need not answer yet: in a cluster, the two start in any order."""
    from tokengrid_client import Client
    from tokengrid_client.connection import Connection
    from tokengrid_client.wire import RequestError

    client = Client(
        address, tls=tls, headers=headers, connect_timeout_s=_PATIENCE_S, retry_for_s=_PATIENCE_S
    )
    with closing(client), closing(Connection(address, tls, headers)) as connection:

        def probe() -> str | None:
            try:
                connection.greet(_PATIENCE_S)
            except RequestError as error:
                return f"no Tokengrid server answers at {address} ({error})"
            return None

        yield client, probe
