"""Gives an exported repository its plan: built or cached, and always checked on this GPU."""

import hashlib
import logging
import re
import uuid
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from tokengrid.errors import PlatformError, TokengridError
from tokengrid.network.checkpoint import Checkpoint, load_checkpoint
from tokengrid.network.chunks import graph_outputs
from tokengrid.runtimes import TENSORRT_RUNTIME, driver
from tokengrid.runtimes.padded import PaddedRuntime, chunk_shapes
from tokengrid.serving.engine import FP16_GRAPH, PLAN, SAMPLES
from tokengrid.serving.repository import CHECKPOINT, RepositoryError, check_repository
from tokengrid_export.builder import build_plan
from tokengrid_export.parity import Gate, load_gate
from tokengrid_export.plan import Plan

_LOG = logging.getLogger(__name__)


def build_engine(repository: Path, cache: Path | None) -> None:
    """Write the repository's plan. One that fails the gate is neither written nor cached."""
    check_repository(repository)
    if not (repository / FP16_GRAPH).is_file():
        raise RepositoryError(
            f"{repository} has no graph for TensorRT; export with --target tensorrt"
        )
    checkpoint = load_checkpoint(repository / CHECKPOINT)
    gate = load_gate(checkpoint, repository / SAMPLES)
    trt = _import_tensorrt()
    try:
        # An earlier plan may be another GPU's, and must not outlive a failure here.
        (repository / PLAN).unlink(missing_ok=True)
        graph = (repository / FP16_GRAPH).read_bytes()
        _write(repository / PLAN, _checked_plan(trt, graph, checkpoint, gate, cache))
    except OSError as error:
        raise RepositoryError(f"cannot use {error.filename}: {error.strerror}") from None


def _import_tensorrt() -> ModuleType:
    try:
        driver.first_gpu()
    except PlatformError as error:
        raise PlatformError(
            f"{error}. A plan runs only on the kind of GPU that built it, "
            "so run build-engine where the server will run"
        ) from None
    # The image has the bindings alone. The package `tensorrt` would bring the libraries again.
    return import_module("tensorrt_bindings" if find_spec("tensorrt_bindings") else "tensorrt")


def _checked_plan(
    trt: ModuleType, graph: bytes, checkpoint: Checkpoint, gate: Gate, cache: Path | None
) -> bytes:
    machine = re.sub(r"[^\w.]+", "-", f"tensorrt-{trt.__version__}-{driver.gpu_name()}")
    shapes = repr(chunk_shapes(checkpoint.architecture)).encode()
    plan_name = f"{machine}-{hashlib.sha256(graph + shapes).hexdigest()[:16]}.plan"
    timings_name = f"{machine}.timings"
    if plan := _recall(cache, plan_name):
        _LOG.info("Found %s in the cache.", plan_name)
        try:
            _check(trt, plan, checkpoint, gate)
        except TokengridError as error:
            _LOG.warning("The cached plan is of no use: %s", error)
        else:
            return plan
    _LOG.info("Building %s.", plan_name)
    plan, timings = build_plan(trt, graph, checkpoint.architecture, _recall(cache, timings_name))
    _check(trt, plan, checkpoint, gate)
    if cache:
        cache.mkdir(parents=True, exist_ok=True)
        _write(cache / timings_name, timings)
        _write(cache / plan_name, plan)
    return plan


def _check(trt: ModuleType, plan: bytes, checkpoint: Checkpoint, gate: Gate) -> None:
    architecture, tags = checkpoint.architecture, len(checkpoint.schema.tags)
    loaded = Plan(trt, plan, [spec.name for spec in graph_outputs(architecture, tags)])
    shapes = chunk_shapes(architecture)
    # Each profile has its own kernels. Without the narrower shapes, their pages try the next.
    for first, shape in enumerate(shapes):
        name = f"{TENSORRT_RUNTIME} from {shape.words} words"
        runtime = PaddedRuntime(name, architecture, tags, loaded.run_chunks, shapes[first:])
        _LOG.info("%s", gate.check(runtime))


def _recall(cache: Path | None, name: str) -> bytes:
    return (cache / name).read_bytes() if cache and (cache / name).is_file() else b""


def _write(path: Path, content: bytes) -> None:
    """Whole or not at all, as several pods may share a cache."""
    draft = path.with_name(f".{uuid.uuid4().hex}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
