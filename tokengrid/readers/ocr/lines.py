"""Finding the lines of text in a picture, and cutting them out."""

import math

import cv2
import numpy as np

from tokengrid.arrays import Flags, Floats, Ints
from tokengrid.readers.ocr.detector import Detector
from tokengrid.readers.picture import Grey
from tokengrid.readers.strips import STRIP_HEIGHT, Line
from tokengrid.readers.upright import QUARTER_TURN, dominant_angle, turn_back

_DETECTION_PIXELS = 900_000
# Where most lines come out lower than this, in those pixels, the detector gets a closer look.
_SMALL_PRINT_HEIGHT = 13
_SMALL_PRINT_PIXELS = 2_200_000
_MAX_ENLARGEMENT = 2
_FAINTEST_INK = 20
_BLANK_KEPT = 20
_CORE_THRESHOLD = 0.3
_MIN_SCORE = 0.5
# The margin around a core. Wider, and small print loses its spaces; narrower takes longer to read.
_GROWTH = 1.45
# A shorter line shows its own angle too roughly, and takes the page's.
_LONG_ASPECT = 5
_TILT = math.radians(17)


def cut(line: Line, picture: Grey) -> Grey:
    """The line as a level strip, `STRIP_HEIGHT` pixels high."""
    step = line.height / STRIP_HEIGHT
    width = max(round(line.length / step), 1)
    turn = step * turn_back(np.eye(2), line.angle)
    corner = (line.x - 0.5, line.y - 0.5) - turn @ ((width - 1) / 2, (STRIP_HEIGHT - 1) / 2)
    strip = cv2.warpAffine(
        picture,
        np.column_stack([turn, corner]),
        (width, STRIP_HEIGHT),
        flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return np.asarray(strip, np.uint8)


def find_lines(picture: Grey, detector: Detector) -> tuple[list[Line], float]:
    """The lines, and the angle of most of them. Each angle may still be half a turn out."""
    for pixels in (_DETECTION_PIXELS, _SMALL_PRINT_PIXELS):
        scale = min(math.sqrt(pixels / picture.size), _MAX_ENLARGEMENT)
        cores = _cores(picture, scale, detector)
        if not cores:
            return [], 0.0
        shapes = [_fit(core, _own_angle(core)) for core in cores]
        usual_height = float(np.median([shape.height for shape in shapes]))
        if usual_height * scale >= _SMALL_PRINT_HEIGHT:
            break
    # Doubling makes directions half a turn apart the same.
    doubled = np.array([2 * shape.angle for shape in shapes])
    angle = dominant_angle(doubled, np.array([s.length - s.height + 1 for s in shapes]).clip(1)) / 2
    lines = []
    for core, shape in zip(cores, shapes, strict=True):
        tilt = math.remainder(shape.angle - angle, math.pi)
        if shape.length > _LONG_ASPECT * shape.height:
            lines.append(_fit(core, angle + tilt))
        # A lone "1" is taller than wide as well, but no taller than the other lines.
        elif shape.length > max(2 * shape.height, 2.5 * usual_height) and abs(tilt) > _TILT:
            sideways = abs(tilt) > QUARTER_TURN - _TILT
            lines.append(_fit(core, angle + (QUARTER_TURN if sideways else tilt)))
        else:
            lines.append(_fit(core, angle))
    return lines, angle


def _cores(picture: Grey, scale: float, detector: Detector) -> list[Floats]:
    """The corners of the pixels around the core of each line, in the picture's pixels."""
    size = np.array(picture.shape[::-1])
    width, height = (np.rint(size * scale).clip(1).astype(int)).tolist()
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    small = np.asarray(cv2.resize(picture, (width, height), interpolation=method), np.uint8)
    likelihood = _text_map(small, detector)
    mask = (likelihood > _CORE_THRESHOLD).astype(np.uint8)
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    cores = []
    for contour in contours:
        x, y, w, h = cv2.boundingRect(contour)
        inside = likelihood[y : y + h, x : x + w]
        if min(w, h) > 1 and inside[inside > _CORE_THRESHOLD].mean() > _MIN_SCORE:
            corners = contour + np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
            cores.append(corners.reshape(-1, 2) * size / (width, height))
    return cores


def _text_map(picture: Grey, detector: Detector) -> Floats:
    """Blank bands are left out: they cost time, and the detector fails on a near-empty page."""
    edges = cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > _FAINTEST_INK
    likelihood = np.zeros(picture.shape, np.float32)
    if edges.any():
        kept = np.ix_(_near(edges.any(axis=1)), _near(edges.any(axis=0)))
        likelihood[kept] = detector.text_map(picture[kept])
    return likelihood


def _near(inked: Flags) -> Ints:
    return np.flatnonzero(
        np.convolve(inked, np.ones(2 * _BLANK_KEPT + 1))[_BLANK_KEPT:-_BLANK_KEPT]
    )


def _own_angle(core: Floats) -> float:
    """The direction of the core's long axis."""
    offsets = core - core.mean(axis=0)
    (xx, xy), (_, yy) = (offsets.T @ offsets).tolist()
    return math.atan2(2 * xy, xx - yy) / 2


def _fit(core: Floats, angle: float) -> Line:
    """The line at this angle around a core, which the detector draws shrunk by a known rule."""
    level = np.ascontiguousarray(turn_back(core, angle).T)
    low, high = level.min(axis=1), level.max(axis=1)
    length, height = (high - low).tolist()
    margin = _GROWTH * length * height / (length + height)
    x, y = turn_back((low + high) / 2, -angle).tolist()
    return Line(x, y, length + margin, height + margin, angle)
