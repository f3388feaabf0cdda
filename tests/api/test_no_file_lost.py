"""Outages, as a caller that retries meets them."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from http.client import HTTPException
from itertools import cycle, islice

import pytest

from benchmarks.api_process import Api
from tests.api.calls import call, metric, post
from tests.readers.drawing import pdf
from tests.serving.calls import wait_until
from tests.serving.processes import Serve, is_gone

_PATIENCE = 1000


def numbered(number):
    def draw(canvas):
        lines = ["INVOICE", f"Invoice number: INV-{number:05}", "Total due: 84.50 EUR"]
        for row, line in enumerate(lines):
            canvas.drawString(60, 760 - 30 * row, line)

    return pdf(draw, size=(595, 842))


def post_until_answered(apis, number):
    """Retries on what HTTP says is passing, and never looks into a 200 to decide."""
    for api in islice(cycle(apis), number % 2, _PATIENCE):
        with suppress(OSError, HTTPException):
            answer = post(api, numbered(number), f"?name={number}")
            if answer.status != 503:
                return answer.results
        time.sleep(0.05)
    raise AssertionError(f"file {number} was never answered")


def kill(triton):
    family = triton.descendants()
    triton.popen.kill()
    wait_until(lambda: all(map(is_gone, family)))


def readiness(api):
    return call(api, "GET", "/readyz").status


@pytest.mark.parametrize("count", [300, pytest.param(2000, marks=pytest.mark.cluster)])
def test_no_file_is_lost_while_a_reader_an_api_and_a_triton_are_killed(count):
    with ExitStack() as stack:
        tritons = [stack.enter_context(Serve("--device=cpu")) for _ in range(2)]
        both = "--server=ipv4:" + ",".join(triton.grpc_address for triton in tritons)
        apis = [stack.enter_context(Api(both, "--workers=1")) for _ in range(2)]
        callers = stack.enter_context(ThreadPoolExecutor(8))
        calls = [callers.submit(post_until_answered, apis, number) for number in range(count)]
        mishaps = [lambda: apis[0].workers()[0].kill(), apis[1].kill, lambda: kill(tritons[0])]
        for step, mishap in enumerate(mishaps, 1):
            calls[step * count // 5].result()
            assert not calls[-1].done()
            mishap()
        answers = [one.result() for one in calls]
    got = [(one["source"], one["fields"]["invoice_number"]["value"]) for [one] in answers]
    assert got == [(str(number), f"INV-{number:05}") for number in range(count)]


def test_while_triton_is_away_the_api_is_alive_but_not_ready_and_says_to_come_back():
    triton = Serve("--device=cpu")
    with Api(f"--server={triton.grpc_address}", "--workers=1") as api:
        assert f"no Tokengrid server answers at {triton.grpc_address}" in api.log
        assert (call(api, "GET", "/healthz").status, readiness(api)) == (200, 503)
        with triton:
            wait_until(lambda: readiness(api) == 200)
            assert post_until_answered([api], 0)[0]["fields"]
            kill(triton)
            # The first call is under way before the API knows; the second finds it knowing.
            answers = [post(api)]
            wait_until(lambda: metric(api, "ready") == 0)
            answers.append(post(api))
    for answer in answers:
        assert (*answer.refusal, answer.headers["Retry-After"]) == (503, "unavailable", "2")
        assert triton.grpc_address not in answer.error["message"]
