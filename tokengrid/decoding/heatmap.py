"""The paper's decoder of the item heatmap: find the peaks, then descend from each."""

from itertools import pairwise

from tokengrid.arrays import Floats
from tokengrid.decoding import weights


def find_rows(heatmap: Floats) -> list[tuple[int, int]]:
    """The cells `[top, bottom)` of each line item in one tile's heatmap, from the top."""
    high: list[int] = (heatmap >= weights.LEAST_PEAK).nonzero()[0].tolist()
    if not high:
        return []
    # Most of a heatmap lies below the table, and is not worth a list.
    end: int = (heatmap > weights.HEAT_FLOOR).nonzero()[0].item(-1) + 2
    heat: list[float] = heatmap[:end].tolist()
    padded = [0.0, *heat, 0.0]
    peaks = [at for at in high if padded[at] < heat[at] >= padded[at + 2]]
    rows: list[tuple[int, int]] = []
    top, height = _descend(heat, peaks[0], 0), heat[peaks[0]]
    for above, below in pairwise(peaks):
        valley = heat.index(min(heat[above:below]), above)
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
