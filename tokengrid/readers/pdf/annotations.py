"""What lies on top of a page's content: filled-in fields, typed notes, boxes and stamps."""

from collections.abc import Iterator

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from tokengrid.arrays import Floats
from tokengrid.readers.pdf.drawing import draw_grey
from tokengrid.readers.pdf.geometry import transformed

_TYPED = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT)
_COVERING = (
    raw.FPDF_ANNOT_SQUARE,
    raw.FPDF_ANNOT_CIRCLE,
    raw.FPDF_ANNOT_POLYGON,
    raw.FPDF_ANNOT_LINE,
    raw.FPDF_ANNOT_INK,
    raw.FPDF_ANNOT_STAMP,
    raw.FPDF_ANNOT_REDACT,
)


def flatten_typed(page: pdfium.PdfPage) -> bool:
    """Make fields and typed notes part of the content. If so, the page must be loaded again."""
    subtypes = {subtype for _, subtype in _annotations(page)}
    if subtypes.isdisjoint(_TYPED):
        return False
    if not subtypes.isdisjoint(_COVERING):
        # A box that was saved without an appearance gets one when it is first drawn.
        draw_grey(page, 1, (0, 0, 1, 1))
    for annotation, _ in _annotations(page):
        # Flattening leaves out what is hidden, but not what is only for the printer.
        if raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_NOVIEW:
            raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_HIDDEN)
    # It reads the page's own boxes only, and takes US Letter for inherited ones.
    box = page.get_bbox()
    page.set_mediabox(*box)
    page.set_cropbox(*box)
    raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
    return True


def covering_boxes(page: pdfium.PdfPage, view: Floats) -> Floats:
    """The boxes, in the viewer's frame, of the annotations that can hide text."""
    boxes = []
    for annotation, subtype in _annotations(page):
        if subtype in _COVERING and raw.FPDFAnnot_GetRect(annotation, box := raw.FS_RECTF()):
            (left, right), (low, high) = (
                sorted((box.left, box.right)),
                sorted((box.bottom, box.top)),
            )
            boxes.append((left, low, right, high))
    return transformed(np.array(boxes), view) if boxes else np.empty((0, 4))


def _annotations(page: pdfium.PdfPage) -> Iterator[tuple[raw.FPDF_ANNOTATION, int]]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            yield annotation, raw.FPDFAnnot_GetSubtype(annotation)
        finally:
            raw.FPDFPage_CloseAnnot(annotation)
