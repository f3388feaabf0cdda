"""`POST /v1/extract`."""

import asyncio
import logging
import time
import traceback
from dataclasses import dataclass

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from tokengrid.api.access import Access
from tokengrid.api.admission import Admission, Ticket
from tokengrid.api.answers import Cause, RefusedError, json_response
from tokengrid.api.metrics import CALLER_LEFT, Metrics
from tokengrid.api.options import parse_query
from tokengrid.api.readiness import Readiness
from tokengrid.api.settings import Settings
from tokengrid.api.upload import declared_bytes, read_upload
from tokengrid.api.work import Work
from tokengrid.result import Outcome

_LOG = logging.getLogger(__name__)


@dataclass(frozen=True)
class Endpoint:
    """All that a call meets."""

    settings: Settings
    access: Access
    readiness: Readiness
    admission: Admission
    work: Work
    metrics: Metrics

    async def answer(self, request: Request) -> Response:
        """The call's outcomes or its refusal, counted either way."""
        try:
            return await self._extract(request)
        except ClientDisconnect:
            self.metrics.count_departure()
            return Response(status_code=CALLER_LEFT)
        except RefusedError as error:
            return self._refuse(error)
        except asyncio.CancelledError:
            return self._refuse(RefusedError(Cause.UNAVAILABLE, "the API is stopping; try again"))
        except Exception as error:
            # Where it happened, but not its message, which may quote an invoice or a file's name.
            frames = "".join(traceback.format_tb(error.__traceback__))
            _LOG.error("A call failed with %s:\n%s", type(error).__name__, frames)
            return self._refuse(RefusedError(Cause.INTERNAL, "the API failed; its log says where"))

    async def _extract(self, request: Request) -> Response:
        began = time.perf_counter()
        # Whatever can be refused on the headers is, before a byte of the body is asked for.
        self.access.check_site(request)
        self.access.check_key(request.headers)
        options = parse_query(request.scope["query_string"])
        size = declared_bytes(request.headers, self.settings)
        self.readiness.require()
        with Ticket(self.admission, size) as ticket:
            files = await read_upload(request, options, ticket, self.settings)
            ticket.uploaded()
            working = asyncio.create_task(self.work.extract(files, options, ticket))
            outcomes = await _unless_caller_leaves(working, request)
        response = json_response({"results": outcomes}, headers={"Tokengrid-Lane": ticket.lane})
        self.metrics.count_answer(outcomes, ticket.lane, time.perf_counter() - began)
        return response

    def _refuse(self, error: RefusedError) -> Response:
        self.metrics.count_refusal(error.cause)
        # Its frames hold the upload, in a cycle that would last until the garbage collector runs.
        error.__traceback__ = None
        return error.response()


async def _unless_caller_leaves(
    working: asyncio.Task[list[Outcome]], request: Request
) -> list[Outcome]:
    # After the body, the only message that can come is that the connection has closed.
    leaving = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        return working.result()
    finally:
        working.cancel()
        leaving.cancel()
