"""The command, from its start to each way that it can end."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.serving.calls import admitted, connect, infer, invoice, long_invoice, refusal, wait_until
from tests.serving.processes import TOKENGRID, Serve, is_gone
from tokengrid.cli import serve as command
from tokengrid.errors import PlatformError
from tokengrid.network.checkpoint import load_checkpoint


def probe(state_dir):
    arguments = [sys.executable, "-m", "tokengrid.serving.probe", state_dir]
    done = subprocess.run(arguments, capture_output=True, text=True)
    return done.returncode, done.stderr.strip()


def test_it_names_its_model_and_runtime_and_ctrl_c_leaves_nothing():
    with Serve("--device=cpu") as serve:
        assert f"model {load_checkpoint().hash} on the runtime cpu-" in serve.log
        assert probe(serve.state_dir) == (0, "")
        remains = serve.footprint()
        serve.popen.send_signal(signal.SIGINT)
        assert serve.popen.wait(60) == 0
        assert remains() == []
        assert "Traceback" not in serve.log
        assert probe(serve.state_dir)[0] == 1


def test_kill_9_of_the_launcher_leaves_nothing():
    with Serve() as serve:
        remains = serve.footprint()
        serve.popen.kill()
        wait_until(lambda: not remains())
        assert probe(serve.state_dir)[0] == 1


def test_sigterm_refuses_new_requests_and_answers_those_in_flight():
    with (
        Serve("--device=cpu", "--max-wait=60", "--drain-timeout=120") as serve,
        connect(serve.grpc_address) as client,
        ThreadPoolExecutor(4) as pool,
    ):
        remains = serve.footprint()
        futures = [pool.submit(infer, client, [long_invoice(n, 150)]) for n in range(4)]
        wait_until(lambda: admitted(serve) == len(futures))
        serve.popen.terminate()
        wait_until(lambda: serve.fault() == "the server is draining")
        assert not all(future.done() for future in futures)
        status, message = refusal(lambda: infer(client, [invoice(1)]))
        assert status == "UNAVAILABLE"
        assert "stopping" in message
        assert [len(future.result()[0]["pages"]) for future in futures] == [150] * 4
        assert serve.popen.wait(60) == 0
        assert remains() == []


def test_a_drain_that_takes_too_long_ends_with_a_retryable_status():
    with (
        Serve("--device=cpu", "--drain-timeout=0") as serve,
        connect(serve.grpc_address) as client,
        ThreadPoolExecutor(1) as pool,
    ):
        future = pool.submit(infer, client, [long_invoice(1, 1500)])
        wait_until(lambda: admitted(serve))
        serve.popen.terminate()
        assert refusal(future.result)[0] == "UNAVAILABLE"
        assert serve.popen.wait(60) == 0


def test_the_probe_notices_a_dead_step_and_the_launcher_restarts_triton(embedded):
    with Serve("--device=cpu") as serve:
        remains, step = serve.footprint(), serve.step("network")
        serve.popen.send_signal(signal.SIGSTOP)  # or the restart would outrun the probe
        step.kill()
        wait_until(serve.fault)
        status, message = probe(serve.state_dir)
        assert (status, message[:-1]) == (1, "dead: network_0_")
        serve.popen.send_signal(signal.SIGCONT)
        wait_until(lambda: "ready again" in serve.log)

        serve.triton().kill()
        wait_until(lambda: serve.log.count("ready again") == 2)
        assert is_gone(step)
        assert remains() == list(serve.temporary.iterdir())
        assert probe(serve.state_dir) == (0, "")
        with connect(serve.grpc_address) as client:
            assert infer(client, [invoice(1)]) == embedded([invoice(1)])


def test_a_wrong_call_gets_one_line_and_status_2(tmp_path):
    ports = ["--grpc-port=0", "--http-port=0", "--metrics-port=0"]
    done = subprocess.run(
        [TOKENGRID, "serve", f"--model={tmp_path}", *ports], capture_output=True, text=True
    )
    assert done.returncode == 2
    assert done.stderr.startswith(f"error: {tmp_path} is no checkpoint")
    assert done.stderr.count("\n") == 1


def test_another_platform_is_told_what_to_use(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(PlatformError, match=r"only on Linux.*tokengrid extract"):
        command.run()
