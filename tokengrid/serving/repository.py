"""Writes a Triton model repository."""

import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from google.protobuf import text_format

from tokengrid.errors import TokengridError
from tokengrid.network import checkpoint as checkpoints
from tokengrid.network.checkpoint import Checkpoint
from tokengrid.runtimes import ENGINE, Target
from tokengrid.serving.config import ENSEMBLE, STEPS, build_configs

CONFIG = "config.pbtxt"
# Triton takes every folder at the top for a model, so the checkpoint lies inside one.
CHECKPOINT = f"{ENSEMBLE}/1/checkpoint"
# Marks a repository as ours. It also keeps the ensemble's `1`, which Triton needs, in git.
_MARKER = f"{ENSEMBLE}/1/FORMAT"
_FORMAT = "Tokengrid model repository, format 1\n"


class RepositoryError(TokengridError):
    """A model repository cannot be written or read."""


def write_repository(
    checkpoint: Checkpoint,
    out: Path,
    device: Target = "cpu",
    files: Mapping[str, bytes] | None = None,
) -> None:
    """Write a repository that holds its checkpoint, and `files` by path, and can be moved.

    It replaces an earlier one at `out` once it is complete, and never any other folder.
    """
    out = out.resolve()
    check_replaceable(out)
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=out.parent, prefix=".tokengrid-") as scratch:
            draft = Path(scratch, "new")
            write_models(checkpoint, draft, CHECKPOINT, device)
            (draft / CHECKPOINT).mkdir()
            for name in (
                checkpoints.MANIFEST,
                checkpoints.WEIGHTS,
                checkpoints.TOKENIZER,
                checkpoints.GRAPH,
            ):
                shutil.copyfile(checkpoint.path / name, draft / CHECKPOINT / name)
            for name, content in (files or {}).items():
                (draft / name).write_bytes(content)
            # Model by model, since `out` itself may be a mount point or the working folder.
            out.mkdir(exist_ok=True)
            for old in _entries(out):
                shutil.rmtree(old)
            for new in draft.iterdir():
                shutil.move(new, out)
    except OSError as error:
        raise RepositoryError(f"cannot write {out}: {error.strerror}") from None


def write_models(checkpoint: Checkpoint, out: Path, location: str, device: Target) -> None:
    """Write all but the checkpoint itself, which the steps will look for at `location`."""
    for config in build_configs(checkpoint, location, device):
        version = out / config.name / "1"
        version.mkdir(parents=True, exist_ok=True)
        text = text_format.MessageToString(config, use_short_repeated_primitives=True)
        (out / config.name / CONFIG).write_text(text, "utf-8")
        if config.name in STEPS:
            (version / "model.py").write_text(
                f"from tokengrid.serving.steps.{config.name} import TritonPythonModel"
                "  # noqa: F401\n",
                "utf-8",
            )
    (out / _MARKER).write_text(_FORMAT, "utf-8")


def check_repository(path: Path) -> None:
    """Raise `RepositoryError` unless this release can serve the repository at `path`."""
    if not (path / _MARKER).is_file():
        raise RepositoryError(f"{path} is no model repository; write one with `tokengrid export`")
    if (path / _MARKER).read_text("utf-8", "replace") != _FORMAT:
        raise RepositoryError(f"{path} has the format of another release; export it again")


def check_replaceable(out: Path) -> None:
    """Raise `RepositoryError` unless `out` is new, empty or an earlier export."""
    try:
        ours = {ENSEMBLE, ENGINE, *STEPS} if (out / _MARKER).is_file() else set()
        foreign = sorted({entry.name for entry in _entries(out)} - ours)
    except OSError as error:
        raise RepositoryError(f"cannot write {out}: {error.strerror}") from None
    if foreign:
        raise RepositoryError(
            f"{out} holds {foreign[0]}, which is no part of an earlier export; "
            "name a new or empty folder"
        )


def _entries(folder: Path) -> list[Path]:
    return list(folder.iterdir()) if folder.exists() else []
