"""What the API answers: the outcomes of a call's files, or why it refuses the call as a whole."""

from collections.abc import Mapping
from enum import StrEnum

import msgspec
from msgspec import Struct
from starlette.responses import Response


class Cause(StrEnum):
    """Why a call was refused."""

    BAD_REQUEST = "bad_request"
    UNAUTHORIZED = "unauthorized"
    FORBIDDEN = "forbidden"
    NOT_FOUND = "not_found"
    METHOD_NOT_ALLOWED = "method_not_allowed"
    UPLOAD_TIMEOUT = "upload_timeout"
    TOO_LARGE = "too_large"
    UNSUPPORTED_ENCODING = "unsupported_encoding"
    INTERNAL = "internal"
    OVERLOADED = "overloaded"
    UNAVAILABLE = "unavailable"


STATUS = {
    Cause.BAD_REQUEST: 400,
    Cause.UNAUTHORIZED: 401,
    Cause.FORBIDDEN: 403,
    Cause.NOT_FOUND: 404,
    Cause.METHOD_NOT_ALLOWED: 405,
    Cause.UPLOAD_TIMEOUT: 408,
    Cause.TOO_LARGE: 413,
    Cause.UNSUPPORTED_ENCODING: 415,
    Cause.INTERNAL: 500,
    Cause.OVERLOADED: 503,
    Cause.UNAVAILABLE: 503,
}
_RETRYABLE = {Cause.UPLOAD_TIMEOUT, Cause.OVERLOADED, Cause.UNAVAILABLE}
_HEADERS = {
    Cause.UNAUTHORIZED: {"WWW-Authenticate": "Bearer"},
    Cause.UPLOAD_TIMEOUT: {"Connection": "close"},
    Cause.OVERLOADED: {"Retry-After": "1"},
    Cause.UNAVAILABLE: {"Retry-After": "2"},
}


class Reason(Struct, frozen=True):
    """Why a call was refused, and whether the same call can succeed later."""

    code: Cause
    message: str
    retryable: bool


class Refusal(Struct, frozen=True):
    """The answer to a call that was refused as a whole."""

    error: Reason


class RefusedError(Exception):
    """Ends a call. The message may quote the call, so it is for the caller and never for a log."""

    def __init__(self, cause: Cause, message: str) -> None:
        super().__init__(cause)
        self.cause = cause
        self.message = message

    def response(self) -> Response:
        """The status and headers of the cause, with a `Refusal`."""
        refusal = Refusal(Reason(self.cause, self.message, self.cause in _RETRYABLE))
        return json_response(refusal, STATUS[self.cause], _HEADERS.get(self.cause))


def json_response(
    body: object, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    """JSON that no cache keeps, and that no browser takes for a page."""
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", **(headers or {})}
    return Response(msgspec.json.encode(body), status, headers, "application/json")
