"""What a page draws: its texts, paths and pictures, as arrays in the order of painting."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray
from pypdfium2 import raw

from tokengrid.arrays import Flags, Floats, Ints, true_at
from tokengrid.readers.pdf.calls import address, each, filled, members
from tokengrid.readers.pdf.geometry import shared, thickness, transformed

_EVERYWHERE = (-1e9, -1e9, 1e9, 1e9)
_ASIDE = 4096
_ALL_CORNERS, _NO_CORNER = 0b1111, 0b10000
_SAME_POINT = 0.01
# A thinner path, in points, is a rule: it hides nothing and is no ground.
THICK = 3.0


@dataclass(frozen=True)
class Objects:
    """A page's objects but its rules. Each form, PDF's group, is replaced by what it holds."""

    handles: Ints
    kinds: Ints  # FPDF_PAGEOBJ_*
    boxes: Floats  # [objects, 4], in the viewer's frame
    windows: Floats  # [objects, 4]: what the page's edge and clipping leave open
    shaped: Flags  # whether a clipping path is no upright rectangle, and so leaves less open
    groups: Ints  # index into `forms`
    forms: list[Ints]  # for each group, the handles of the forms around it

    def of_kind(self, kind: int) -> Ints:
        """The indices of the texts, paths or pictures."""
        return true_at(self.kinds == kind)

    def showing(self, chosen: Ints) -> Floats:
        """The boxes of the chosen objects, as far as their windows show them."""
        return shared(self.boxes[chosen], self.windows[chosen])

    def pictures(self) -> Floats:
        """The boxes of the pictures, as far as they show."""
        boxes = self.showing(self.of_kind(raw.FPDF_PAGEOBJ_IMAGE))
        shown: Floats = boxes[thickness(boxes) > 0]
        return shown


def read_objects(page: pdfium.PdfPage, view: Floats) -> Objects:
    """What the page's content draws. `view` is its `view_matrix`."""
    forms: list[Ints] = []

    def walk(
        handles: Ints, around: Ints, matrix: Floats, window: Floats, is_shaped: bool
    ) -> Iterator[list[NDArray[Any]]]:
        """Yield the columns of `Objects` for each run of objects between two forms."""
        handles, kinds, boxes, windows, shaped = _placed(handles, matrix, window)
        shaped |= is_shaped
        columns = handles, kinds, boxes, windows, shaped, np.full(len(handles), len(forms))
        forms.append(around)
        start = 0
        for at in true_at(kinds == raw.FPDF_PAGEOBJ_FORM).tolist():
            yield [column[start:at] for column in columns]
            start, form = at + 1, int(handles[at])
            own = filled("FPDFPageObj_GetMatrix", np.float32, 6, form).reshape(3, 2) @ matrix[:2]
            own[2] += matrix[2]
            places = np.arange(each("FPDFFormObj_CountObjects", form)[0])
            held = each("FPDFFormObj_GetObject", form, places)
            yield from walk(held, np.append(around, form), own, windows[at], shaped[at])
        yield [column[start:] for column in columns]

    top = each("FPDFPage_GetObject", address(page.raw), np.arange(raw.FPDFPage_CountObjects(page)))
    runs = list(walk(top, np.empty(0, int), view, np.array([0.0, 0.0, *page.get_size()]), False))
    columns = runs[0] if len(runs) == 1 else map(np.concatenate, zip(*runs, strict=True))
    handles, kinds, boxes, windows, shaped, groups = columns
    return Objects(handles, kinds, boxes, windows, shaped, groups, forms)


def set_drawn(handles: Ints, drawn: bool) -> None:
    """Leave objects out of the page's pictures, or put them back."""
    each("FPDFPageObj_SetIsActive", handles, int(drawn))


def set_present(handles: Ints, present: bool) -> None:
    """Take texts out of the page's pictures and its text layer, or put them back."""
    set_drawn(handles, present)
    # PDFium skips a text that repeats an earlier one in the same place, even an undrawn one.
    shift = np.array([1, 0, 0, 1, 0, -_ASIDE if present else _ASIDE], np.float32)
    each("FPDFPageObj_TransformF", handles, shift.ctypes.data)


def _placed(
    handles: Ints, matrix: Floats, window: Floats
) -> tuple[Ints, Ints, Floats, Floats, Flags]:
    """The objects that are no rules, with their first columns of `Objects`."""
    kinds = each("FPDFPageObj_GetType", handles)
    boxes = transformed(filled("FPDFPageObj_GetBounds", np.float32, 4, handles), matrix)
    kept = true_at((kinds != raw.FPDF_PAGEOBJ_PATH) | (thickness(boxes) > THICK))
    windows = window[None].repeat(len(kept), axis=0)
    shaped = np.zeros(len(kept), bool)
    clipped, clips, are_rectangles = _clips(handles[kept])
    if len(clipped):
        windows[clipped] = shared(transformed(clips, matrix), window)
        is_slanted = np.count_nonzero(matrix[:2]) > 2
        shaped[clipped] = is_slanted | ~are_rectangles
    return handles[kept], kinds[kept], boxes.take(kept, axis=0), windows, shaped


def _clips(handles: Ints) -> tuple[Ints, Floats, Flags]:
    """Which objects are clipped, the box that their paths share, and whether it is all open."""
    clips = each("FPDFPageObj_GetClipPath", handles)
    counts = each("FPDFClipPath_CountPaths", clips)
    clipped = true_at(counts > 0)
    if not len(clipped):
        return clipped, np.empty((0, 4)), np.empty(0, bool)
    owners, paths = members(counts[clipped])
    clips = clips[clipped][owners]
    # Many objects share a path, which is known by the address of its first point.
    starts = each("FPDFClipPath_GetPathSegment", clips, paths, 0)
    _, first, same = np.unique(starts, return_index=True, return_inverse=True)
    clips, paths = clips[first], paths[first]
    path_of, places = members(each("FPDFClipPath_CountPathSegments", clips, paths))
    segments = each("FPDFClipPath_GetPathSegment", clips[path_of], paths[path_of], places)
    points = filled("FPDFPathSegment_GetPoint", np.float32, 2, segments)
    bounds = -np.tile(_EVERYWHERE, (len(first), 1))
    np.minimum.at(bounds[:, :2], path_of, points)
    np.maximum.at(bounds[:, 2:], path_of, points)
    firsts = true_at(np.diff(owners, prepend=-1))
    low, high = bounds[same, :2], bounds[same, 2:]
    boxes = np.hstack([np.maximum.reduceat(low, firsts), np.minimum.reduceat(high, firsts)])
    rectangles = _are_rectangles(points, path_of, bounds)
    return clipped, boxes, np.logical_and.reduceat(rectangles[same], firsts)


def _are_rectangles(points: Floats, path_of: Ints, bounds: Floats) -> Flags:
    """Whether each path has a point at every corner of its bounds, and none elsewhere."""
    at_low = np.abs(points - bounds[path_of, :2]) < _SAME_POINT
    at_high = np.abs(points - bounds[path_of, 2:]) < _SAME_POINT
    corners = np.where((at_low | at_high).all(axis=1), 1 << (at_high @ (1, 2)), _NO_CORNER)
    reached = np.zeros(len(bounds), corners.dtype)
    np.bitwise_or.at(reached, path_of, corners)
    rectangles: Flags = reached == _ALL_CORNERS
    return rectangles
