"""The paths of the API, as an ASGI application."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from tokengrid.api.access import Access
from tokengrid.api.answers import Cause, RefusedError, json_response
from tokengrid.api.docs import page_files, page_response
from tokengrid.api.endpoint import Endpoint
from tokengrid.api.openapi import openapi


def build_app(endpoint: Endpoint) -> Starlette:
    """Only `/v1/extract` needs a key: the other paths tell nothing of any invoice."""

    def health() -> Response:
        return json_response({"status": "ok"})

    def readiness() -> Response:
        endpoint.readiness.require()
        return health()

    def metrics() -> Response:
        text = generate_latest(endpoint.metrics.registry)
        return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        measuring = asyncio.create_task(endpoint.work.measure())
        yield
        measuring.cancel()

    pages: dict[str, Callable[[], Response]] = {
        "/": partial(RedirectResponse, "docs"),
        "/healthz": health,
        "/readyz": readiness,
        "/openapi.json": partial(json_response, openapi(needs_key=bool(endpoint.settings.keys))),
        **{path: partial(page_response, file) for path, file in page_files().items()},
    }
    if endpoint.settings.metrics_port is None:
        pages["/metrics"] = metrics
    routes = [
        Route("/v1/extract", endpoint.answer, methods=["POST"]),
        *(_page(path, respond, endpoint.access) for path, respond in pages.items()),
    ]
    app = Starlette(routes=routes, lifespan=lifespan, exception_handlers={HTTPException: _astray})
    # Behind a proxy that ends TLS, the redirect would send the key and the invoice over HTTP.
    app.router.redirect_slashes = False
    return app


def _page(path: str, respond: Callable[[], Response], access: Access) -> Route:
    async def get(request: Request) -> Response:
        try:
            access.check_site(request)
            return respond()
        except RefusedError as error:
            return error.response()

    return Route(path, get)


async def _astray(request: Request, error: Exception) -> Response:
    """The router's own errors, in the shape of all others."""
    assert isinstance(error, HTTPException)
    if allowed := (error.headers or {}).get("Allow"):
        response = RefusedError(Cause.METHOD_NOT_ALLOWED, f"this path takes {allowed}").response()
        response.headers["Allow"] = allowed
        return response
    return RefusedError(Cause.NOT_FOUND, "no such path; files go to POST /v1/extract").response()
