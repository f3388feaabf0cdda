"""A checkpoint: a folder with all that is needed to run a model or to train it further."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec import Struct
from tokenizers import Tokenizer

from tokengrid.errors import CheckpointError
from tokengrid.network.architecture import Architecture
from tokengrid.schema import Schema

FORMAT_VERSION = 2  # version 1 is a part of it, and is read as it is
MANIFEST = "checkpoint.json"
WEIGHTS = "weights.safetensors"
TOKENIZER = "tokenizer.json"
GRAPH = "network.onnx"  # FP32; reads its embedding tables from WEIGHTS
DEFAULT = "default"

_SHIPPED = Path(__file__).parents[1] / "model"


class Calibration(Struct, frozen=True):
    """Turns the network's score s into a confidence: sigmoid(slope * logit(s) + offset).

    `tags` holds the slope and offset of each field or column that has its own.
    """

    slope: float = 1.0
    offset: float = 0.0
    tags: dict[str, tuple[float, float]] = {}


class _Versioned(Struct, frozen=True):
    format_version: int


class Manifest(_Versioned, frozen=True):
    """The content of `checkpoint.json`."""

    architecture: Architecture
    schema: Schema
    calibration: Calibration
    sha256: dict[str, str]


@dataclass(frozen=True)
class Checkpoint:
    """A checkpoint whose files have been checked. `hash` changes with any of them."""

    path: Path
    architecture: Architecture
    schema: Schema
    calibration: Calibration
    hash: str

    def tokenizer(self) -> Tokenizer:
        """Load the wordpiece vocabulary."""
        return Tokenizer.from_str((self.path / TOKENIZER).read_text("utf-8"))


def load_checkpoint(name: str | Path = DEFAULT) -> Checkpoint:
    """Open a checkpoint's folder; `"default"` names the shipped one."""
    path = _SHIPPED if name == DEFAULT else Path(name)
    try:
        content = (path / MANIFEST).read_bytes()
        version = msgspec.json.decode(content, type=_Versioned).format_version
        if not 1 <= version <= FORMAT_VERSION:
            raise CheckpointError(
                f"{path} has format version {version}, and this release reads up to "
                f"{FORMAT_VERSION}; upgrade Tokengrid"
            )
        manifest = msgspec.json.decode(content, type=Manifest)
        for file, digest in _digests(path).items():
            if digest != manifest.sha256.get(file):
                raise CheckpointError(f"{path / file} is damaged: its SHA-256 has changed")
    except OSError as error:
        raise CheckpointError(
            f"{path} is no checkpoint: {error.filename}: {error.strerror}"
        ) from None
    except msgspec.DecodeError as error:
        raise CheckpointError(f"{path / MANIFEST} is damaged: {error}") from None
    model_hash = hashlib.sha256(content).hexdigest()[:12]
    return Checkpoint(
        path, manifest.architecture, manifest.schema, manifest.calibration, model_hash
    )


def write_manifest(
    path: Path, architecture: Architecture, schema: Schema, calibration: Calibration
) -> Checkpoint:
    """Complete a checkpoint whose other files are in `path`."""
    manifest = Manifest(FORMAT_VERSION, architecture, schema, calibration, _digests(path))
    (path / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
    return load_checkpoint(path)


def _digests(path: Path) -> dict[str, str]:
    digests = {}
    for name in (WEIGHTS, TOKENIZER, GRAPH):
        with (path / name).open("rb") as file:
            digests[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return digests
