"""Keeps a file's words as document JSON, so that its OCR need not run again."""

import hashlib
import os
from pathlib import Path

import msgspec

from tokengrid.readers import Reading

# Leaves room for the hash in a file name of 255 bytes.
_STEM_BYTES = 230


def save_document(reading: Reading, folder: Path) -> None:
    """Write `STEM.json`, or `STEM-HASH.json` where that name holds another document."""
    content = msgspec.json.encode(reading.document)
    stem = Path(reading.source).stem.encode()[:_STEM_BYTES].decode(errors="ignore")
    path = folder / f"{stem}.json"
    if path.exists() and not (path.is_file() and path.read_bytes() == content):
        path = folder / f"{stem}-{hashlib.sha256(content).hexdigest()[:16]}.json"
    if not path.exists():
        # Hidden until it is whole, so that a killed run leaves no torn document.
        unfinished = folder / f".{os.getpid()}.unfinished"
        unfinished.write_bytes(content)
        unfinished.replace(path)
