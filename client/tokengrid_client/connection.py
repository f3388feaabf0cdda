"""A channel to one or more servers, and single calls on it. Nothing here retries."""

import re
import ssl
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import grpc
import msgspec
from tritonclient.grpc import MAX_GRPC_MESSAGE_SIZE
from tritonclient.grpc.service_pb2 import ModelReadyRequest
from tritonclient.grpc.service_pb2_grpc import GRPCInferenceServiceStub

from tokengrid.errors import TokengridError
from tokengrid.result import Outcome, parse_outcome
from tokengrid_client.wire import MODEL, RequestError, build_request, split_reply

_CHANNEL_OPTIONS = (
    # Otherwise gRPC hands invoices to `https_proxy` or `http_proxy`, even those for loopback.
    ("grpc.enable_http_proxy", 0),
    ("grpc.lb_policy_name", "round_robin"),
    ("grpc.max_receive_message_length", MAX_GRPC_MESSAGE_SIZE),
    # gRPC's own waits, of up to 120 s and 30 s, would hide a restarted or new server that long.
    ("grpc.initial_reconnect_backoff_ms", 250),
    ("grpc.max_reconnect_backoff_ms", 2000),
    ("grpc.dns_min_time_between_resolutions_ms", 2000),
    # Keepalive makes gRPC set TCP_USER_TIMEOUT, which drops the connection to a vanished node.
    # Triton hangs up on clients that ping more often than every five minutes.
    ("grpc.keepalive_time_ms", 360_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    # Clients in one process would otherwise share a connection, and its back-off.
    ("grpc.use_local_subchannel_pool", 1),
)


class ConnectError(TokengridError):
    """The address, a certificate or a header is wrong, or no Tokengrid server answers."""


@dataclass(frozen=True)
class Tls:
    """PEM files for TLS. `certificate` and `key` make it mutual.

    Without `ca`, gRPC's public roots are trusted. `server_name` is the name to expect in the
    server's certificate, where that is not the host in the address.
    """

    ca: str | Path | None = None
    certificate: str | Path | None = None
    key: str | Path | None = None
    server_name: str | None = None


def open_channel(address: str, tls: Tls | None = None) -> grpc.Channel:
    """A channel that spreads its calls over all the addresses of a name. It connects lazily."""
    target = re.fullmatch(r"(?!https?://)\S+:([0-9]{1,5})", address)
    if not target or not 0 < int(target[1]) < 2**16:
        raise ConnectError(f"the server's address must be HOST:PORT, not {address!r}")
    if tls is None:
        return grpc.insecure_channel(address, _CHANNEL_OPTIONS)
    name = [("grpc.ssl_target_name_override", tls.server_name)] if tls.server_name else []
    return grpc.secure_channel(address, _credentials(tls), [*_CHANNEL_OPTIONS, *name])


def to_metadata(headers: Mapping[str, str]) -> tuple[tuple[str, str], ...]:
    """Headers as gRPC takes them. Errors quote no value, which may be a secret."""
    for name, value in headers.items():
        if not re.fullmatch(r"[\w.-]+(?<!-bin)", name.lower(), re.ASCII):
            raise ConnectError(
                "a header's name may hold letters, digits, '-', '_' and '.', and not end in -bin"
            )
        if not (value.isascii() and value.isprintable()):
            raise ConnectError(f"the value of the header {name} must be printable ASCII")
    return tuple((name.lower(), value) for name, value in headers.items())


def _credentials(tls: Tls) -> grpc.ChannelCredentials:
    if (tls.certificate is None) != (tls.key is None):
        raise ConnectError("mutual TLS needs both a certificate and its key")
    # gRPC would report a bad file only when it connects, and without the file's name.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        if tls.ca is not None:
            context.load_verify_locations(tls.ca)
    except OSError as error:
        raise ConnectError(f"cannot load {tls.ca} as PEM certificates: {error}") from None
    try:
        if tls.certificate is not None:
            context.load_cert_chain(tls.certificate, tls.key, password="")
    except OSError as error:
        raise ConnectError(
            f"cannot load {tls.certificate} and {tls.key} as a PEM certificate and its "
            f"unencrypted key: {error}"
        ) from None
    files = (tls.ca, tls.key, tls.certificate)
    return grpc.ssl_channel_credentials(*(Path(f).read_bytes() if f else None for f in files))


class Connection:
    """Blocking calls that raise `RequestError`. Threads may share one."""

    def __init__(self, address: str, tls: Tls | None, headers: Mapping[str, str]) -> None:
        self.address = address
        self.reached = False
        self._metadata = to_metadata(headers)
        self._channel = open_channel(address, tls)
        self._stub = GRPCInferenceServiceStub(self._channel)

    def greet(self, timeout_s: float) -> None:
        """Ask whether the model is ready. A yes sets `reached`: the settings are right."""
        request = ModelReadyRequest(name=MODEL)
        try:
            ready = self._call(self._stub.ModelReady, request, timeout_s).ready
        except RequestError as error:
            # Whatever the status, no document is to blame.
            raise RequestError(grpc.StatusCode.UNAVAILABLE, error.detail) from None
        if not ready:
            raise RequestError(grpc.StatusCode.UNAVAILABLE, f"the model {MODEL} is not ready")
        self.reached = True

    def infer(self, payloads: Sequence[bytes], timeout_s: float) -> list[Outcome]:
        """Send JSON documents in one request, and return as many outcomes."""
        reply = self._call(self._stub.ModelInfer, build_request(payloads, timeout_s), timeout_s)
        try:
            outcomes = [parse_outcome(payload) for payload in split_reply(reply)]
        except (msgspec.DecodeError, UnicodeDecodeError):
            outcomes = []
        if len(outcomes) != len(payloads):
            raise RequestError(
                grpc.StatusCode.DATA_LOSS,
                "the reply is not one result a document; is the server of a later release?",
            )
        return outcomes

    def close(self) -> None:
        """Cancel the calls in flight and hang up."""
        self._channel.close()

    def _call(self, method: Callable[..., Any], request: object, timeout_s: float) -> Any:  # noqa: ANN401
        try:
            return method(request, timeout=timeout_s, metadata=self._metadata)
        except grpc.RpcError as error:
            # A step that crashed answers with its traceback, which may quote an invoice.
            crashed = error.code() is grpc.StatusCode.INTERNAL
            detail = "a step of the server failed" if crashed else error.details()
            raise RequestError(error.code(), detail) from None
