"""Triton lets any client call a step directly, with tensors that no other step wrote."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import msgspec
import numpy as np
import pytest

from tests.serving.calls import connect, infer, invoice, long_invoice, page, refusal, tensor
from tokengrid.network.checkpoint import load_checkpoint
from tokengrid.serving.config import STEPS
from tokengrid.serving.launcher import Server, Settings
from tokengrid.serving.repository import write_repository


def packed(message):
    return np.frombuffer(msgspec.msgpack.encode(message), np.uint8)[np.newaxis]


def call(client, step, tensors, **changes):
    now = time.monotonic_ns()
    tensors = tensors | {"TICKET": packed([now, now, "cpu-fp32"])} | changes
    inputs, outputs = STEPS[step]
    reply = client.infer(step, [tensor(name, tensors[name]) for name in inputs], client_timeout=60)
    return {name: reply.as_numpy(name) for name in outputs}


@pytest.fixture(scope="module")
def tensors(stock_client):
    """Every tensor of one good request."""
    tensors = {"DOCUMENTS": np.array([[invoice(1)]], object)}
    for step in STEPS:
        tensors |= call(stock_client, step, tensors)
    return tensors


DAMAGE = {
    "two rows": ("admit", "DOCUMENTS", lambda good: good.repeat(2, axis=0)),
    "other payloads": ("preprocess", "PAYLOADS", lambda _: packed({"a": 1})),
    "too many payloads": ("preprocess", "PAYLOADS", lambda _: packed([b""] * 9999)),
    "two tickets": ("decode", "TICKET", lambda good: good.repeat(2, axis=0)),
    "no ticket": ("preprocess", "TICKET", lambda good: good[:, :0]),
    "a wrong ticket": ("network", "TICKET", lambda _: packed(["soon", None])),
    "a huge id": ("network", "IDS", lambda good: good + 2**30),
    "a negative id": ("network", "IDS", lambda good: good * 0 - 1),
    "missing words": ("network", "GEOMETRY", lambda good: good[:, 1:]),
    "NaN": ("network", "GEOMETRY", lambda good: good * np.nan),
    "cells off the grid": ("network", "GEOMETRY", lambda good: good + 9999),
    "wrong sizes": ("network", "SIZES", lambda good: good + 1),
    "a negative size": ("network", "SIZES", lambda good: np.int32([[good.sum() + 1, -1]])),
    "cut entries": ("decode", "ENTRIES", lambda good: good[:, :-9]),
    "other entries": ("decode", "ENTRIES", lambda _: packed([[{"texts": 1}, None]])),
}


def test_the_steps_called_in_turn_give_the_ensembles_result(tensors, stock_client):
    assert [json.loads(tensors["RESULTS"].item())] == infer(stock_client, [invoice(1)])


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_malformed_call_is_refused_and_spoils_no_other(stock_client, tensors, kind):
    step, name, damage = DAMAGE[kind]

    def bad():
        return refusal(lambda: call(stock_client, step, tensors, **{name: damage(tensors[name])}))

    with ThreadPoolExecutor(18) as pool:
        # These keep the steps busy, so that the calls behind them share a batch.
        ahead = [pool.submit(infer, stock_client, [long_invoice(n, 4)]) for n in range(2)]
        pairs = [
            (pool.submit(call, stock_client, step, tensors), pool.submit(bad)) for _ in range(8)
        ]
    assert all("error" not in future.result()[0] for future in ahead)
    for good, refused in pairs:
        assert refused.result()[0] == "INVALID_ARGUMENT"
        for output in set(good.result()) - {"TICKET"}:
            np.testing.assert_array_equal(good.result()[output], tensors[output])


def test_a_defect_in_decoding_is_an_error_result_without_a_traceback(stock_client, tensors):
    [[transcript, _]] = msgspec.msgpack.decode(tensors["ENTRIES"].tobytes())
    entries = packed([[transcript | {"packed_places": b"?", "packed_boxes": b"?"}, None]])
    result = call(stock_client, "decode", tensors, ENTRIES=entries)["RESULTS"].item()
    assert json.loads(result)["error"]["code"] == "internal"
    assert b".py" not in result


FAULTY_NETWORK = """
from tokengrid.serving.steps import network

class TritonPythonModel(network.TritonPythonModel):
    def run(self, jobs):
        if any(job.inputs["SIZES"].tolist() == [3] for job in jobs):
            raise ValueError("confidential".upper())
        super().run(jobs)
"""


def test_an_exception_in_a_batch_fails_only_its_request_and_is_not_quoted(
    tmp_path, embedded, capfd
):
    write_repository(load_checkpoint(), tmp_path)
    (tmp_path / "network/1/model.py").write_text(FAULTY_NETWORK)
    poison = json.dumps({"pages": [page("a", "b", "c")]}).encode()
    with (
        Server(Settings(repository=tmp_path, max_wait_s=60)) as server,
        connect(server.grpc_address) as client,
        ThreadPoolExecutor(32) as pool,
    ):
        payloads = [given for n in range(16) for given in (long_invoice(n, 2), poison)]
        futures = [pool.submit(infer, client, [payload]) for payload in payloads]
        assert [future.result()[0] for future in futures[::2]] == embedded(payloads[::2])
        [(status, message)] = {refusal(future.result) for future in futures[1::2]}
    assert status == "INTERNAL"
    assert message.endswith("the step network met a defect in Tokengrid (ValueError)")
    log = capfd.readouterr().err
    assert "unexpected ValueError" in log
    assert "CONFIDENTIAL" not in log
