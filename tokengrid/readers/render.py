"""Pictures of a file's pages, for people to look at."""

import hashlib
import io
from collections.abc import Iterator
from concurrent.futures import Future
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

from PIL import Image

from tokengrid.errors import DocumentError, ErrorCode
from tokengrid.readers import limits
from tokengrid.readers.containers import PartFinder
from tokengrid.readers.content import File, is_image, is_pdf
from tokengrid.readers.pool import Pool
from tokengrid.readers.worker import restart_clock


def page_images(path: Path, max_side: int) -> Iterator[Image.Image]:
    """Yield each page in RGB, in the frame of a result's boxes. Raises `DocumentError`.

    Files that hold only words and boxes yield nothing. This runs in the calling process, with
    no limit on memory or time: use `draw_pages` on files that others sent.
    """
    return _images(File(path).read(), max_side, 0)


def draw_pages(
    pool: Pool,
    file: File,
    pages: tuple[int, int],
    max_side: int,
    quality: int = 60,
) -> Future[list[bytes]]:
    """The first to the last of `pages`, from 1, as WebP. The future raises `DocumentError`.

    Here `file.content` is the whole file, in which `file.part` is looked up. It is refused if it
    no longer has `file.sha256`. Files that hold only words and boxes give no picture.
    """
    return pool.submit(partial(_draw, file, pages, max_side, quality), limits.MAX_DRAWING_SECONDS)


def unchanged_part(file: File) -> bytes:
    """The bytes of `file.part`, if the whole file still has its hash. Call it in a worker."""
    if file.part and file.sha256 and isinstance(file.content, Path):
        return _container(file.content, file.sha256).find(file.part)
    return PartFinder(_unchanged(file)).find(file.part)


@lru_cache(1)
def _container(path: Path, sha256: str) -> PartFinder:
    """Kept for the next part, or each would read, hash and list the whole archive again."""
    return PartFinder(_unchanged(File(path, sha256=sha256)))


def _unchanged(file: File) -> bytes:
    data = file.read()
    if file.sha256 and file.sha256 != hashlib.sha256(data).hexdigest():
        raise DocumentError(ErrorCode.UNREADABLE_FILE, "the file has changed since it was read")
    return data


def _draw(file: File, pages: tuple[int, int], max_side: int, quality: int) -> list[bytes]:
    first, last = pages
    pictures = []
    for image in islice(_images(unchanged_part(file), max_side, first - 1), last - first + 1):
        encoded = io.BytesIO()
        image.save(encoded, "WEBP", quality=quality, method=0)
        pictures.append(encoded.getvalue())
        restart_clock()
    return pictures


def _images(data: bytes, max_side: int, first: int) -> Iterator[Image.Image]:
    if is_image(data):
        from tokengrid.readers.image import open_images

        for image in open_images(data, first):
            image.thumbnail((max_side, max_side))
            yield image.convert("RGB")
    elif is_pdf(data):
        from tokengrid.readers.pdf.opening import open_pages
        from tokengrid.readers.pdf.pages import render

        for page in open_pages(data, first):
            yield render(page, max_side).to_pil().convert("RGB")
