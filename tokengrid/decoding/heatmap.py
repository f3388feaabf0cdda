"""The paper's decoder of the item heatmap: find the peaks, then descend from each."""

from itertools import pairwise

import numpy as np

from tokengrid.arrays import Floats
from tokengrid.decoding import weights


def find_rows(heatmap: Floats) -> list[tuple[int, int]]:
    """The cells `[top, bottom)` of each line item in one tile's heatmap, from the top."""
    padded = np.concatenate(([0], heatmap, [0]))
    is_peak = (heatmap >= weights.LEAST_PEAK) & (heatmap > padded[:-2]) & (heatmap >= padded[2:])
    peaks: list[int] = np.flatnonzero(is_peak).tolist()
    if not peaks:
        return []
    heat: list[float] = heatmap.tolist()
    rows: list[tuple[int, int]] = []
    top, height = _descend(heat, peaks[0], 0), heat[peaks[0]]
    for above, below in pairwise(peaks):
        valley = min(range(above, below), key=heat.__getitem__)
        if heat[valley] > weights.DEEP_VALLEY * min(height, heat[below]):
            height = max(height, heat[below])
            continue
        border = valley + (heat[valley + 1] < heat[valley - 1])
        rows.append((top, _descend(heat, above, border - 1) + 1))
        top, height = _descend(heat, below, border), heat[below]
    return [*rows, (top, _descend(heat, peaks[-1], len(heat) - 1) + 1)]


def _descend(heat: list[float], peak: int, limit: int) -> int:
    """The last cell above the floor on the way from a peak to `limit`."""
    step = 1 if limit > peak else -1
    while peak != limit and heat[peak + step] > weights.HEAT_FLOOR:
        peak += step
    return peak
