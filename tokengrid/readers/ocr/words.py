"""A transcript becomes words, whose edges and height come from the ink of its strip."""

from itertools import pairwise
from statistics import median

import cv2
import numpy as np

from tokengrid.arrays import Flags
from tokengrid.readers.ocr.recogniser import Transcript
from tokengrid.readers.picture import Grey
from tokengrid.readers.strips import STRIP_HEIGHT, StripWords
from tokengrid.readers.upright import DESCENT

_CAPITAL_HEIGHT = 0.74  # ems
# A space is a gap of this many ems, to which the network gives at least this likelihood.
_SPACE_EVIDENCE = ((0.0, 0.4), (0.2, 0.03), (0.6, 0.0))
# A "1" stands in a cell as wide as any digit's, so a gap within a figure proves less.
_SPACE_EVIDENCE_IN_FIGURE = ((0.0, 0.4), (0.3, 0.03), (0.6, 0.0))
_INK = b"\x01"


def split_words(strip: Grey, transcript: Transcript) -> StripWords:
    """Split at the spaces that the network and the ink together show."""
    ink = _ink(strip)
    top, baseline = _top_and_baseline(ink)
    em = (baseline - top) / _CAPITAL_HEIGHT
    # As bytes, 1 for ink: searching those is far quicker than NumPy on a few columns at a time.
    columns = ink[top:baseline].any(axis=0).tobytes()
    positions = (transcript.positions * len(columns)).astype(int).tolist()
    texts, cuts = [transcript.text[0]], [0]
    steps = zip(transcript.text[1:], pairwise(positions), transcript.spaces.tolist(), strict=False)
    for character, between, likelihood in steps:
        start, end = _widest_gap(columns, *between)
        gap = (end - start) / em
        in_figure = character.isdigit() and texts[-1][-1].isdigit()
        evidence = _SPACE_EVIDENCE_IN_FIGURE if in_figure else _SPACE_EVIDENCE
        if any(gap >= width and likelihood >= least for width, least in evidence):
            texts.append("")
            cuts.append((start + end) // 2)
        texts[-1] += character
    spans = [_inked_span(columns, start, end) for start, end in pairwise([*cuts, len(columns)])]
    half = len(columns) / 2
    middle = baseline - (0.5 - DESCENT) * em - STRIP_HEIGHT / 2
    return StripWords(texts, [(start - half, end - half) for start, end in spans], middle, em)


def _ink(strip: Grey) -> Flags:
    """The strip's print, dark or light, without the table rules that cross it."""
    _, light = cv2.threshold(strip, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)
    edges = np.concatenate([light[:4], light[-4:]])
    is_paper_light = cv2.mean(edges)[0] + cv2.mean(light)[0] > 1
    ink: Flags = light != is_paper_light
    rows, columns = ink.shape
    ink[:, ink.sum(axis=0, dtype=np.uint8) > 0.95 * rows] = False
    ink[ink.sum(axis=1, dtype=np.int32) > 0.9 * columns] = False
    return ink


def _top_and_baseline(ink: Flags) -> tuple[int, int]:
    """The rows of the band of ink nearest the middle; descenders hold too little to count."""
    rows = ink.sum(axis=1, dtype=np.int32)
    quarter = STRIP_HEIGHT // 4
    fullest = quarter + int(rows[quarter:-quarter].argmax())
    empty = np.flatnonzero(rows <= 0.02 * rows[fullest])
    top = int(empty[empty < fullest].max(initial=-1)) + 1
    bottom = int(empty[empty > fullest].min(initial=STRIP_HEIGHT))
    band = rows[top:bottom]
    baseline = top + int(np.flatnonzero(band >= 0.45 * median(band.tolist())).max()) + 1
    if not 0.3 < (baseline - top) / STRIP_HEIGHT < 0.9:
        return quarter, STRIP_HEIGHT - quarter
    return top, baseline


def _widest_gap(columns: bytes, start: int, end: int) -> tuple[int, int]:
    gap = max(columns[start:end].split(_INK), key=len)
    first = columns.find(gap, start) if gap else (start + end) // 2
    return first, first + len(gap)


def _inked_span(columns: bytes, start: int, end: int) -> tuple[int, int]:
    first, last = columns.find(_INK, start, end), columns.rfind(_INK, start, end)
    return (first, last + 1) if first >= 0 else (start, max(end, start + 1))
