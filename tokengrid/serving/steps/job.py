"""One request inside one step, and the messages that travel with it."""

from collections.abc import Collection
from enum import Enum
from typing import Any, TypeVar

import msgspec
import numpy as np
import triton_python_backend_utils as triton
from msgspec import Struct
from numpy.typing import NDArray

from tokengrid import limits
from tokengrid.features.transcript import Transcript
from tokengrid.result import Failure

T = TypeVar("T")
Tensors = dict[str, NDArray[Any]]

# A document's transcript or its failure. MessagePack cannot tell the two apart in a union.
Entry = tuple[Transcript | None, Failure | None]


class Ticket(Struct, array_like=True):
    """Times are `time.monotonic_ns()`, which all of a machine's processes share."""

    arrived_ns: int
    queued_ns: int  # when the previous step let go of the request
    runtime: str = ""


class Cause(Enum):
    """Why a whole request fails: its metric's label, and the name of its status in Triton."""

    OVERLOADED = "overloaded", "UNAVAILABLE"
    DRAINING = "draining", "UNAVAILABLE"
    CANCELLED = "cancelled", "CANCELLED"
    LIMIT_EXCEEDED = "limit_exceeded", "INVALID_ARG"
    MALFORMED = "malformed", "INVALID_ARG"
    INTERNAL = "internal", "INTERNAL"

    def __init__(self, label: str, status: str) -> None:
        self.label = label
        self.status = status


class RefusalError(Exception):
    """Fails one request, with a message for its client."""

    def __init__(self, cause: Cause, message: str) -> None:
        super().__init__(message)
        self.cause = cause


class Job:
    """A request's tensors without their batch dimension. It ends with outputs or a refusal."""

    def __init__(self, request: Any, now_ns: int) -> None:  # noqa: ANN401
        self.request = request
        self.ticket = Ticket(now_ns, now_ns)
        self.inputs: Tensors = {}
        self.outputs: Tensors = {}
        self.senders: set[str] | None = None  # the connections, one of which it came by
        self.refusal: RefusalError | None = None

    def read(self) -> None:
        """Fill `inputs` and `ticket`. Any client can call a step, so neither is trusted."""
        for tensor in self.request.inputs():
            rows = tensor.as_numpy()
            if len(rows) != 1:
                raise RefusalError(Cause.MALFORMED, "a step takes one row a request")
            self.inputs[tensor.name()] = rows[0]
        if "TICKET" in self.inputs:
            self.ticket = self.unpack("TICKET", Ticket)

    def unpack(self, name: str, kind: type[T]) -> T:
        """Undo `pack` for an input."""
        try:
            return msgspec.msgpack.decode(self.inputs[name].data, type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            raise RefusalError(Cause.MALFORMED, f"{name} is not what a step wrote") from None

    def respond(self, now_ns: int) -> Any:  # noqa: ANN401
        """Triton's response. Unless it holds the results, the ticket goes on with it."""
        if self.refusal:
            status = getattr(triton.TritonError, self.refusal.cause.status)
            return triton.InferenceResponse(error=triton.TritonError(str(self.refusal), status))
        if "RESULTS" not in self.outputs:
            self.ticket.queued_ns = now_ns
            self.outputs["TICKET"] = pack(self.ticket)
        return triton.InferenceResponse(
            [triton.Tensor(name, array[np.newaxis]) for name, array in self.outputs.items()]
        )


def pack(message: object) -> NDArray[np.uint8]:
    """A message as a tensor of MessagePack, which unlike pickle runs nothing when it is read."""
    return np.frombuffer(msgspec.msgpack.encode(message), np.uint8)


def check_size(payloads: Collection[bytes]) -> None:
    """Refuse a request of too many documents or bytes."""
    check_limit(len(payloads), limits.MAX_REQUEST_DOCUMENTS, "documents")
    check_limit(sum(map(len, payloads)), limits.MAX_REQUEST_BYTES, "bytes")


def check_limit(count: int, limit: int, unit: str) -> None:
    """Refuse a request that holds more than `limit` of something."""
    if count > limit:
        raise RefusalError(
            Cause.LIMIT_EXCEEDED, f"the request has {count:,} {unit}; the limit is {limit:,}"
        )
