"""The bounds, on an API whose worker can be held at a gate."""

import select
from contextlib import ExitStack

import psutil
import pytest

from benchmarks.containers import zipped
from tests.api.calls import PDF, SCAN, answer_on, await_queue, begun, call, metric, post
from tests.serving.calls import wait_until
from tests.serving.processes import is_gone

MIB = 2**20
GATED = PDF + b"gate"
OVERLOADED = (503, "overloaded")


@pytest.fixture(scope="module")
def running(gated_api):
    limits = "--max-queue=3 --max-scan-queue=3 --max-upload-mb=1 --max-held-mb=2 --upload-timeout=2"
    with gated_api(*limits.split()) as api:
        yield api


@pytest.fixture
def api(running):
    yield running
    wait_until(lambda: metric(running, "queue_requests") == metric(running, "held_bytes") == 0)


def waiting(api, stack, bodies):
    return [stack.enter_context(begun(api, body)) for body in bodies]


def test_a_full_queue_refuses_before_the_body_and_answers_those_in_it(api, close_gate):
    open_gate = close_gate("text")
    with ExitStack() as stack:
        queued = waiting(api, stack, [GATED] * 3)
        await_queue(api, text=3)
        with begun(api, b"", size=MIB, more="Expect: 100-continue\r\n") as late:
            assert late.recv(12, 2) == b"HTTP/1.1 503"  # peeks: no 100 Continue came first
            answer = answer_on(late)
        assert (*answer.refusal, answer.error["retryable"]) == (*OVERLOADED, True)
        assert (answer.headers["Retry-After"], answer.headers["Connection"]) == ("1", "close")
        assert call(api, "GET", "/readyz").status == 200
        open_gate()
        assert [answer_on(connection).status for connection in queued] == [200] * 3


def test_a_refused_callers_connection_stays_in_step_whatever_its_body_holds(api, close_gate):
    open_gate = close_gate("text")
    refused = metric(api, "refused_requests_total", cause="overloaded")
    body = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n".ljust(MIB // 2)
    with ExitStack() as stack:
        waiting(api, stack, [GATED] * 3)
        await_queue(api, text=3)
        with begun(api, body[:10], size=len(body)) as late:
            answer = answer_on(late)
            assert (answer.refusal, answer.headers["Retry-After"]) == (OVERLOADED, "1")
            late.sendall(body[10:] + b"GET /absent HTTP/1.1\r\nHost: localhost\r\n\r\n")
            assert answer_on(late).status == 404
        with begun(api, b"", size=2 * MIB) as large:
            assert answer_on(large).status == 413
        with begun(api, b"", size=5, more="Content-Length: 6\r\n") as twice:
            assert answer_on(twice).status == 400
        assert metric(api, "refused_requests_total", cause="overloaded") == refused + 1
        open_gate()


def test_a_backlog_of_scans_refuses_scans_and_lets_text_pdfs_through(api, close_gate):
    close_gate("scans")
    with ExitStack() as stack:
        waiting(api, stack, [SCAN] * 3)
        await_queue(api, scan=3)
        assert post(api, SCAN).refusal == OVERLOADED
        assert post(api, zipped([("a.pdf", PDF), ("b.png", SCAN)])).refusal == OVERLOADED
        assert [post(api).status for _ in range(5)] == [200] * 5
        own = psutil.Process(api.pid).nice()
        wait_until(lambda: sorted(worker.nice() > own for worker in api.workers()) == [False, True])
        assert metric(api, "busy_seconds_total") > 0


def test_scans_hold_at_most_half_of_the_bytes(api, close_gate):
    close_gate("scans")
    large = SCAN.ljust(MIB * 3 // 4)
    with begun(api, large):
        await_queue(api, scan=1)
        assert post(api, large).refusal == OVERLOADED
        assert post(api, PDF.ljust(MIB)).status == 200


def test_large_archives_have_few_places_as_each_takes_a_process(api, close_gate):
    close_gate("scans")
    archive = zipped([("scan.png", SCAN), *((f"{number}.txt", b"?") for number in range(20))])
    with ExitStack() as stack:
        waiting(api, stack, [archive] * 2)
        await_queue(api, archive=2)
        assert post(api, archive).refusal == OVERLOADED
        assert post(api).status == 200


def test_all_uploads_together_are_bounded_declared_or_not(api, close_gate):
    close_gate("text")
    large = PDF.ljust(MIB * 7 // 8) + b"gate"
    with begun(api, large), begun(api, large):
        await_queue(api, text=2)
        with begun(api, b"", size=MIB // 2) as declared:
            assert answer_on(declared).refusal == OVERLOADED
        assert post(api, iter([bytes(MIB // 2)])).refusal == OVERLOADED


def test_too_large_a_body_is_refused_on_its_header_or_as_it_arrives(api):
    with begun(api, b"", size=MIB + 1) as declared:
        assert answer_on(declared).refusal == (413, "too_large")
    assert post(api, iter([bytes(MIB), b"!"])).refusal == (413, "too_large")
    assert post(api, bytes(MIB)).status == 200


def test_a_caller_that_reads_only_after_sending_still_gets_its_refusal(api):
    assert post(api, bytes(32 * MIB), headers={"Connection": "close"}).status == 413


def test_stalled_and_trickling_uploads_keep_nobody_out_and_run_out_of_time(api):
    with ExitStack() as stack:
        uploads = [stack.enter_context(begun(api, b"%PDF-", size=MIB)) for _ in range(4)]
        assert post(api).status == 200
        trickling = uploads[0]
        while not select.select([trickling], [], [], 0.1)[0]:
            trickling.sendall(b".")
        assert [answer_on(upload).refusal for upload in uploads] == [(408, "upload_timeout")] * 4


def test_work_stops_when_the_caller_leaves(api, close_gate):
    close_gate("text")
    post(api)
    left = metric(api, "requests_total", status="499")
    workers = api.workers()
    busy_before = metric(api, "busy_seconds_total")
    with begun(api, GATED):
        await_queue(api, text=1)
        wait_until(lambda: metric(api, "busy_seconds_total") > busy_before + 0.2)
    wait_until(lambda: any(map(is_gone, workers)))
    assert metric(api, "requests_total", status="499") == left + 1
    assert post(api).status == 200


def test_a_file_that_crashes_its_reader_is_an_error_entry(api):
    assert post(api, PDF + b"crash").results[0]["error"]["code"] == "reader_crashed"


def test_a_reader_that_is_killed_from_outside_costs_no_file(api, close_gate):
    open_gate = close_gate("text")
    post(api)
    busy_before = metric(api, "busy_seconds_total")
    with begun(api, GATED) as connection:
        wait_until(lambda: metric(api, "busy_seconds_total") > busy_before + 0.2)
        for worker in api.workers():
            worker.kill()
        open_gate()
        assert "fields" in answer_on(connection).results[0]
