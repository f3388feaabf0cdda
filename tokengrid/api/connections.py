"""How connections end: never before a refusal can be read, and never too long after it."""

import asyncio
from contextlib import suppress
from typing import Any

import h11
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

from tokengrid.api.flood import Flood

# Above the 60 s of most load balancers, which must be the first to close an idle connection.
IDLE_S = 75

_LINGER_S = 5


class Protocol(H11Protocol):
    """Hangs up on a caller that neither takes its answer nor completes the head of a next call.

    Uvicorn's own timer starts only after an answer, and any byte stops it. Its faster parser,
    httptools, has no limit on headers, and loses the body of a call that offers an upgrade to
    HTTP/2, as those of Java's HttpClient do.
    """

    def __init__(self, *, flood: Flood | None = None, **settings: Any) -> None:  # noqa: ANN401
        super().__init__(**settings)
        self._flood = flood
        self._refused_bytes = 0  # of a call that has had its answer, and are still to come

    def data_received(self, data: bytes) -> None:
        if self._flood and not self._refused_bytes and self._is_between_calls():
            self._refused_bytes = self._flood.refuse(data)
            if self._refused_bytes:
                self.transport.write(self._flood.answer)
                self._unset_keepalive_if_required()
                self._timer.cancel()
                self._start_timer()
        skipped = min(self._refused_bytes, len(data))
        self._refused_bytes -= skipped
        if skipped < len(data):
            super().data_received(data[skipped:])

    def _is_between_calls(self) -> bool:
        has_begun = self.conn.their_state is not h11.IDLE or self.conn.trailing_data[0]
        return not has_begun and not self.flow.write_paused

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_timer()

    def on_response_complete(self) -> None:
        self._timer.cancel()
        self._start_timer()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def _start_timer(self) -> None:
        self._timer = self.loop.call_later(IDLE_S, self._hang_up_if_idle)

    def _hang_up_if_idle(self) -> None:
        at_work = self.cycle and not self.cycle.response_started
        if at_work:
            self._start_timer()
        else:
            self.transport.abort()


def lingering(app: ASGIApp) -> ASGIApp:
    """Sends an early answer at once, but ends it only when the unread body has been discarded.

    Closing a socket with unread bytes resets it. A caller that reads only after it has sent
    everything, as most do, would then see a broken pipe in place of the 401, 413 or 503.
    """

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        unread = scope["type"] == "http"

        async def watched_receive() -> Message:
            nonlocal unread
            message = await receive()
            unread = message.get("more_body", False)
            return message

        async def lingering_send(message: Message) -> None:
            is_last = message["type"] == "http.response.body" and not message.get("more_body")
            if unread and is_last:
                await send({**message, "more_body": True})
                with suppress(TimeoutError):
                    async with asyncio.timeout(_LINGER_S):
                        while unread:
                            await watched_receive()
                message = {"type": "http.response.body"}
            elif unread and message["type"] == "http.response.start" and _awaits_consent(scope):
                # Its body will never come, and a next call's bytes would be taken for it.
                message = {**message, "headers": [*message["headers"], (b"connection", b"close")]}
            await send(message)

        await app(scope, watched_receive, lingering_send)

    return serve


def _awaits_consent(scope: Scope) -> bool:
    return any(name == b"expect" for name, _ in scope["headers"])
