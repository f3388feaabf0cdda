"""The launcher's own copy of a repository, sized for this machine."""

import shutil
from pathlib import Path

from google.protobuf import text_format
from tritonclient.grpc.model_config_pb2 import ModelConfig

from tokengrid.errors import PlatformError
from tokengrid.network.checkpoint import load_checkpoint
from tokengrid.resources import usable_cores
from tokengrid.runtimes import ENGINE, may_use_gpu, require_gpu
from tokengrid.serving.config import STEPS, instance_counts
from tokengrid.serving.engine import BACKEND, PLAN, engine_config
from tokengrid.serving.repository import (
    CHECKPOINT,
    CONFIG,
    RepositoryError,
    check_repository,
    write_repository,
)
from tokengrid.serving.settings import Settings


def stage_repository(settings: Settings, out: Path) -> None:
    """Put the model to serve at `out`. A restart then finds it as it was at the start."""
    if settings.repository is None:
        write_repository(load_checkpoint(settings.model), out, settings.device)
        _fill_instance_counts(out)
        return
    check_repository(settings.repository)
    try:
        _check_engine(settings.repository, settings.tritonserver)
        _copy_contents(settings.repository, out)
        _fill_instance_counts(out)
    except (OSError, UnicodeDecodeError, text_format.ParseError) as error:
        raise RepositoryError(f"cannot read {settings.repository}: {error}") from None


def _check_engine(repository: Path, tritonserver: Path | None) -> None:
    """Name the steps that are easily missed, which Triton would report at length."""
    config = repository / ENGINE / CONFIG
    if not config.exists() or _read_config(config).backend != BACKEND:
        return
    current = engine_config(load_checkpoint(repository / CHECKPOINT))
    if _shapes(_read_config(config)) != _shapes(current):
        raise RepositoryError(f"{repository} has the shapes of another release; export it again")
    if not (repository / PLAN).exists():
        raise RepositoryError(
            f"{repository} has no TensorRT plan yet; run: tokengrid build-engine {repository}"
        )
    if tritonserver is None:
        raise PlatformError(
            "the local Triton has no TensorRT backend. Serve this repository in NVIDIA's Triton "
            "image, with --tritonserver tritonserver, or export with --target cuda"
        )


def _shapes(engine: ModelConfig) -> set[str]:
    return {warm_up.name for warm_up in engine.model_warmup}


def _read_config(path: Path) -> ModelConfig:
    return text_format.Parse(path.read_text("utf-8"), ModelConfig())


def _copy_contents(source: Path, out: Path) -> None:
    """`copytree` would also copy a read-only volume's modes, and folders that are no model."""
    for config in source.glob(f"*/{CONFIG}"):
        for path in (config.parent, *sorted(config.parent.rglob("*"))):
            if path.is_dir():
                (out / path.relative_to(source)).mkdir(parents=True)
            else:
                shutil.copyfile(path, out / path.relative_to(source))


def _fill_instance_counts(repository: Path) -> None:
    paths = {step: repository / step / CONFIG for step in STEPS}
    configs = {step: _read_config(path) for step, path in paths.items()}
    device = configs["network"].parameters["device"].string_value
    if device == "cuda":
        require_gpu()  # in one line, where Triton would log a traceback for each instance
    elif device == "auto" and may_use_gpu():
        device = "cuda"
    for step, count in instance_counts(device, usable_cores()).items():
        for group in configs[step].instance_group:
            group.count = group.count or count
        paths[step].write_text(text_format.MessageToString(configs[step]), "utf-8")
