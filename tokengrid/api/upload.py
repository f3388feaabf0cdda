"""A request's body as files, in memory alone, within limits on its size and its pace."""

import asyncio
from collections.abc import AsyncIterator
from io import BytesIO

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request

from tokengrid.api.admission import Ticket
from tokengrid.api.answers import Cause, RefusedError
from tokengrid.api.form import read_form
from tokengrid.api.options import Options
from tokengrid.api.settings import Settings
from tokengrid.readers import File

# Each byte earns an upload a little more time, so one that trickles runs out as a stalled one does.
_SLOWEST_BYTES_PER_S = 16 * 2**10


def declared_bytes(headers: Headers, settings: Settings) -> int:
    """The body's size, or 0 if it comes in chunks. Refuses what the headers alone rule out."""
    if headers.get("content-encoding", "identity").lower() != "identity":
        message = "send the body without a Content-Encoding; a ZIP archive can be sent as a file"
        raise RefusedError(Cause.UNSUPPORTED_ENCODING, message)
    size = int(headers.get("content-length", 0))
    _check_size(size, settings)
    return size


async def read_upload(
    request: Request, options: Options, ticket: Ticket, settings: Settings
) -> list[File]:
    """The files of a form, whose other fields join `options`, or else the body as one file."""
    chunks = _chunks(request, ticket, settings)
    content_type = request.headers.get("content-type", "")
    if content_type.lower().startswith("multipart/form-data"):
        files = await read_form(chunks, content_type, options)
    else:
        body = BytesIO()
        async for chunk in chunks:
            body.write(chunk)
        files = [File(body.getvalue(), options.get("name"))] if body.tell() else []
    if not files:
        message = "there is no file: send it in the form field `file`, or as the body"
        raise RefusedError(Cause.BAD_REQUEST, message)
    return files


async def _chunks(request: Request, ticket: Ticket, settings: Settings) -> AsyncIterator[bytes]:
    clock = asyncio.get_running_loop().time
    began = clock()
    more = True
    while more:
        earned_until = began + ticket.size / _SLOWEST_BYTES_PER_S
        try:
            async with asyncio.timeout_at(min(clock(), earned_until) + settings.upload_timeout_s):
                message = await request.receive()
        except TimeoutError:
            raise RefusedError(Cause.UPLOAD_TIMEOUT, "the upload stalled or is too slow") from None
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        more = message.get("more_body", False)
        if chunk := message.get("body"):
            _check_size(ticket.size + len(chunk), settings)
            ticket.hold(len(chunk))
            yield chunk


def _check_size(size: int, settings: Settings) -> None:
    if size > settings.max_upload_bytes:
        message = f"the request is over the limit of {settings.max_upload_bytes / 2**20:g} MiB"
        raise RefusedError(Cause.TOO_LARGE, message)
