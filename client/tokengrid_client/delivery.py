"""What to do when a request fails: wait, send less, or give up on a document."""

import logging
import random
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TypeVar

from grpc import StatusCode

from tokengrid.errors import ErrorCode
from tokengrid.result import Outcome, failure
from tokengrid_client.batching import Parcel
from tokengrid_client.connection import ConnectError, Connection
from tokengrid_client.wire import RequestError

T = TypeVar("T")

# A Triton that is stopping cancels calls and forgets its models.
_TRANSIENT = {
    StatusCode.UNAVAILABLE,
    StatusCode.DEADLINE_EXCEEDED,
    StatusCode.CANCELLED,
    StatusCode.NOT_FOUND,
}
_CRASHED = {StatusCode.INTERNAL, StatusCode.UNKNOWN}
_TOO_LARGE = {StatusCode.INVALID_ARGUMENT, StatusCode.RESOURCE_EXHAUSTED}

FIRST_PAUSE_S = 0.1
LONGEST_PAUSE_S = 2.0
# Together these outlast the seconds in which a frozen step fails requests before it is replaced.
SUSPECT_PAUSES_S = (1.0, 2.0, 4.0, 8.0)

_WARN_AFTER_S = 1.0
_WARN_EVERY_S = 15.0
_HARMLESS = b'{"pages":[{"width":99,"height":99,"words":[{"text":"Total","box":[9,9,49,19]}]}]}'

_log = logging.getLogger(__package__)


@dataclass(frozen=True)
class Patience:
    """Seconds to wait: for one reply, for a first sign of the server, and for its return."""

    timeout_s: float
    connect_timeout_s: float
    retry_for_s: float


class Delivery:
    """Gets an outcome for each document of one stream, whose batches run in several threads.

    The batches share one outage clock, which any reply stops. So a server that is gone costs
    one wait, not one for each batch, and a busy server that still answers is not given up.
    `quarantine` is a reentrant lock that all the client's streams share.
    """

    def __init__(
        self, connection: Connection, patience: Patience, quarantine: AbstractContextManager[object]
    ) -> None:
        self._connection = connection
        self._patience = patience
        self._quarantine = quarantine
        self._abandoned = threading.Event()
        self._failing_since: float | None = None
        self._warned_at = float("-inf")

    def connect(self) -> None:
        """Raise `ConnectError` unless the server is ready within the connect timeout."""
        try:
            self._greet()
        except RequestError as error:
            raise ConnectError(self._describe(error)) from None

    def deliver(self, batch: Sequence[Parcel]) -> list[Outcome]:
        """The batch's outcomes, whatever the server does."""
        try:
            return self._send(batch)
        except RequestError as error:
            if error.status in _CRASHED:
                # One suspect batch at a time: a document that kills a step would otherwise
                # take the retries of innocent ones down with it, again and again.
                with self._quarantine:
                    return self._halve(batch) if len(batch) > 1 else self._try_suspect(batch)
            if error.status in _TOO_LARGE and len(batch) > 1:
                return self._halve(batch)
            return self._fail(batch, error)

    def abandon(self) -> None:
        """Stop retrying: nobody waits for the outcomes any more."""
        self._abandoned.set()

    def _halve(self, batch: Sequence[Parcel]) -> list[Outcome]:
        middle = len(batch) // 2
        return self.deliver(batch[:middle]) + self.deliver(batch[middle:])

    def _try_suspect(self, alone: Sequence[Parcel]) -> list[Outcome]:
        """Blame a document only if it also fails on a server that has just read another."""
        try:
            for pause_s in SUSPECT_PAUSES_S:
                self._pause(pause_s)
                try:
                    return self._send(alone)
                except RequestError as error:
                    if error.status not in _CRASHED:
                        raise
            self._prove_health()
            return self._send(alone)
        except RequestError as error:
            return self._fail(alone, error)

    def _send(self, batch: Sequence[Parcel]) -> list[Outcome]:
        if not self._connection.reached:
            self._greet()
        if self._outage_s() > self._limit_s():
            # A server that hangs would otherwise cost each remaining batch a whole deadline.
            self._prove_health()
        payloads = [parcel.payload for parcel in batch]
        return self._persist(lambda: self._connection.infer(payloads, self._patience.timeout_s))

    def _greet(self) -> None:
        # Where packets are dropped, the first call already takes the whole connect timeout.
        self._start_outage()
        self._persist(lambda: self._connection.greet(self._patience.connect_timeout_s))

    def _prove_health(self) -> None:
        def read_harmless_document() -> None:
            try:
                self._connection.infer([_HARMLESS], self._patience.connect_timeout_s)
            except RequestError as error:
                status = StatusCode.UNAVAILABLE if error.status in _CRASHED else error.status
                raise RequestError(status, error.detail) from None

        self._persist(read_harmless_document)

    def _persist(self, call: Callable[[], T]) -> T:
        """Repeat a call through transient errors, until the outage has lasted too long."""
        pause_s = FIRST_PAUSE_S
        while not self._abandoned.is_set():
            try:
                answer = call()
            except RequestError as error:
                if error.status not in _TRANSIENT:
                    raise
                self._start_outage()
                if self._outage_s() >= self._limit_s():
                    raise
                self._warn(error)
                self._pause(pause_s)
                pause_s = min(2 * pause_s, LONGEST_PAUSE_S)
            else:
                self._failing_since = None
                return answer
        raise CancelledError

    def _start_outage(self) -> None:
        if self._failing_since is None:
            self._failing_since = time.monotonic()

    def _outage_s(self) -> float:
        since = self._failing_since
        return 0.0 if since is None else time.monotonic() - since

    def _limit_s(self) -> float:
        """A server that never answered is more likely misnamed than restarting."""
        patience = self._patience
        return patience.retry_for_s if self._connection.reached else patience.connect_timeout_s

    def _pause(self, seconds: float) -> None:
        self._abandoned.wait(seconds * random.uniform(0.5, 1.5))

    def _warn(self, error: RequestError) -> None:
        now = time.monotonic()
        if self._outage_s() >= _WARN_AFTER_S and now - self._warned_at >= _WARN_EVERY_S:
            self._warned_at = now
            left_s = self._limit_s() - self._outage_s()
            _log.warning("retrying for %.0f s more: %s", left_s, self._describe(error))

    def _describe(self, error: RequestError) -> str:
        address = self._connection.address
        if self._connection.reached:
            return f"the request to {address} failed ({error})"
        return f"no Tokengrid server answers at {address} ({error})"

    def _fail(self, batch: Sequence[Parcel], error: RequestError) -> list[Outcome]:
        code, message = ErrorCode.UNAVAILABLE, self._describe(error)
        if error.status is StatusCode.DEADLINE_EXCEEDED:
            code = ErrorCode.DEADLINE_EXCEEDED
        elif error.status in _TOO_LARGE:
            code = ErrorCode.LIMIT_EXCEEDED
        elif error.status in _CRASHED:
            code, message = ErrorCode.INTERNAL, "the server fails on this document and reads others"
        return [failure(code, message, parcel.id) for parcel in batch]
