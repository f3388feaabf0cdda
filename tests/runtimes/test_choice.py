import subprocess
import sys

import pytest
import torch

from tests.export.stand_ins import Driver
from tokengrid import runtimes
from tokengrid.errors import PlatformError
from tokengrid.network.checkpoint import load_checkpoint
from tokengrid.runtimes import driver, open_runtime
from tokengrid.serving.launcher import Server, Settings

pytestmark = pytest.mark.skipif(driver.has_gpu(), reason="these are about machines with no GPU")


def imports_of(code):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


@pytest.fixture
def gpu(monkeypatch):
    stand_in = Driver("NVIDIA L4")
    monkeypatch.setattr(driver, "_library", lambda: stand_in)
    return stand_in


def test_auto_takes_the_cpu_without_importing_torch():
    code = "from tokengrid.extractor import Extractor; print(Extractor().producer.runtime)"
    runtime, *modules = imports_of(code)
    assert runtime == "cpu-fp32"
    assert "torch" not in modules


def test_the_cuda_runtime_needs_no_onnx():
    assert "onnx" not in imports_of("import tokengrid.runtimes.cuda")


def test_cuda_names_the_missing_driver():
    with pytest.raises(PlatformError, match="libcuda"):
        open_runtime(load_checkpoint(), "cuda", 1)


def test_a_server_names_it_before_triton_starts():
    with pytest.raises(PlatformError, match="libcuda"):
        Server(Settings(device="cuda")).__enter__()


def test_cuda_names_the_missing_extra(gpu, monkeypatch):
    monkeypatch.setattr(runtimes, "find_spec", lambda name: None)
    with pytest.raises(PlatformError, match=r"\[cuda\]"):
        open_runtime(load_checkpoint(), "cuda", 1)


def test_auto_says_why_it_leaves_a_gpu_unused(gpu, caplog):
    assert open_runtime(load_checkpoint(), "auto", 1).name == "cpu-fp32"
    assert f"PyTorch {torch.__version__} cannot use the GPU" in caplog.text


def test_a_driver_with_no_device_is_no_gpu(gpu):
    gpu.cuInit = lambda flags: 100
    gpu.cuGetErrorName = lambda status, name: 1
    assert not driver.has_gpu()
    with pytest.raises(PlatformError, match="cuInit with error 100"):
        open_runtime(load_checkpoint(), "cuda", 1)
