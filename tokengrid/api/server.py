"""Puts the API together, listens, and stops in order."""

import logging
import signal
import ssl
from contextlib import ExitStack
from functools import partial
from types import FrameType
from typing import Self, cast

import prometheus_client
import uvicorn
from starlette.types import ASGIApp

from tokengrid.api.access import KEYS_VARIABLE, Access
from tokengrid.api.admission import Admission
from tokengrid.api.app import build_app
from tokengrid.api.connections import IDLE_S, Protocol, lingering
from tokengrid.api.endpoint import Endpoint
from tokengrid.api.flood import Flood
from tokengrid.api.metrics import Metrics
from tokengrid.api.readiness import Probe, Readiness
from tokengrid.api.settings import ApiError, Settings
from tokengrid.api.work import Work
from tokengrid.batch.flow import Model
from tokengrid.listening import listen, naming_port, resolve, url_of
from tokengrid.loopback import is_loopback

# Callers then connect again, and so reach the replicas that were added meanwhile.
_CONNECTION_AGE_S = 60

_LOG = logging.getLogger(__name__)


class Api:
    """Holds its port inside the `with` block, so wrong settings show before a model is loaded."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._tls = _tls_context(settings)
        self._host = resolve(settings.host)
        if not (is_loopback(self._host) or settings.keys or settings.allow_unauthenticated):
            raise ApiError(
                f"{self._host} is open to the network, and there are no keys. Set {KEYS_VARIABLE} "
                "or --keys-file, or let anyone in with --allow-unauthenticated"
            )

    def __enter__(self) -> Self:
        self._listener = listen(self._host, self._settings.port)
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.close()

    def serve(self, model: Model, probe: Probe | None) -> None:
        """Answer calls until SIGTERM, which lets those in flight finish, or until Ctrl-C."""
        settings = self._settings
        access = Access(settings.keys, any_host=settings.allow_unauthenticated)
        admission, readiness = Admission(settings), Readiness(probe)
        metrics = Metrics(admission, readiness, settings.workers)
        url = url_of(self._listener, "https" if self._tls else "http")
        with ExitStack() as running:
            metrics_url = self._publish(metrics, running) or url
            work = running.enter_context(Work(model, settings.workers, metrics))
            running.enter_context(readiness)
            app = build_app(Endpoint(settings, access, readiness, admission, work, metrics))
            flood = Flood(admission, metrics, settings.max_upload_bytes)
            server = _Server(self._config(lingering(app), flood))
            # From the first line of the log on, a signal finds the server, not the default action.
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, server.handle_exit)
            _LOG.info("Listening on %s", url)
            _LOG.info("  docs     %s/docs", url)
            _LOG.info("  metrics  %s/metrics", metrics_url)
            server.run([self._listener])

    def _config(self, app: ASGIApp, flood: Flood) -> uvicorn.Config:
        tls = self._tls
        return uvicorn.Config(
            app,
            http=cast(type[Protocol], partial(Protocol, flood=flood)),
            ws="none",
            interface="asgi3",
            lifespan="on",
            ssl_context_factory=(lambda *_: tls) if tls else None,
            # A query may hold a file's name, and any caller could fill the log with warnings.
            access_log=False,
            log_config=None,
            log_level="error",
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=IDLE_S,
            timeout_graceful_shutdown=self._settings.drain_timeout_s,
            limit_connection_max_age=_CONNECTION_AGE_S,
        )

    def _publish(self, metrics: Metrics, running: ExitStack) -> str | None:
        """Where the metrics are, if they have a port of their own."""
        prometheus_client.disable_created_metrics()
        if (port := self._settings.metrics_port) is None:
            return None
        with naming_port(self._host, port, "--metrics-port"):
            server, _ = prometheus_client.start_http_server(port, self._host, metrics.registry)
        running.enter_context(server)
        running.callback(server.shutdown)
        return url_of(server.socket)


class _Server(uvicorn.Server):
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Uvicorn's own would drain on Ctrl-C too, and then die of the signal."""
        self.should_exit = True
        if sig == signal.SIGINT:
            self.config.timeout_graceful_shutdown = 0


def _tls_context(settings: Settings) -> ssl.SSLContext | None:
    certificate, key = settings.https_cert, settings.https_key
    if certificate is None:
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(certificate, key, password="")
    except OSError as error:
        raise ApiError(
            f"cannot load {certificate} and {key} as a PEM certificate and its unencrypted key: "
            f"{error}"
        ) from None
    return context
