"""One request and its reply, as Triton's protobuf messages.

The BYTES tensors are packed here because tritonclient's own way, through NumPy object arrays,
copies each document several times.
"""

import struct
from collections.abc import Sequence

import grpc
from tritonclient.grpc.service_pb2 import ModelInferRequest, ModelInferResponse

MODEL = "tokengrid"

_LENGTH = struct.Struct("<I")


class RequestError(Exception):
    """A whole request failed, with this gRPC status."""

    def __init__(self, status: grpc.StatusCode, detail: str) -> None:
        super().__init__(status, detail)
        self.status = status
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.status.name}: {self.detail}"


def build_request(payloads: Sequence[bytes], timeout_s: float | None = None) -> ModelInferRequest:
    """The request for these JSON documents. The server stops work on it after `timeout_s`."""
    request = ModelInferRequest(model_name=MODEL)
    if timeout_s:  # the steps cannot see gRPC's own deadline
        request.parameters["timeout"].int64_param = int(timeout_s * 1e6)
    request.inputs.add(name="DOCUMENTS", datatype="BYTES", shape=[len(payloads)])
    request.raw_input_contents.append(
        b"".join(part for payload in payloads for part in (_LENGTH.pack(len(payload)), payload))
    )
    return request


def split_reply(reply: ModelInferResponse) -> list[bytes]:
    """The JSON outcomes in a reply, in the order of the request's documents."""
    tensor = b"".join(reply.raw_output_contents)
    payloads = []
    end = 0
    while end + _LENGTH.size <= len(tensor):
        start = end + _LENGTH.size
        end = start + _LENGTH.unpack_from(tensor, end)[0]
        payloads.append(tensor[start:end])
    return payloads
