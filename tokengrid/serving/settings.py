"""What a server is started with."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tokengrid.errors import TokengridError
from tokengrid.network.checkpoint import DEFAULT
from tokengrid.runtimes import Device

MAX_WAIT_VARIABLE = "TOKENGRID_MAX_WAIT_S"


class ServerError(TokengridError):
    """The server cannot start with these settings."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options of `tokengrid serve`, which describes each. Port 0 is any free port."""

    model: str | Path = DEFAULT
    device: Device = "auto"
    repository: Path | None = None
    host: str = "127.0.0.1"
    grpc_port: int = 0
    http_port: int = 0
    metrics_port: int = 0
    tls_cert: Path | None = None
    tls_key: Path | None = None
    tls_client_ca: Path | None = None
    max_connection_age_s: float | None = None
    max_wait_s: float = 2.0
    startup_timeout_s: float = 120.0
    drain_timeout_s: float = 20.0
    tritonserver: Path | None = None
    state_dir: Path | None = None
    triton_arguments: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.repository and (self.model != DEFAULT or self.device != "auto"):
            raise ServerError("a repository holds its own model and device; give one or the other")
        if (self.tls_cert is None) != (self.tls_key is None):
            raise ServerError("TLS needs both a certificate and its key")
        if self.tls_client_ca and not self.tls_cert:
            raise ServerError("mutual TLS also needs the server's own certificate and key")
