"""What a page draws: its texts, paths and pictures, as arrays in the order of painting."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from tokengrid.arrays import Floats, Ints
from tokengrid.readers.pdf.calls import address, each, filled, members
from tokengrid.readers.pdf.geometry import shared, thickness, transformed

_EVERYWHERE = (-1e9, -1e9, 1e9, 1e9)
_ASIDE = 4096
_TOP_LEVEL = np.empty(0, int)


@dataclass(frozen=True)
class Objects:
    """A page's objects. Each form, PDF's group of objects, is replaced by what it holds."""

    handles: Ints
    kinds: Ints  # FPDF_PAGEOBJ_*
    boxes: Floats  # [objects, 4], in the viewer's frame
    groups: Ints  # index into `forms` and `matrices`
    forms: list[Ints]  # for each group, the forms around it, outermost first
    matrices: list[Floats]  # for each group, from its coordinates to the viewer's
    windows: Floats  # [groups, 4]: what the page's edge and the forms' clipping leave open

    def of_kind(self, kind: int) -> Ints:
        """The indices of the texts, paths or pictures."""
        return np.flatnonzero(self.kinds == kind)

    def open_areas(self, chosen: Ints) -> Floats:
        """The box outside which nothing of each chosen object shows."""
        groups = self.groups[chosen]
        areas = self.windows.take(groups, axis=0)
        clipped, clips = _clips(self.handles[chosen])
        for group in set(groups[clipped].tolist()):
            own = groups[clipped] == group
            rows = clipped[own]
            areas[rows] = shared(areas[rows], transformed(clips[own], self.matrices[group]))
        return areas

    def pictures(self) -> Floats:
        """The boxes of the pictures, as far as they show."""
        images = self.of_kind(raw.FPDF_PAGEOBJ_IMAGE)
        boxes = self.boxes[images]
        if len(images):
            boxes = shared(boxes, self.open_areas(images))
        showing: Floats = boxes[thickness(boxes) > 0]
        return showing


def read_objects(page: pdfium.PdfPage, view: Floats) -> Objects:
    """All that the page's content draws. `view` is its `view_matrix`."""
    forms: list[Ints] = []
    matrices: list[Floats] = []
    windows: list[Floats] = []

    def walk(
        handles: Ints, around: Ints, matrix: Floats, window: Floats
    ) -> Iterator[tuple[Ints, Ints, Floats, Ints]]:
        groups = np.full(len(handles), len(forms))
        forms.append(around)
        matrices.append(matrix)
        windows.append(window)
        kinds = each("FPDFPageObj_GetType", handles)
        boxes = transformed(filled("FPDFPageObj_GetBounds", np.float32, 4, handles), matrix)
        start = 0
        for at in np.flatnonzero(kinds == raw.FPDF_PAGEOBJ_FORM).tolist():
            yield handles[start:at], kinds[start:at], boxes[start:at], groups[start:at]
            start, form = at + 1, handles[at : at + 1]
            own = filled("FPDFPageObj_GetMatrix", np.float32, 6, form).reshape(3, 2) @ matrix[:2]
            own[2] += matrix[2]
            clip = transformed(_clips(form)[1], matrix)
            places = np.arange(each("FPDFFormObj_CountObjects", form)[0])
            held = each("FPDFFormObj_GetObject", int(form[0]), places)
            inner_window = shared(window, clip[0]) if len(clip) else window
            yield from walk(held, np.append(around, form), own, inner_window)
        yield handles[start:], kinds[start:], boxes[start:], groups[start:]

    places = np.arange(raw.FPDFPage_CountObjects(page))
    top = each("FPDFPage_GetObject", address(page.raw), places)
    runs = walk(top, _TOP_LEVEL, view, np.array([0, 0, *page.get_size()]))
    handles, kinds, boxes, groups = map(np.concatenate, zip(*runs, strict=True))
    return Objects(handles, kinds, boxes, groups, forms, matrices, np.array(windows))


def set_drawn(handles: Ints, drawn: bool) -> None:
    """Leave objects out of the page's pictures, or put them back."""
    each("FPDFPageObj_SetIsActive", handles, int(drawn))


def set_present(handles: Ints, present: bool) -> None:
    """Take texts out of the page's pictures and its text layer, or put them back."""
    set_drawn(handles, present)
    # PDFium skips a text that repeats an earlier one in the same place, even an undrawn one.
    shift = np.array([1, 0, 0, 1, 0, -_ASIDE if present else _ASIDE], np.float32)
    each("FPDFPageObj_TransformF", handles, shift.ctypes.data)


def _clips(handles: Ints) -> tuple[Ints, Floats]:
    """Which of the objects are clipped, and the box that their clipping paths leave open."""
    clips = each("FPDFPageObj_GetClipPath", handles)
    counts = each("FPDFClipPath_CountPaths", clips)
    clipped = np.flatnonzero(counts > 0)
    if not len(clipped):
        return clipped, np.empty((0, 4))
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
    firsts = np.flatnonzero(np.diff(owners, prepend=-1))
    low, high = bounds[same, :2], bounds[same, 2:]
    return clipped, np.hstack([np.maximum.reduceat(low, firsts), np.minimum.reduceat(high, firsts)])
