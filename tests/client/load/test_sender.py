"""The timing rules, as logic: a connection that moves a clock by hand."""

import asyncio
from types import SimpleNamespace

import pytest

from tokengrid_client.load import sender


class Stalling:
    """Takes 5 s over the first request, during which nothing else runs, and no time afterwards."""

    def __init__(self):
        self.now, self.stalls = 0.0, [5]

    async def ask(self, request, timeout_s):
        self.now += self.stalls.pop() if self.stalls else 0
        return sender.Reply(0, [])


@pytest.fixture
def run(monkeypatch):
    script, take_turns = Stalling(), asyncio.sleep

    async def sleep(seconds):
        script.now += max(seconds, 0)
        await take_turns(0)

    clock = SimpleNamespace(perf_counter=lambda: script.now, process_time=float)
    monkeypatch.setattr(sender, "time", clock)
    monkeypatch.setattr(asyncio, "sleep", sleep)

    def run(timeout_s):
        sending = sender.Sender(script, [sender.Request([b""], 1)], timeout_s, 0)
        return asyncio.run(sending.run(sender.Order(seconds=1, arrivals=20)))

    return run


def test_requests_held_up_by_a_stall_count_their_latency_from_when_they_were_due(run):
    tally = run(timeout_s=30)
    assert len(tally.latencies_s) == 20
    assert all(4 <= latency <= 6 for latency in tally.latencies_s)


def test_a_request_whose_deadline_passes_before_it_leaves_is_an_error(run):
    tally = run(timeout_s=2)
    assert tally.failed_requests == {"not_sent": 19}
