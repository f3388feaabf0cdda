"""Load on the HTTP API: files, posted as forms."""

import secrets
import ssl
import time
from collections import deque
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from tokengrid.errors import DocumentError
from tokengrid.readers import File
from tokengrid_client.connection import ConnectError, to_metadata
from tokengrid_client.load.corpus import NOTHING_READABLE, Files, leave_out
from tokengrid_client.load.generator import Load, LoadError, in_groups
from tokengrid_client.load.sender import Reply, Request

_PATH = "/v1/extract"
_KINDS = ("text", "scan", "archive")  # a request is of the last kind that it holds
_SURVEY_THREADS = 2
# Servers close idle connections, and the race with that would count as a failure.
_FRESH_S = 2


@dataclass(frozen=True)
class ApiTarget:
    """The API under test, such as `http://localhost:8080`. `metrics` are those of its Tritons."""

    url: str
    ca: str | Path | None = None
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    timeout_s: float = 30
    metrics: Sequence[str] = ()
    boundary: str = field(default_factory=lambda: secrets.token_hex(16), repr=False)

    def caller(self) -> "_Caller":
        """A connection for each request in flight."""
        return _Caller(self)


class ApiLoadGenerator(Load):
    """Posts the files in turn, again and again, and measures what comes back.

    It first sends each file once, to learn its pages and whether it needs OCR, and leaves out
    those that cannot be read. Raises `ConnectError` for a wrong target.
    """

    def __init__(
        self,
        target: ApiTarget,
        files: Sequence[File],
        *,
        files_per_request: int = 1,
        processes: int | None = None,
    ) -> None:
        with ThreadPoolExecutor(_SURVEY_THREADS) as pool:
            singles = list(filter(None, pool.map(partial(_survey, target.caller()), files)))
        if not singles:
            raise LoadError(NOTHING_READABLE)
        scans = sum(single.kind == "scan" for single in singles)
        self.files = Files(len(singles), sum(single.pages for single in singles), scans)
        requests = [_joined(group) for group in in_groups(singles, files_per_request)]
        super().__init__(target, requests, processes)


class _Error(Struct):
    code: str
    message: str


class _Entry(Struct):
    """Only what is counted. Building whole results would take cores from a local server."""

    page_range: tuple[int, int] | None = None
    error: _Error | None = None

    @property
    def pages(self) -> int:
        first, last = self.page_range or (1, 1)  # an e-invoice counts as one
        return 0 if self.error else last - first + 1


class _Answer(Struct):
    results: list[_Entry] = []
    error: _Error | None = None


class _Caller:
    """Like the gRPC client, it goes through no proxy."""

    def __init__(self, target: ApiTarget) -> None:
        self.target = target
        try:
            url = urlsplit(target.url)
            if url.scheme not in ("http", "https") or not url.hostname:
                raise ValueError
            self._host, self._port = url.hostname, url.port
        except ValueError:
            raise ConnectError(f"{target.url!r} is no URL such as http://HOST:8080") from None
        try:
            self._tls = (
                ssl.create_default_context(cafile=target.ca) if url.scheme == "https" else None
            )
        except OSError as error:
            raise ConnectError(f"cannot load {target.ca} as PEM certificates: {error}") from None
        self._path = url.path.rstrip("/").removesuffix(_PATH) + _PATH
        self._headers = dict(to_metadata(target.headers))
        self._headers["content-type"] = f"multipart/form-data; boundary={target.boundary}"
        self._idle: deque[tuple[HTTPConnection, float]] = deque()

    def connect(self, timeout_s: float) -> None:
        """Connections are made as they are needed."""

    def ask(self, request: Request, timeout_s: float) -> Reply | str:
        try:
            _, answer = self.post(request.payloads, timeout_s)
        except TimeoutError:
            return "deadline_exceeded"
        except (OSError, HTTPException):
            return "connection_failed"
        if answer.error:
            return answer.error.code
        errors = [entry.error.code for entry in answer.results if entry.error]
        return Reply(sum(entry.pages for entry in answer.results), errors)

    def post(self, contents: Sequence[bytes], timeout_s: float) -> tuple[HTTPResponse, _Answer]:
        connection = self._connection(timeout_s)
        try:
            connection.request("POST", self._path, self._form(contents), self._headers)
            response = connection.getresponse()
            body = response.read()
        except BaseException:
            connection.close()
            raise
        self._idle.append((connection, time.monotonic()))
        try:
            answer = msgspec.json.decode(body, type=_Answer)
        except msgspec.DecodeError:
            answer = _Answer()
        if not answer.results and not answer.error:
            answer.error = _Error(f"http_{response.status}", "the answer is not Tokengrid's")
        return response, answer

    def _form(self, contents: Sequence[bytes]) -> bytes:
        boundary = b"--" + self.target.boundary.encode()
        head = boundary + b'\r\nContent-Disposition: form-data; name="file"; filename="f"\r\n\r\n'
        parts = (piece for content in contents for piece in (head, content, b"\r\n"))
        return b"".join([*parts, boundary, b"--\r\n"])

    def _connection(self, timeout_s: float) -> HTTPConnection:
        try:
            connection, since = self._idle.pop()
        except IndexError:
            if self._tls:
                return HTTPSConnection(self._host, self._port, timeout=timeout_s, context=self._tls)
            return HTTPConnection(self._host, self._port, timeout=timeout_s)
        if time.monotonic() - since > _FRESH_S:
            connection.close()  # it opens again by itself
        connection.timeout = timeout_s
        if connection.sock:
            connection.sock.settimeout(timeout_s)
        return connection


def _survey(caller: _Caller, file: File) -> Request | None:
    url = caller.target.url
    try:
        content = file.read()
        response, answer = caller.post([content], caller.target.timeout_s)
    except DocumentError as error:
        leave_out(file.source, error.message)
        return None
    except (OSError, HTTPException) as error:
        raise ConnectError(f"no answer from {url}: {error}") from None
    if answer.error and answer.error.code != "too_large":
        raise ConnectError(f"{url} answers {response.status}: {answer.error.message}")
    if pages := sum(entry.pages for entry in answer.results):
        return Request([content], pages, response.getheader("Tokengrid-Lane", "text"))
    failure = answer.error or answer.results[0].error
    leave_out(file.source, failure.message if failure else "it has no page")
    return None


def _joined(singles: Sequence[Request]) -> Request:
    kinds = {single.kind for single in singles}
    return Request(
        [content for single in singles for content in single.payloads],
        sum(single.pages for single in singles),
        next((kind for kind in reversed(_KINDS) if kind in kinds), None),
    )
