"""The tool's HTTP routes. A request names an invoice by its number, and never a path."""

import asyncio
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from tokengrid.errors import TokengridError
from tokengrid.limits import MAX_DOCUMENT_PAGES
from tokengrid.result import Outcome, Result
from tokengrid.review.actions import Action, RefusedError
from tokengrid.review.desk import Desk
from tokengrid.review.export import export
from tokengrid.review.guard import Guard
from tokengrid.review.pages import Pages
from tokengrid.writers import Format
from tokengrid.writers.display import page_numbers

T = TypeVar("T", bound=Struct)

_STATIC = Path(__file__).with_name("static")
_MAX_BODY_BYTES = 2**17
# Along a page's longer side. The second is for a page that is zoomed in on.
_SIDE, _LARGE_SIDE = 2000, 4000


class _Act(Struct):
    revision: int
    action: Action


class _Export(Struct):
    format: Literal["xlsx", "csv"]


def build_app(desk: Desk, pages: Pages, token: str) -> ASGIApp:
    """The page and all that it calls."""
    calls = _Calls(desk, pages)
    invoice = "/api/invoices/{invoice:int}"
    routes = [
        Route("/", lambda _: FileResponse(_STATIC / "index.html")),
        Route("/healthz", lambda _: PlainTextResponse("ok")),
        Mount("/static", StaticFiles(directory=_STATIC)),
        Route("/api/invoices", calls.overview),
        Route(invoice, calls.form),
        Route(invoice, calls.act, methods=["POST"]),
        Route(invoice + "/pages/{page:int}/picture", calls.picture),
        Route(invoice + "/pages/{page:int}/words", calls.words),
        Route("/api/exports", calls.export, methods=["POST"]),
        Route("/api/exports/{file:int}", calls.download),
    ]
    return Guard(Starlette(routes=routes, exception_handlers={TokengridError: _refusal}), token)


class _Calls:
    def __init__(self, desk: Desk, pages: Pages) -> None:
        self._desk = desk
        self._pages = pages
        self._exported: list[Path] = []

    def overview(self, _: Request) -> Response:
        return _json(self._desk.overview())

    def form(self, request: Request) -> Response:
        return _json(self._desk.form(self._invoice(request)))

    async def act(self, request: Request) -> Response:
        at, act = self._invoice(request), await _body(request, _Act)
        await run_in_threadpool(self._desk.act, at, act.revision, act.action)
        return _json(await run_in_threadpool(self._desk.form, at))

    async def picture(self, request: Request) -> Response:
        side = _LARGE_SIDE if "large" in request.query_params else _SIDE
        drawn = await asyncio.wrap_future(self._pages.picture(*self._page(request), side))
        return Response(drawn[0], media_type="image/webp") if drawn else Response(status_code=204)

    async def words(self, request: Request) -> Response:
        return _json(await asyncio.wrap_future(self._pages.words(*self._page(request))))

    async def export(self, request: Request) -> Response:
        format = Format((await _body(request, _Export)).format)
        outcomes = await run_in_threadpool(self._desk.reviewed)
        paths = await run_in_threadpool(export, self._desk.results, format, outcomes)
        numbered = enumerate(paths, len(self._exported))
        self._exported += paths
        return _json([{"id": at, "name": path.name, "path": str(path)} for at, path in numbered])

    def download(self, request: Request) -> Response:
        at = request.path_params["file"]
        if at >= len(self._exported) or not self._exported[at].is_file():
            raise HTTPException(404, "This file is no longer there.")
        return FileResponse(self._exported[at], media_type="application/octet-stream")

    def _invoice(self, request: Request) -> int:
        at: int = request.path_params["invoice"]
        if at >= len(self._desk.outcomes):
            raise HTTPException(404, "There is no such invoice.")
        return at

    def _page(self, request: Request) -> tuple[Outcome, int]:
        """Where a file was not read, nothing says how many pages it has."""
        outcome, number = self._desk.outcomes[self._invoice(request)], request.path_params["page"]
        known = page_numbers(outcome) if isinstance(outcome, Result) else None
        if number not in (known or range(1, MAX_DOCUMENT_PAGES + 1)):
            raise HTTPException(404, "There is no such page.")
        return outcome, number


async def _body(request: Request, kind: type[T]) -> T:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MAX_BODY_BYTES:
            raise HTTPException(413, "This is too long.")
    try:
        return msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise HTTPException(400, f"This cannot be saved: {error}") from None


def _json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def _refusal(_: Request, error: Exception) -> Response:
    choices = error.choices if isinstance(error, RefusedError) else []
    return _json({"message": str(error), "choices": [one._asdict() for one in choices]}, 422)
