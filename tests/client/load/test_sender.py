"""The timing rules, as logic: a connection that moves a clock by hand."""

from concurrent.futures import Future
from types import SimpleNamespace

import pytest

from tokengrid_client.load import sender


class Stalling:
    """Takes 5 s over the first request and no time over the others. It also runs them in turn."""

    def __init__(self):
        self.now, self.stalls = 0.0, [5]

    def ask(self, request, timeout_s):
        self.sleep(self.stalls.pop() if self.stalls else 0)
        return sender.Reply(0, [])

    def sleep(self, seconds):
        self.now += seconds

    def submit(self, call, *arguments):
        future = Future()
        future.set_result(call(*arguments))
        return future


@pytest.fixture
def run(monkeypatch):
    script = Stalling()
    clock = SimpleNamespace(perf_counter=lambda: script.now, process_time=float, sleep=script.sleep)
    monkeypatch.setattr(sender, "time", clock)
    monkeypatch.setattr(sender, "ThreadPoolExecutor", lambda _: script)
    return lambda timeout_s: sender.Sender(script, [sender.Request([b""], 1)], timeout_s, 0).run(
        sender.Order(seconds=1, arrivals=20)
    )


def test_requests_held_up_by_a_stall_count_their_latency_from_when_they_were_due(run):
    tally = run(timeout_s=30)
    assert len(tally.latencies_s) == 20
    assert all(4 <= latency <= 5.001 for latency in tally.latencies_s)


def test_a_request_whose_deadline_passes_before_it_leaves_is_an_error(run):
    tally = run(timeout_s=2)
    assert tally.failed_requests == {"not_sent": 19}
