"""OCR, an optional extra. Nothing of it is imported until a page needs it."""

from __future__ import annotations

from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING

from tokengrid.errors import DocumentError, ErrorCode
from tokengrid.readers.reading import OcrMode

if TYPE_CHECKING:
    from tokengrid.readers.picture import Grey
    from tokengrid.readers.upright import PlacedWords

# The longer side at which pages are read: about 200 dpi on A4.
PAGE_SIDE = 2300


@dataclass(frozen=True)
class Ocr:
    """When to use OCR, and on how many threads. A `draft` is read in haste, for a second look."""

    mode: OcrMode
    threads: int
    draft: bool = False

    @property
    def available(self) -> bool:
        """Whether OCR is allowed and installed."""
        return self.mode != "never" and all(map(find_spec, ("rapidocr", "openvino")))

    def require(self, reason: str) -> None:
        """Refuse the file unless OCR is available. `reason` says why it is needed."""
        if not self.available:
            remedy = (
                "OCR is turned off"
                if self.mode == "never"
                else "OCR is not installed. In Tokengrid's folder, run: pip install '.[ocr]'"
            )
            raise DocumentError(ErrorCode.OCR_UNAVAILABLE, f"{reason}, and {remedy}")

    def read(self, picture: Grey, width: float, height: float) -> PlacedWords:
        """The words in the picture of a page, in the units of that page's size."""
        from tokengrid.readers.ocr.page import read_picture
        from tokengrid.readers.ocr.placing import place_words

        factor = max(width, height) / max(picture.shape)
        strips = read_picture(picture, self.threads, self.draft)
        return place_words([strip.scaled(factor) for strip in strips])
