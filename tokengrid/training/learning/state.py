"""What an interrupted run leaves on disk, so that the same command goes on from there."""

import pickle
import shutil
from pathlib import Path
from typing import Any

import torch

from tokengrid.errors import CheckpointError

FORMAT_VERSION = 1
SECONDS_A_SAVE = 30


def unfinished(out: Path) -> Path:
    """The folder in which a run keeps its state until `out` is whole."""
    return out.with_name(f"{out.name}.unfinished")


class SavedState:
    """The state of the run that writes the checkpoint `out`."""

    def __init__(self, out: Path) -> None:
        self._out = out
        self._path = unfinished(out) / "state.pt"
        self.checkpoint_folder = unfinished(out) / "checkpoint"

    def load(self) -> dict[str, Any] | None:
        """What was last saved, or None if the run is new."""
        if not self._path.exists():
            return None
        try:
            state: dict[str, Any] = torch.load(self._path, "cpu", weights_only=True)
        except (OSError, RuntimeError, EOFError, pickle.UnpicklingError):
            raise self.refusal(f"{self._path} is damaged") from None
        if state["format_version"] != FORMAT_VERSION:
            raise self.refusal(f"{self._path} is from another release")
        return state

    def save(self, state: dict[str, Any]) -> None:
        """Replace what was saved, in one step."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        torn = self._path.with_suffix(".new")
        torch.save({"format_version": FORMAT_VERSION, **state}, torn)
        torn.replace(self._path)

    def finish(self) -> None:
        """Move `checkpoint_folder` to `out`, and drop the state."""
        self.checkpoint_folder.replace(self._out)
        shutil.rmtree(self._path.parent)

    def refusal(self, cause: str) -> CheckpointError:
        """The error for a state that this run cannot go on from."""
        return CheckpointError(f"{cause}; delete {self._path.parent} to start again")
