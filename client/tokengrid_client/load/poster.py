"""POSTs to one URL, through no proxy, on connections that stay open.

A general HTTP client takes several times the CPU time, which a local server would lack.
"""

import asyncio
import ssl
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import httptools

from tokengrid_client.connection import ConnectError, to_metadata

_PORTS = {"http": 80, "https": 443}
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
    """The tasks of one event loop may share one. Each call in flight has its own connection."""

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
        self._idle: list[tuple[_Line, float]] = []

    async def post(self, pieces: Iterable[bytes], timeout_s: float) -> Response:
        """The answer to the body that these pieces make. Raises `OSError`."""
        body = list(pieces)
        length = b"\r\ncontent-length: %d\r\n\r\n" % sum(map(len, body))
        async with asyncio.timeout(timeout_s):
            line = self._reuse() or await self._connect()
            try:
                response = await line.ask(b"".join([self._head, length, *body]))
            except BaseException:
                line.transport.abort()
                raise
        if response.headers.get(b"connection", b"").lower() == b"close":
            line.transport.abort()
        else:
            self._idle.append((line, time.monotonic()))
        return response

    def close(self) -> None:
        """Hang up the idle connections."""
        while line := self._reuse():
            line.transport.abort()

    def _reuse(self) -> "_Line | None":
        while self._idle:
            line, since = self._idle.pop()
            if time.monotonic() - since < _FRESH_S and not line.transport.is_closing():
                return line
            line.transport.abort()
        return None

    async def _connect(self) -> "_Line":
        loop = asyncio.get_running_loop()
        transport, line = await loop.create_connection(_Line, *self._address, ssl=self._tls)
        line.transport = transport
        return line


class _Line(asyncio.Protocol):
    """One connection, with at most one call on it."""

    transport: asyncio.Transport
    _answer: asyncio.Future[Response] | None = None

    def ask(self, call: bytes) -> asyncio.Future[Response]:
        self._response = Response()
        self._parser = httptools.HttpResponseParser(self._response)
        self._answer = asyncio.get_running_loop().create_future()
        self.transport.write(call)
        return self._answer

    def data_received(self, data: bytes) -> None:
        if not self._answer or self._answer.done():
            return
        try:
            self._parser.feed_data(data)
        except httptools.HttpParserError:
            self._answer.set_exception(ConnectionError("the answer is not HTTP/1.1"))
            return
        if self._response.complete:
            self._response.status = self._parser.get_status_code()
            self._answer.set_result(self._response)

    def connection_lost(self, exc: Exception | None) -> None:
        if self._answer and not self._answer.done():
            self._answer.set_exception(ConnectionError("the server hung up"))
