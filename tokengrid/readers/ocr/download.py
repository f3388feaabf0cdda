"""Fetching the tiny models. Nothing else in Tokengrid downloads anything for OCR."""

from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

from tokengrid.errors import TokengridError
from tokengrid.readers.ocr.models import HubFile, find_file

HUB = "https://huggingface.co"

_MAKER = "PaddlePaddle"
_TIMEOUT_S = 60


class DownloadError(TokengridError):
    """A model cannot be fetched or saved, or is not the one that was pinned."""


def download(file: HubFile, folder: Path, hub: str) -> Path:
    """Where the file is in `folder`. It is fetched only if absent, and saved only if right."""
    if present := find_file(file, folder):
        return present
    url = f"{hub.rstrip('/')}/{_MAKER}/{file.repository}/resolve/{file.commit}/{file.name}"
    data = _fetch(url, file.size + 1)
    if not file.matches(data):
        raise DownloadError(f"{url} is not the file with SHA-256 {file.sha256}; it was not saved")
    path = folder / file.repository / file.name
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # A file that is cut short here fails its hash, and so counts as absent.
        path.write_bytes(data)
    except OSError as error:
        raise DownloadError(f"cannot write {path}: {error.strerror}") from None
    return path


def _fetch(url: str, max_bytes: int) -> bytes:
    try:
        with urlopen(url, timeout=_TIMEOUT_S) as response:
            data: bytes = response.read(max_bytes)
    except HTTPError as error:
        raise DownloadError(f"cannot download {url}: status {error.code}") from None
    except (OSError, HTTPException, ValueError) as error:
        raise DownloadError(f"cannot download {url}: {getattr(error, 'reason', error)}") from None
    return data
