"""Which texts of a page may not show, by their colours, their boxes and the order of painting.

Next to nothing is drawn, so it is quick. A text that is suspected wrongly costs time and no more,
since `visibility` draws it to be sure.
"""

import re
from collections.abc import Callable

import numpy as np
from pypdfium2 import raw

from tokengrid.arrays import Flags, Floats, Ints, true_at
from tokengrid.readers.pdf.calls import each, filled, members
from tokengrid.readers.pdf.geometry import meeting, thickness, within
from tokengrid.readers.pdf.objects import THICK, Objects
from tokengrid.readers.picture import Grey

_WHITE = 255
_LUMINANCE = np.array([0.3, 0.59, 0.11])
# Text that differs from its ground by this many grey levels shows beyond doubt.
_CLEAR_CONTRAST = 20
# A shape may touch this share of a text's height, all round, without lying on or under it.
_RIM = 0.3
_RECTANGLE_SEGMENTS = 5
# Texts are set against shapes in blocks of this many pairs, to bound memory.
_PAIRS = 2**22
_LAYER_MARK = "OC\0".encode("utf-16-le")
# A form's dictionary is never compressed, so its layer shows in the file's bytes.
_LAYER_KEY = re.compile(rb"/OC\s*(\d+\s+\d+\s+R|<<)")


def has_layered_forms(data: bytes) -> bool:
    """Whether a form may belong to an optional layer, which PDFium does not tell."""
    return _LAYER_KEY.search(data) is not None


def find_suspects(
    objects: Objects,
    texts: Ints,
    modes: Ints,
    covers: Floats,
    layered_forms: Callable[[], bool],
    greys_under: Callable[[Floats], list[Grey]],
) -> Flags:
    """Whether each of `texts` may be hidden, in part or whole. `covers` lie on top of the page.

    `greys_under` gives a coarse picture, without texts, of each of some boxes.
    """
    handles, boxes = objects.handles[texts], objects.boxes[texts]
    rim = _RIM * thickness(boxes)[:, None]
    cores = boxes + rim * (1, 1, -1, -1)
    greys, opacities = _colours(handles, modes == raw.FPDF_TEXTRENDERMODE_STROKE)
    suspect = ~within(cores, objects.windows[texts]) | objects.shaped[texts] | _is_in_layer(handles)
    # Opaque colour with transparency means a blend mode or a soft mask.
    suspect |= (each("FPDFPageObj_HasTransparency", handles) == 1) & (opacities == 1)
    if len(objects.forms) > 1:
        suspect |= _in_doubtful_form(objects, layered_forms)[objects.groups[texts]]
    if len(covers):
        suspect |= meeting(cores, covers).any(axis=1)

    grounds, covered, on_picture = _surroundings(objects, texts, cores)
    faint = np.abs(greys - grounds).min(axis=0) * opacities < _CLEAR_CONTRAST
    doubtful: Flags = suspect | covered | faint
    if len(unsettled := true_at(on_picture & ~doubtful)):
        for text, ground in zip(unsettled, greys_under(cores[unsettled]), strict=True):
            doubtful[text] = (
                np.abs(ground - float(greys[text])) * opacities[text] < _CLEAR_CONTRAST
            ).any()
    return doubtful


def _surroundings(objects: Objects, texts: Ints, cores: Floats) -> tuple[Floats, Flags, Flags]:
    """Two greys `[2, texts]` that each text may stand on, whether anything lies over it, and
    whether a picture or a shading lies under it.
    """
    grounds = np.full((2, len(texts)), float(_WHITE))
    covered, on_picture = np.zeros((2, len(texts)), bool)
    shapes, boxes = _shapes(objects)
    if not len(shapes):
        return grounds, covered, on_picture
    under = np.full(len(texts), -1)
    step = _PAIRS // len(shapes) + 1
    for start in range(0, len(texts), step):
        block = slice(start, start + step)
        text, shape = np.divmod(true_at(meeting(cores[block], boxes).ravel()), len(shapes))
        text += start
        later = shapes[shape] > texts[text]
        covered[text[later]] = True
        on_picture[text[objects.kinds[shapes[shape]] != raw.FPDF_PAGEOBJ_PATH]] = True
        np.maximum.at(under, text[~later], shape[~later])

    standing = true_at(under >= 0)
    if len(standing):
        used, ground = np.unique(under[standing], return_inverse=True)
        handles = objects.handles[shapes[used]]
        greys, opacities = _colours(handles, ~_is_filled(handles))
        # Pictures and shadings have no segments, and are taken for white until they are drawn.
        segments = each("FPDFPath_CountSegments", handles)
        greys = np.where(segments > 0, _WHITE + (greys - _WHITE) * opacities, _WHITE)[ground]
        is_panel = (segments <= _RECTANGLE_SEGMENTS)[ground]
        is_panel &= within(cores[standing], boxes[under[standing]])
        grounds[0, standing] = greys
        grounds[1, standing] = np.where(is_panel, greys, _WHITE)
    return grounds, covered, on_picture


def _shapes(objects: Objects) -> tuple[Ints, Floats]:
    """The objects that can hide a text or be its ground, and the boxes in which they show."""
    shapes = true_at(objects.kinds != raw.FPDF_PAGEOBJ_TEXT)
    handles, boxes = objects.handles[shapes], objects.showing(shapes)
    solid = (objects.kinds[shapes] != raw.FPDF_PAGEOBJ_PATH) | _is_filled(handles)
    pens = filled("FPDFPageObj_GetStrokeWidth", np.float32, 1, handles[~solid])[:, 0]
    solid[~solid] = pens > THICK
    solid &= thickness(boxes) > 0
    return shapes[solid], boxes[solid]


def _is_filled(handles: Ints) -> Flags:
    """Whether each object is a path that is filled, and not only outlined."""
    fills: Flags = filled("FPDFPath_GetDrawMode", np.int32, 2, handles)[:, 0] != 0
    return fills


def _colours(handles: Ints, outlined: Flags) -> tuple[Floats, Floats]:
    """Each object's grey level, and its opacity from 0 to 1."""
    colours = filled("FPDFPageObj_GetFillColor", np.uint32, 4, handles)
    if outlined.any():
        colours[outlined] = filled("FPDFPageObj_GetStrokeColor", np.uint32, 4, handles[outlined])
    return colours[:, :3] @ _LUMINANCE, colours[:, 3] / 255


def _is_in_layer(handles: Ints) -> Flags:
    """Whether each object is marked as optional content, which may be switched off."""
    layered = np.zeros(len(handles), bool)
    counts = each("FPDFPageObj_CountMarks", handles)
    if counts.any():
        owners, places = members(counts)
        marks = each("FPDFPageObj_GetMark", handles[owners], places)
        # A name that is too long for its buffer is not written.
        size = len(_LAYER_MARK)
        names, length = np.zeros(len(marks), f"V{size}"), np.zeros(1, np.uint64)
        buffers = names.ctypes.data + size * np.arange(len(marks))
        each("FPDFPageObjMark_GetName", marks, buffers, size, length.ctypes.data)
        layered[owners[names == np.void(_LAYER_MARK)]] = True
    return layered


def _in_doubtful_form(objects: Objects, layered_forms: Callable[[], bool]) -> Flags:
    """For each group, whether a form around it is faint or optional."""
    depths = np.array([len(forms) for forms in objects.forms])
    if layered_forms():
        return depths > 0
    forms = np.concatenate(objects.forms)
    _, opacities = _colours(forms, np.zeros(len(forms), bool))
    doubtful = _is_in_layer(forms) | (opacities * _WHITE < _CLEAR_CONTRAST)
    return np.bincount(members(depths)[0], doubtful, len(depths)) > 0
