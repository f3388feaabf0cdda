"""Files to words and boxes: PDFs, images, the output of OCR services and document JSON."""

from tokengrid.readers.content import File
from tokengrid.readers.file import read_file
from tokengrid.readers.parallel import read_files
from tokengrid.readers.pool import Pool
from tokengrid.readers.reading import EmbeddedMode, OcrMode, Reading

__all__ = ["EmbeddedMode", "File", "OcrMode", "Pool", "Reading", "read_file", "read_files"]
