"""Pictures and words of the pages that the results name, made in workers under their limits."""

import os
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from msgspec import Struct

from tokengrid.boxes import Box
from tokengrid.errors import DocumentError, ErrorCode
from tokengrid.features.layout import lay_out
from tokengrid.readers import File, Pool
from tokengrid.readers.file import read_page
from tokengrid.readers.ocr import Ocr
from tokengrid.readers.render import draw_pages, unchanged_part
from tokengrid.result import Outcome

_QUALITY = 80


class PageWord(Struct, frozen=True):
    """A word in the frame of a result's boxes. Words of one `line` are joined by spaces."""

    text: str
    box: Box
    line: int


class Pages:
    """The futures raise `DocumentError`, and so do the calls where there is no file."""

    def __init__(self, results: Path) -> None:
        self._folders = [Path.cwd(), results.absolute().parent]
        self._drawer = Pool(2)
        # Apart, so that no picture waits for OCR.
        self._reader = Pool(1, idle_s=600)

    def close(self) -> None:
        """End the workers."""
        self._drawer.close()
        self._reader.close()

    def picture(self, outcome: Outcome, number: int, side: int) -> Future[list[bytes]]:
        """The page as WebP, or nothing if the file has no picture of it."""
        return draw_pages(self._drawer, self._file(outcome), (number, number), side, _QUALITY)

    def words(self, outcome: Outcome, number: int) -> Future[list[PageWord]]:
        """The page's words in reading order."""
        return self._reader.submit(partial(_words, self._file(outcome), number))

    def _file(self, outcome: Outcome) -> File:
        """Without a hash, a line of the results could name any file, so it names none."""
        if not (outcome.source and outcome.sha256):
            raise DocumentError(ErrorCode.UNREADABLE_FILE, "this result names no file")
        for folder in self._folders:
            if os.path.exists(path := folder / outcome.source):  # noqa: PTH110 - it never raises
                return File(path, outcome.source, outcome.part, outcome.sha256)
        raise DocumentError(
            ErrorCode.UNREADABLE_FILE,
            "the file is not there. Start the review in the folder where the results were made",
        )


def _words(file: File, number: int) -> list[PageWord]:
    found = read_page(unchanged_part(file), number - 1, Ocr("auto", threads=1))
    if not found or not (layout := lay_out(found[0], number)):
        return []
    boxes = [found[1].restore(tuple(box)) for box in layout.boxes.tolist()]
    return list(map(PageWord, layout.texts, boxes, layout.starts_line.cumsum().tolist()))
