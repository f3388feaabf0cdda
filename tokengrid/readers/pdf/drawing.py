"""Pictures of a page, or of a part of it."""

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from tokengrid.readers.picture import Grey


def draw_grey(page: pdfium.PdfPage, scale: float, part: tuple[int, int, int, int]) -> Grey:
    """The pixels `(left, top, right, bottom)` of the page at `scale` pixels a point."""
    left, top, right, bottom = part
    width, height = (round(side * scale) for side in page.get_size())
    pixels = np.full((bottom - top, right - left), 255, np.uint8)
    rows, columns = pixels.shape
    bitmap = raw.FPDFBitmap_CreateEx(
        columns, rows, raw.FPDFBitmap_Gray, pixels.ctypes.data, columns
    )
    raw.FPDF_RenderPageBitmap(bitmap, page, -left, -top, width, height, 0, raw.FPDF_ANNOT)
    raw.FPDFBitmap_Destroy(bitmap)
    return pixels
