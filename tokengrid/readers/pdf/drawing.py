"""Pictures of a page, or of a part of it."""

from contextlib import closing

import pypdfium2 as pdfium
from pypdfium2 import raw

from tokengrid.readers.picture import Grey


def draw_grey(page: pdfium.PdfPage, scale: float, part: tuple[int, int, int, int]) -> Grey:
    """The pixels `(left, top, right, bottom)` of the page at `scale` pixels a point."""
    left, top, right, bottom = part
    width, height = (round(side * scale) for side in page.get_size())
    size = right - left, bottom - top
    with closing(pdfium.PdfBitmap.new_native(*size, raw.FPDFBitmap_Gray)) as bitmap:
        pixels: Grey = bitmap.to_numpy().reshape(size[::-1])
        pixels.fill(255)
        raw.FPDF_RenderPageBitmap(bitmap, page, -left, -top, width, height, 0, raw.FPDF_ANNOT)
        return pixels.copy()
