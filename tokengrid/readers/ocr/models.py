"""Which model files there are on this machine, and which does what."""

import hashlib
import os
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from pathlib import Path

from tokengrid.errors import DocumentError, ErrorCode

FOLDER_VARIABLE = "TOKENGRID_OCR_MODELS"


@dataclass(frozen=True)
class Reader:
    """A recogniser, and the size at which it sees a strip. Its time goes by the pixels."""

    model: Path
    settings: Path | None  # holds its characters, where the model itself does not
    height: int
    narrowing: float
    quantised: bool = False


@dataclass(frozen=True)
class Models:
    """What finds the lines of a page, and what reads them."""

    detector: Path
    reader: Reader


@dataclass(frozen=True)
class HubFile:
    """A file in one of PaddlePaddle's repositories on the Hugging Face hub."""

    repository: str
    commit: str
    name: str
    size: int
    sha256: str

    def matches(self, data: bytes) -> bool:
        """Whether these bytes are the file. Git on Windows gives text other line ends."""
        if self.name.endswith(".yml"):
            data = data.replace(b"\r\n", b"\n")
        return hashlib.sha256(data).hexdigest() == self.sha256


_DETECTOR = ("PP-OCRv6_tiny_det_onnx", "2ba1506c0380b8f0b03dd142459aac66d4421f6c")
_RECOGNISER = ("PP-OCRv6_tiny_rec_onnx", "2612ab37152ae0a677521bae4e1e3d4fb4cf7c30")
TINY_FILES = (
    HubFile(
        *_DETECTOR,
        "inference.onnx",
        1_780_590,
        "193bab7a04fca699a6c82e6abb5b81bdb28177f0abd4062552b04908dafb19f8",
    ),
    HubFile(
        *_RECOGNISER,
        "inference.onnx",
        4_462_639,
        "9ef676d6ed3c88256a2d92c640c44f25b0c40947e111b14b8be8f594091563e6",
    ),
    HubFile(
        *_RECOGNISER,
        "inference.yml",
        55_571,
        "66170210bad538e83fff3c4a3867e547d6bf20b50d64b20347c4b913f3034ea1",
    ),
)


@cache
def best_models() -> Models:
    """The small models in RapidOCR's wheel. With narrower strips, spaces get lost."""
    reader = Reader(_installed("PP-OCRv6_rec_small.onnx"), None, height=48, narrowing=0.9)
    return Models(_installed("PP-OCRv6_det_small.onnx"), reader)


@cache
def draft_models() -> Models:
    """The tiny models, or where they are absent, the small ones in 8 bits on smaller strips."""
    folder = models_folder()
    detector, recogniser, settings = (find_file(file, folder) for file in TINY_FILES)
    if detector and recogniser and settings:
        return Models(detector, Reader(recogniser, settings, height=48, narrowing=0.9))
    if os.environ.get(FOLDER_VARIABLE):
        raise DocumentError(
            ErrorCode.OCR_UNAVAILABLE,
            f"{FOLDER_VARIABLE} names {folder}, where the tiny OCR models are missing or damaged. "
            "Run: tokengrid download-ocr",
        )
    best = best_models()
    return Models(best.detector, replace(best.reader, height=32, narrowing=0.75, quantised=True))


def models_folder() -> Path:
    """Where the tiny models are looked for, and downloaded to."""
    if named := os.environ.get(FOLDER_VARIABLE):
        return Path(named)
    # Unlike `Path.home`, this does not fail for a container's user who has no home.
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return Path(caches, "tokengrid", "ocr")


def find_file(wanted: HubFile, folder: Path) -> Path | None:
    """The file, under any name at any depth: it is known by its content."""
    for path in folder.rglob(f"*{Path(wanted.name).suffix}"):
        try:
            if path.stat().st_size < 2 * wanted.size and wanted.matches(path.read_bytes()):
                return path
        except OSError:
            continue
    return None


def _installed(name: str) -> Path:
    model = Path(str(files("rapidocr") / "models" / name))
    if not model.is_file():
        raise DocumentError(
            ErrorCode.OCR_UNAVAILABLE,
            f"this RapidOCR lacks {name}. In Tokengrid's folder, run: pip install '.[ocr]'",
        )
    return model
