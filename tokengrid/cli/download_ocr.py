"""`tokengrid download-ocr`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from tokengrid.readers.ocr.download import HUB, download
from tokengrid.readers.ocr.models import FOLDER_VARIABLE, TINY_FILES, models_folder


def run(
    to: Annotated[
        Path | None,
        Option(help="The folder.", show_default=f"{FOLDER_VARIABLE}, or ~/.cache/tokengrid/ocr"),
    ] = None,
    hub: Annotated[str, Option(help="The Hugging Face hub, or a mirror of it.")] = HUB,
) -> None:
    """Download PaddlePaddle's tiny OCR models (6 MB), with which scans are read faster.

    Each file is checked against its SHA-256. Files that are there already are not fetched.
    """
    folder = to or models_folder()
    for file in TINY_FILES:
        print(download(file, folder, hub))
    if folder.resolve() != models_folder().resolve():
        print(f"To use them, set {FOLDER_VARIABLE}={folder.absolute()}")
