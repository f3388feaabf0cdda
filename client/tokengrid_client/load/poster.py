"""POSTs to one URL, through no proxy, on connections that stay open.

`http.client` takes twice the CPU time, and under overload a local server would pay for it.
"""

import socket
import ssl
import time
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import httptools

from tokengrid_client.connection import ConnectError, to_metadata

_PORTS = {"http": 80, "https": 443}
_READ_BYTES = 2**16
# Servers close idle connections, and the race with that would count as a failure.
_FRESH_S = 2


@dataclass
class Response:
    """The parser fills it in through its `on_*` methods. Header names are in lower case."""

    status: int = 0
    headers: dict[bytes, bytes] = field(default_factory=dict)
    body: bytearray = field(default_factory=bytearray)
    complete: bool = False

    def on_header(self, name: bytes, value: bytes) -> None:
        self.headers[name.lower()] = value

    def on_body(self, chunk: bytes) -> None:
        self.body += chunk

    def on_message_complete(self) -> None:
        self.complete = True


class Poster:
    """Threads may share one. Each request in flight has a connection of its own."""

    def __init__(self, url: str, ca: str | Path | None, headers: Mapping[str, str]) -> None:
        try:
            parts = urlsplit(url)
            if parts.scheme not in _PORTS or not parts.hostname:
                raise ValueError
            self._address = parts.hostname, parts.port or _PORTS[parts.scheme]
        except ValueError:
            raise ConnectError(f"{url!r} is no URL such as http://HOST:8080") from None
        try:
            self._tls = ssl.create_default_context(cafile=ca) if parts.scheme == "https" else None
        except OSError as error:
            raise ConnectError(f"cannot load {ca} as PEM certificates: {error}") from None
        fields = {"host": parts.netloc} | dict(to_metadata(headers))
        lines = [f"POST {parts._replace(scheme='', netloc='').geturl()} HTTP/1.1"]
        lines += (f"{name}: {value}" for name, value in fields.items())
        self._head = "\r\n".join(lines).encode()
        self._idle: deque[tuple[socket.socket, float]] = deque()

    def post(self, pieces: Iterable[bytes], timeout_s: float) -> Response:
        """The answer to the body that these pieces make. Raises `OSError`."""
        body = list(pieces)
        length = b"\r\ncontent-length: %d\r\n\r\n" % sum(map(len, body))
        connection = self._reuse() or self._connect(timeout_s)
        try:
            connection.settimeout(timeout_s)
            connection.sendall(b"".join([self._head, length, *body]))
            response = _receive(connection)
        except BaseException:
            connection.close()
            raise
        if response.headers.get(b"connection", b"").lower() == b"close":
            connection.close()
        else:
            self._idle.append((connection, time.monotonic()))
        return response

    def close(self) -> None:
        """Hang up the idle connections."""
        while connection := self._reuse():
            connection.close()

    def _reuse(self) -> socket.socket | None:
        while True:
            try:
                connection, since = self._idle.pop()
            except IndexError:
                return None
            if time.monotonic() - since < _FRESH_S:
                return connection
            connection.close()

    def _connect(self, timeout_s: float) -> socket.socket:
        connection = socket.create_connection(self._address, timeout_s)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        if self._tls:
            return self._tls.wrap_socket(connection, server_hostname=self._address[0])
        return connection


def _receive(connection: socket.socket) -> Response:
    response = Response()
    parser = httptools.HttpResponseParser(response)
    while not response.complete:
        if not (data := connection.recv(_READ_BYTES)):
            raise ConnectionError("the server hung up")
        try:
            parser.feed_data(data)
        except httptools.HttpParserError:
            raise ConnectionError("the answer is not HTTP/1.1") from None
    response.status = parser.get_status_code()
    return response
