"""Lets in only whoever has the token, and tells the browser to trust nothing but this server.

The token is in the page's address, and in a header of each call. A cookie would not do: browsers
send it to every port of the machine, and so to the servers of its other users.
"""

import hmac

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tokengrid.loopback import is_from_another_site, names_loopback

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_REFUSAL = "Open the whole address that `tokengrid review` printed. It is new at each start."


class Guard:
    """ASGI middleware. Only the health check and the page's own scripts need no token."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._app if self._admits(Request(scope)) else PlainTextResponse(_REFUSAL, 403)
        await app(scope, receive, send_with_headers)

    def _admits(self, request: Request) -> bool:
        headers, path = request.headers, request.scope["path"]
        if not names_loopback(headers) or is_from_another_site(request.method, headers):
            return False
        if path == "/healthz" or path.startswith("/static/"):
            return True
        given = request.query_params.get("token") if path == "/" else headers.get("x-token")
        return hmac.compare_digest((given or "").encode(), self._token)
