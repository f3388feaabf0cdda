import time
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial

import grpc
import pytest
from tritonclient.grpc import InferenceServerException
from tritonclient.grpc.service_pb2_grpc import GRPCInferenceServiceStub

from tests.serving.calls import (
    Scrape,
    admitted,
    connect,
    documents_tensor,
    infer,
    invoice,
    long_invoice,
    spaced_invoice,
    wait_until,
)
from tokengrid import limits
from tokengrid.resources import usable_cores
from tokengrid.serving.launcher import Server, Settings
from tokengrid.serving.probe import find_fault
from tokengrid.serving.state import State
from tokengrid_client.connection import open_channel
from tokengrid_client.wire import build_request

MAX_WAIT_S = 0.3


@pytest.fixture(scope="module")
def impatient():
    with Server(Settings(device="cpu", max_wait_s=MAX_WAIT_S)) as server:
        yield server


def test_a_flood_is_answered_or_refused_and_then_the_server_recovers(impatient, embedded):
    [expected] = embedded([long_invoice(0, 20)])
    payloads = [long_invoice(number, 20) for number in range(32 * usable_cores())]
    with connect(impatient.grpc_address) as client, ThreadPoolExecutor(len(payloads)) as pool:
        futures = [pool.submit(infer, client, [payload]) for payload in payloads]
        refused = 0
        for number, future in enumerate(futures):
            assert find_fault(State(impatient.state_dir)) is None
            try:
                assert future.result() == [expected | {"id": str(number)}]
            except InferenceServerException as error:
                assert error.status() == "StatusCode.UNAVAILABLE"
                assert "overloaded" in error.message()
                refused += 1
        assert 0 < refused < len(payloads)
        scrape = Scrape(impatient.metrics_address)
        assert scrape.total("tokengrid_refused_requests_total", cause="overloaded") == refused
        assert infer(client, [invoice(1)]) == embedded([invoice(1)])


def test_the_longest_invoice_is_answered_and_gets_no_neighbour_refused(impatient):
    with connect(impatient.grpc_address) as client, ThreadPoolExecutor(1) as pool:
        longest = pool.submit(infer, client, [long_invoice(0, limits.MAX_DOCUMENT_PAGES, 60)])
        ids = []
        # One at a time, so that they cannot overload a slow machine by themselves.
        while not wait([longest], timeout=0.1).done:
            ids.append(infer(client, [invoice(len(ids))])[0]["id"])
        assert len(longest.result()[0]["pages"]) == limits.MAX_DOCUMENT_PAGES
    assert ids == [str(number) for number in range(len(ids))] != []


def counted(server, name, **labels):
    return Scrape(server.metrics_address).total(f"tokengrid_{name}", **labels)


@pytest.fixture
def unshared():
    """A hang-up shows only once every connection that could have sent the request is closed."""
    with Server(Settings(device="cpu", max_wait_s=60)) as server:
        yield server


def is_steadily_at_work(server):
    """Not merely ending a batch, as a step does for a moment after it has counted it."""
    for _ in range(10):
        if State(server.state_dir).is_idle():
            return False
        time.sleep(0.02)
    return True


def test_the_network_stops_between_chunks_once_its_client_has_hung_up(unshared):
    count = partial(counted, unshared)
    cancelled, pages = count("refused_requests_total", cause="cancelled"), count("batch_pages_sum")
    encoded = count("step_seconds_count", step="preprocess")
    with ThreadPoolExecutor(1) as pool, connect(unshared.grpc_address) as client:
        call = pool.submit(infer, client, [spaced_invoice(5)] * 3)
        wait_until(lambda: count("step_seconds_count", step="preprocess") > encoded)
        wait_until(lambda: is_steadily_at_work(unshared) or call.done())
    wait_until(lambda: count("refused_requests_total", cause="cancelled") > cancelled)
    assert count("batch_pages_sum") == pages


def test_work_stops_between_chunks_once_the_requests_timeout_has_passed(server):
    pages = counted(server, "batch_pages_sum")
    request = build_request([spaced_invoice(5)] * 3, timeout_s=0.01)
    with open_channel(server.grpc_address) as channel, pytest.raises(grpc.RpcError) as raised:
        GRPCInferenceServiceStub(channel).ModelInfer(request, timeout=120)
    assert raised.value.code() is grpc.StatusCode.CANCELLED
    assert counted(server, "batch_pages_sum") == pages


def test_cancelled_requests_are_dropped(server, stock_client, embedded):
    def pages_read():
        return Scrape(server.metrics_address).total("tokengrid_batch_pages_sum")

    requests, pages = admitted(server), pages_read()
    inputs = [documents_tensor([long_invoice(1, 100)])]
    calls = [stock_client.async_infer("tokengrid", inputs, lambda **_: None) for _ in range(30)]
    wait_until(lambda: admitted(server) >= requests + 30)
    for call in calls:
        call.cancel()
    assert infer(stock_client, [invoice(1)]) == embedded([invoice(1)])
    wait_until(State(server.state_dir).is_idle)
    assert pages_read() - pages < 30 * 100 / 2
