"""Where the API listens, whom it lets in, and how much it takes on."""

from dataclasses import dataclass, field
from pathlib import Path

from tokengrid.errors import TokengridError
from tokengrid.resources import usable_cores

MAX_FILES = 1000  # of one request

# Places for each worker. A full queue is about half a second of text PDFs, or five of scans.
TEXT_PLACES = 64
SCAN_PLACES = 16


class ApiError(TokengridError):
    """The API cannot start with these settings."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options of `tokengrid api`. A port of 0 is any free one."""

    host: str = "127.0.0.1"
    port: int = 8080
    metrics_port: int | None = None
    keys: tuple[str, ...] = field(default=(), repr=False)
    allow_unauthenticated: bool = False
    https_cert: Path | None = None
    https_key: Path | None = None
    workers: int = field(default_factory=usable_cores)
    max_upload_bytes: int = 64 * 2**20
    max_held_bytes: int = 512 * 2**20
    max_queue: int | None = None
    max_scan_queue: int | None = None
    upload_timeout_s: int = 20
    drain_timeout_s: int = 60

    def __post_init__(self) -> None:
        if (self.https_cert is None) != (self.https_key is None):
            raise ApiError("HTTPS needs both --https-cert and --https-key")
        if self.max_held_bytes < 2 * self.max_upload_bytes:
            raise ApiError(
                "--max-held-mb must be at least twice --max-upload-mb, as scans get half of it"
            )
