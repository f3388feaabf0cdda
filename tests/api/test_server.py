"""Starting and stopping."""

import signal
import socket
import subprocess

import pytest

from benchmarks.api_process import TOKENGRID
from tests.api.calls import PDF, answer_on, await_queue, begun
from tests.serving.calls import wait_until
from tests.serving.processes import is_gone


def is_closed(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


def test_sigterm_closes_the_port_and_answers_what_is_in_flight(gated_api, close_gate):
    open_gate = close_gate("text")
    with gated_api() as api, begun(api, PDF + b"gate") as reading:
        with begun(api, PDF[:99], len(PDF)) as uploading:
            await_queue(api, text=1, upload=1)
            workers = api.workers()
            api.popen.terminate()
            wait_until(lambda: is_closed(api.port))
            uploading.sendall(PDF[99:])
            open_gate()
            assert all("fields" in answer_on(one).results[0] for one in (reading, uploading))
        assert api.popen.wait(60) == 0
        assert all(map(is_gone, workers))


@pytest.mark.parametrize(("stop", "drain_s"), [(signal.SIGTERM, 1), (signal.SIGINT, 600)])
def test_a_call_that_outlasts_the_drain_or_meets_ctrl_c_is_told_to_come_back(
    gated_api, close_gate, stop, drain_s
):
    close_gate("text")
    with gated_api(f"--drain-timeout={drain_s}") as api, begun(api, PDF + b"gate") as stuck:
        await_queue(api, text=1)
        api.popen.send_signal(stop)
        assert answer_on(stuck).refusal == (503, "unavailable")
        assert api.popen.wait(60) == 0
        assert "Traceback" not in api.log


def test_a_port_that_is_taken_is_named(api):
    done = subprocess.run([TOKENGRID, "api", f"--port={api.port}"], capture_output=True, text=True)
    assert done.returncode == 2
    assert f"port {api.port}: Address already in use. Choose another --port" in done.stderr
