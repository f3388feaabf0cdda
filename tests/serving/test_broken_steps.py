"""A step that lives but cannot work is replaced, and its documents are answered after all."""

from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

from tests.serving.calls import invoice, wait_until
from tests.serving.processes import Serve
from tokengrid.network.checkpoint import load_checkpoint
from tokengrid.serving.repository import write_repository
from tokengrid_client import Client

pytestmark = pytest.mark.cluster

# The first process to run the network takes the fault, and keeps it.
FAULTY_NETWORK = """
import os, time
from tokengrid.serving.steps import network

def block(*_):
    time.sleep(600)

def fail(*_):
    raise RuntimeError("CUDA error: an illegal memory access was encountered")

class TritonPythonModel(network.TritonPythonModel):
    def run(self, jobs):
        if os.path.exists({flag!r}):
            os.remove({flag!r})
            self._runtime.run = self._on_all_cores.run = {fault}
        super().run(jobs)
"""
DOCUMENTS = [invoice(number) for number in range(100)]


def extract(serve):
    with Client(serve.grpc_address) as client:
        return msgspec.json.decode(msgspec.json.encode(client.extract(DOCUMENTS)))


@pytest.mark.parametrize(("fault", "verdict"), [("block", "froze"), ("fail", "died")])
def test_a_network_that_blocks_or_always_fails_is_replaced(tmp_path, embedded, fault, verdict):
    repository, flag = tmp_path / "models", tmp_path / "flag"
    write_repository(load_checkpoint(), repository)
    flag.touch()
    source = FAULTY_NETWORK.format(flag=str(flag), fault=fault)
    (repository / "network/1/model.py").write_text(source)
    with Serve(f"--repository={repository}") as serve:
        assert extract(serve) == embedded(DOCUMENTS)
        assert f"{verdict}; restarting Triton" in serve.log


def test_a_stopped_step_is_replaced_within_30_s_and_loses_no_document(embedded):
    with Serve("--device=cpu") as serve, ThreadPoolExecutor(1) as pool:
        serve.step("network").suspend()
        outcomes = pool.submit(extract, serve)
        wait_until(lambda: "ready again" in serve.log, timeout_s=30)
        assert outcomes.result() == embedded(DOCUMENTS)
