"""Load on the HTTP API: files, posted as forms."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import uvloop
from msgspec import Struct

from tokengrid.errors import DocumentError
from tokengrid.readers import File
from tokengrid_client.connection import ConnectError
from tokengrid_client.load.corpus import NOTHING_READABLE, Files, leave_out
from tokengrid_client.load.generator import Load, LoadError, in_groups
from tokengrid_client.load.poster import Poster, Response
from tokengrid_client.load.sender import Reply, Request

_PATH = "/v1/extract"
_PART_HEAD = b'\r\nContent-Disposition: form-data; name="file"; filename="file"\r\n\r\n'
_KINDS = ("text", "scan", "archive")  # a request is of the last kind that it holds
_SURVEY_THREADS, _FILES_A_TURN = 2, 8


@dataclass(frozen=True)
class ApiTarget:
    """The API under test, such as `http://localhost:8080`. `metrics` are those of its Tritons."""

    url: str
    ca: str | Path | None = None
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    timeout_s: float = 30
    metrics: Sequence[str] = ()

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
        turns = (files[at : at + _FILES_A_TURN] for at in range(0, len(files), _FILES_A_TURN))
        with ThreadPoolExecutor(_SURVEY_THREADS) as pool:
            surveyed = pool.map(lambda some: uvloop.run(_survey(target, some)), turns)
            singles = [single for some in surveyed for single in some if single]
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
    def __init__(self, target: ApiTarget) -> None:
        self.target = target
        boundary = secrets.token_hex(16)
        self._delimiter = f"--{boundary}".encode()
        base, mark, query = target.url.partition("?")
        url = base.rstrip("/").removesuffix(_PATH) + _PATH + mark + query
        form = {"content-type": f"multipart/form-data; boundary={boundary}"}
        self._poster = Poster(url, target.ca, {**target.headers, **form})

    def connect(self, timeout_s: float) -> None:
        """Connections are made as they are needed."""

    async def ask(self, request: Request, timeout_s: float) -> Reply | str:
        try:
            _, answer = await self.post(request.payloads, timeout_s)
        except TimeoutError:
            return "deadline_exceeded"
        except OSError:
            return "connection_failed"
        if answer.error:
            return answer.error.code
        errors = [entry.error.code for entry in answer.results if entry.error]
        return Reply(sum(entry.pages for entry in answer.results), errors)

    async def post(self, contents: Sequence[bytes], timeout_s: float) -> tuple[Response, _Answer]:
        response = await self._poster.post(self._form(contents), timeout_s)
        try:
            answer = msgspec.json.decode(response.body, type=_Answer)
        except msgspec.DecodeError:
            answer = _Answer()
        if not answer.results and not answer.error:
            answer.error = _Error(f"http_{response.status}", "the answer is not Tokengrid's")
        return response, answer

    def close(self) -> None:
        self._poster.close()

    def _form(self, contents: Sequence[bytes]) -> Iterator[bytes]:
        for content in contents:
            yield from (self._delimiter, _PART_HEAD, content, b"\r\n")
        yield self._delimiter + b"--\r\n"


async def _survey(target: ApiTarget, files: Sequence[File]) -> list[Request | None]:
    with closing(target.caller()) as caller:
        return [await _survey_one(caller, file) for file in files]


async def _survey_one(caller: _Caller, file: File) -> Request | None:
    url = caller.target.url
    try:
        content = file.read()
        response, answer = await caller.post([content], caller.target.timeout_s)
    except DocumentError as error:
        leave_out(file.source, error.message)
        return None
    except OSError as error:
        raise ConnectError(f"no answer from {url}: {str(error) or 'timed out'}") from None
    if answer.error and answer.error.code != "too_large":
        raise ConnectError(f"{url} answers {response.status}: {answer.error.message}")
    if pages := sum(entry.pages for entry in answer.results):
        return Request([content], pages, response.headers.get(b"tokengrid-lane", b"text").decode())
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
