"""`build-engine` with the real builder of tensorrt-rtx, and stand-ins for what needs a GPU."""

import shutil
import sys

import numpy as np
import pytest

from tests.export.models import checkpoint_of, exported
from tests.export.stand_ins import Driver, Engine
from tokengrid.errors import PlatformError, TokengridError
from tokengrid.runtimes import driver
from tokengrid.serving.engine import FP16_GRAPH, PLAN, SAMPLES
from tokengrid_export import engine
from tokengrid_export.engine import build_engine

pytestmark = pytest.mark.filterwarnings("ignore:.*no-ops in TensorRT-RTX")


@pytest.fixture
def repository(tmp_path):
    return shutil.copytree(exported("paper", "tensorrt")[0], tmp_path / "repository")


@pytest.fixture
def gpu(monkeypatch):
    stand_in = Driver("NVIDIA H100 80GB HBM3")
    monkeypatch.setattr(driver, "_library", lambda: stand_in)
    return stand_in


@pytest.fixture
def runtime(gpu, repository, monkeypatch):
    stand_in = Engine(gpu, checkpoint_of("paper"), (repository / FP16_GRAPH).read_bytes())
    monkeypatch.setitem(sys.modules, "tensorrt", stand_in.as_tensorrt())
    return stand_in


@pytest.fixture
def builds(monkeypatch):
    """The timing cache that each build began with."""
    seen = []

    def build_plan(trt, graph, architecture, timings):
        seen.append(timings)
        return bytes(2000), b"timings"

    monkeypatch.setattr(engine, "build_plan", build_plan)
    return seen


def test_a_plan_that_agrees_is_written_and_cached(repository, gpu, runtime, tmp_path):
    build_engine(repository, tmp_path / "cache")
    [cached] = (tmp_path / "cache").glob("tensorrt-1.*-NVIDIA-H100-80GB-HBM3-*.plan")
    assert cached.read_bytes() == (repository / PLAN).read_bytes()
    assert not gpu.memory


def test_the_cache_serves_only_the_same_graph_and_gpu(repository, gpu, runtime, builds, tmp_path):
    for _ in range(2):
        build_engine(repository, tmp_path)
    assert builds == [b""]
    with (repository / FP16_GRAPH).open("ab") as graph:
        graph.write(b"changed")
    build_engine(repository, tmp_path)
    gpu.name = "NVIDIA L4"
    build_engine(repository, tmp_path)
    assert builds == [b"", b"timings", b""]


def test_a_damaged_plan_in_the_cache_is_built_again(repository, runtime, builds, tmp_path):
    build_engine(repository, tmp_path)
    [cached] = tmp_path.glob("*.plan")
    cached.write_bytes(b"cut short")
    build_engine(repository, tmp_path)
    assert (repository / PLAN).read_bytes() == cached.read_bytes() == bytes(2000)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [(lambda tags: np.roll(tags, 1, -1), "wants 99.5% equal"), (lambda tags: tags * np.nan, "NaN")],
)
def test_a_plan_that_is_wrong_in_its_last_profile_is_refused(
    repository, runtime, builds, tmp_path, spoil, message
):
    (repository / PLAN).write_bytes(b"another GPU's")
    runtime.spoil = lambda profile, out: [spoil(out[0]), out[1]] if profile == 2 else out
    with pytest.raises(TokengridError, match=message):
        build_engine(repository, tmp_path / "cache")
    assert not (repository / PLAN).exists()
    assert not (tmp_path / "cache").exists()


def test_a_file_in_the_place_of_the_cache_is_named(repository, runtime, builds, tmp_path):
    (tmp_path / "cache").write_text("mine")
    with pytest.raises(TokengridError, match="cache: File exists"):
        build_engine(repository, tmp_path / "cache")


def test_the_drivers_own_error_is_shown(repository, monkeypatch):
    def fail(function, *_):
        raise PlatformError(f"{function}: CUDA_ERROR_SYSTEM_DRIVER_MISMATCH")

    monkeypatch.setattr(driver, "call", fail)
    with pytest.raises(PlatformError, match="cuInit: CUDA_ERROR_SYSTEM_DRIVER_MISMATCH"):
        build_engine(repository, None)


def test_samples_of_another_checkpoint_are_refused(repository):
    shutil.copyfile(exported("compact", "tensorrt")[0] / SAMPLES, repository / SAMPLES)
    with pytest.raises(TokengridError, match="another checkpoint"):
        build_engine(repository, None)


def test_a_repository_of_another_target_is_named():
    with pytest.raises(TokengridError, match="export with --target tensorrt"):
        build_engine(exported("paper", "cuda")[0], None)
