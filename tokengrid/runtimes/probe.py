"""A runtime's first page, compared with the CPU's: `auto` takes GPUs that no export has tried."""

import numpy as np

from tokengrid.document import Document, Page, Word
from tokengrid.errors import PlatformError
from tokengrid.features.tensors import Features, Prediction
from tokengrid.network.checkpoint import Checkpoint
from tokengrid.pipeline import Preprocessor
from tokengrid.runtimes import Runtime
from tokengrid.runtimes.cpu import CpuRuntime

_LINES = ("Invoice INV-1042", "Date 2024-03-15", "2 Widget 5.00 10.00", "Total EUR 10.00")
_TOLERANCE = 0.1  # far above FP16's rounding, far below what a broken kernel gives


def probe_features(checkpoint: Checkpoint) -> Features:
    """One small page, which every working runtime can read."""
    words = [
        Word(text, (60 + 120 * column, 100 + 40 * row, 130 + 120 * column, 112 + 40 * row))
        for row, line in enumerate(_LINES)
        for column, text in enumerate(line.split())
    ]
    return Preprocessor(checkpoint).prepare([Document([Page(595, 842, words)])]).features


def check_against_cpu(runtime: Runtime, checkpoint: Checkpoint) -> None:
    """Raise `PlatformError` if `runtime` gets that page wrong."""
    features = probe_features(checkpoint)
    gap = largest_difference(runtime.run(features), CpuRuntime(checkpoint, 1).run(features))
    if not gap <= _TOLERANCE:
        raise PlatformError(f"on a test page, {runtime.name} differs from the CPU by {gap:.2f}")


def largest_difference(first: Prediction, second: Prediction) -> float:
    """Over all probabilities and heatmap cells; NaN if any is."""
    gaps = (first.probabilities - second.probabilities, first.heatmaps - second.heatmaps)
    return float(np.max([np.abs(gap).max() for gap in gaps]))
