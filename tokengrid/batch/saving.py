"""Keeps a file's words as document JSON, so that its OCR need not run again."""

import hashlib
from pathlib import Path

import msgspec

from tokengrid.readers import Reading
from tokengrid.writers import naming
from tokengrid.writers.whole import replacing

# Leaves room for the hash and the marks of an unfinished file in a name of 255 bytes.
_STEM_BYTES = 220


def save_document(reading: Reading, folder: Path) -> None:
    """Write `STEM.json`, or `STEM-HASH.json` where that name holds another document.

    Members of an archive always get a hash, as their own names are not to be trusted on disk.
    """
    if reading.embedded and not reading.frames:
        return  # An e-invoice with no pages has no words.
    content = msgspec.json.encode(reading.document)
    stem = Path(reading.source).stem.encode()[:_STEM_BYTES].decode(errors="ignore")
    path = folder / f"{stem}.json"
    with naming(folder):
        if reading.part or (
            path.exists() and not (path.is_file() and path.read_bytes() == content)
        ):
            path = folder / f"{stem}-{hashlib.sha256(content).hexdigest()[:16]}.json"
        if not path.exists():
            with replacing([path]) as [stream]:
                stream.write(content)
