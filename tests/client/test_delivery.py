"""The retry policy, as logic: a scripted connection, and a clock that only pauses advance."""

import threading
from concurrent.futures import CancelledError
from types import SimpleNamespace

import pytest
from grpc import StatusCode

from tokengrid.errors import ErrorCode
from tokengrid.result import Failure
from tokengrid_client import ConnectError, delivery
from tokengrid_client.batching import Parcel
from tokengrid_client.wire import RequestError

PATIENCE = delivery.Patience(timeout_s=60, connect_timeout_s=10, retry_for_s=120)


class Script:
    """A connection that echoes payloads, unless `fault(script, payloads)` names a status."""

    address = "somewhere:1"

    def __init__(self, fault, reached):
        self.fault, self.reached = fault, reached
        self.now = 0.0
        self.pauses, self.requests = [], []

    def greet(self, timeout_s):
        self.infer([], timeout_s)
        self.reached = True

    def infer(self, payloads, timeout_s):
        self.requests.append(payloads)
        if status := self.fault(self, payloads):
            self.now += timeout_s if status is StatusCode.DEADLINE_EXCEEDED else 0
            raise RequestError(status, "the cause")
        return list(payloads)

    def wait(self, seconds):
        self.pauses.append(seconds)
        self.now += seconds


@pytest.fixture
def scripted(monkeypatch):
    def build(fault, reached=True):
        script = Script(fault, reached)
        monkeypatch.setattr(delivery, "time", SimpleNamespace(monotonic=lambda: script.now))
        courier = delivery.Delivery(script, PATIENCE, threading.RLock())
        monkeypatch.setattr(courier._abandoned, "wait", script.wait)
        return script, courier

    return build


PAYLOADS = [b"%d" % number for number in range(16)]
BATCH = [Parcel(payload, 1, payload.decode()) for payload in PAYLOADS]


def failing_until(seconds, status):
    return lambda script, _: status if script.now < seconds else None


def errors(outcomes):
    return {o.id: (o.error.code, o.error.retryable) for o in outcomes if isinstance(o, Failure)}


@pytest.mark.parametrize(
    "status",
    [StatusCode.UNAVAILABLE, StatusCode.CANCELLED, StatusCode.NOT_FOUND, StatusCode.INTERNAL],
)
@pytest.mark.parametrize("seconds", [0.1, 5, 100])
def test_no_document_is_lost_or_blamed_while_a_server_is_down(scripted, status, seconds):
    _, courier = scripted(failing_until(seconds, status))
    assert courier.deliver(BATCH) == PAYLOADS


def test_pauses_grow_to_a_cap_and_are_jittered(scripted):
    script, courier = scripted(failing_until(60, StatusCode.UNAVAILABLE))
    courier.deliver(BATCH)
    assert script.pauses[0] < script.pauses[3]
    assert max(script.pauses) <= 1.5 * delivery.LONGEST_PAUSE_S
    assert len(set(script.pauses)) == len(script.pauses)


@pytest.mark.parametrize("status", [StatusCode.UNAVAILABLE, StatusCode.INTERNAL])
def test_a_server_that_stays_down_costs_one_wait_and_gives_retryable_failures(scripted, status):
    script, courier = scripted(failing_until(1000, status))
    for _ in range(50):
        failed = errors(courier.deliver(BATCH))
        assert failed == {parcel.id: (ErrorCode.UNAVAILABLE, True) for parcel in BATCH}
    assert 120 <= script.now < 140


def test_a_stream_recovers_after_giving_up_and_is_then_patient_again(scripted):
    def down_twice(script, _):
        return StatusCode.UNAVAILABLE if script.now % 1000 < 200 else None

    script, courier = scripted(down_twice)
    assert errors(courier.deliver(BATCH))
    script.now = 500
    assert courier.deliver(BATCH) == PAYLOADS
    script.now = 1100
    assert courier.deliver(BATCH) == PAYLOADS


def test_a_hung_server_does_not_cost_each_batch_a_deadline(scripted):
    script, courier = scripted(lambda *_: StatusCode.DEADLINE_EXCEEDED)
    assert errors(courier.deliver(BATCH))["0"] == (ErrorCode.DEADLINE_EXCEEDED, True)
    before = script.now
    assert len(errors(courier.deliver(BATCH))) == len(BATCH)
    assert script.now - before == PATIENCE.connect_timeout_s


def test_one_poisonous_document_ends_as_one_error(scripted):
    script, courier = scripted(lambda _, sent: StatusCode.INTERNAL if b"11" in sent else None)
    outcomes = courier.deliver(BATCH)
    assert errors(outcomes) == {"11": (ErrorCode.INTERNAL, False)}
    assert outcomes[:11] + outcomes[12:] == PAYLOADS[:11] + PAYLOADS[12:]
    assert sum(b"11" in sent for sent in script.requests) == 10


def test_the_neighbours_of_a_document_that_kills_a_step_survive(scripted):
    killed_at = [-100.0]

    def dies_and_restarts(script, sent):
        dead_for = script.now - killed_at[0]
        if dead_for < 12:
            return StatusCode.INTERNAL if dead_for < 9 else StatusCode.UNAVAILABLE
        if b"5" in sent:
            killed_at[0] = script.now
            return StatusCode.INTERNAL
        return None

    _, courier = scripted(dies_and_restarts)
    assert errors(courier.deliver(BATCH)) == {"5": (ErrorCode.INTERNAL, False)}


def test_nothing_is_blamed_where_every_other_request_meets_a_dead_server(scripted):
    _, courier = scripted(lambda s, _: StatusCode.INTERNAL if len(s.requests) % 2 else None)
    assert courier.deliver(BATCH) == PAYLOADS


def test_a_batch_past_a_servers_limits_is_halved_and_a_document_past_them_fails(scripted):
    def strict(_, sent):
        return StatusCode.INVALID_ARGUMENT if len(sent) > 3 or b"7" in sent else None

    script, courier = scripted(strict)
    assert errors(courier.deliver(BATCH)) == {"7": (ErrorCode.LIMIT_EXCEEDED, False)}
    assert not script.pauses


def test_refused_credentials_are_reported_at_once(scripted):
    script, courier = scripted(lambda *_: StatusCode.UNAUTHENTICATED)
    outcomes = courier.deliver(BATCH)
    assert all("UNAUTHENTICATED: the cause" in o.error.message for o in outcomes)
    assert len(script.requests) == 1


@pytest.mark.parametrize("status", [StatusCode.UNAVAILABLE, StatusCode.DEADLINE_EXCEEDED])
def test_a_server_that_never_answered_gets_only_the_connect_timeout(scripted, status):
    script, courier = scripted(lambda *_: status, reached=False)
    with pytest.raises(ConnectError, match=r"somewhere:1.*the cause"):
        courier.connect()
    assert script.now < 14


def test_waiting_is_logged_with_its_cause_but_not_for_each_attempt(scripted, caplog):
    _, courier = scripted(failing_until(10, StatusCode.UNAVAILABLE))
    courier.deliver(BATCH)
    assert len(caplog.messages) == 1
    assert "the cause" in caplog.text


def test_an_abandoned_delivery_sends_nothing_more(scripted):
    def abandons(*_):
        courier.abandon()
        return StatusCode.UNAVAILABLE

    script, courier = scripted(abandons)
    with pytest.raises(CancelledError):
        courier.deliver(BATCH)
    assert len(script.requests) == 1
