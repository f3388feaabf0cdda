"""Fits a checkpoint's confidence to how often its values are right."""

import shutil
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tokengrid.arrays import Floats
from tokengrid.extractor import Extractor
from tokengrid.network.checkpoint import Calibration, Checkpoint, load_checkpoint, write_manifest
from tokengrid.result import Result
from tokengrid.training.evaluation.scoring import Judgement, judge, judge_example
from tokengrid.training.example import Example
from tokengrid.training.labels.dataset import Labelled
from tokengrid.training.learning.state import SavedState

# Pulls the overall fit towards no change, and each tag's towards the overall one. That matters
# where there are few values or no misses.
_PRIOR = 5.0
_LEAST_SLOPE = 0.05  # a likelier value is never less sure, whatever a few misses suggest
_LEAST_VALUES = 20  # for a tag to have a fit of its own


def calibrate(checkpoint: Checkpoint, examples: Sequence[Example]) -> Checkpoint:
    """Store in a checkpoint the calibration that fits its results for `examples`."""
    path, architecture, schema = checkpoint.path, checkpoint.architecture, checkpoint.schema
    write_manifest(path, architecture, schema, Calibration())
    results = Extractor(path, "cpu").extract([example.document for example in examples])
    judgements = [
        judgement
        for example, result in zip(examples, results, strict=True)
        if isinstance(result, Result)
        for judgement in judge_example(schema, result, example)
    ]
    return write_manifest(path, architecture, schema, fit_calibration(judgements))


def recalibrate(checkpoint: Checkpoint, documents: Sequence[Labelled], out: Path) -> Checkpoint:
    """A copy of the checkpoint in `out`, its calibration corrected to fit `documents`."""
    architecture, schema = checkpoint.architecture, checkpoint.schema
    results = Extractor(checkpoint.path, "cpu").extract([one.document for one in documents])
    judgements = [
        judgement
        for one, result in zip(documents, results, strict=True)
        if isinstance(result, Result)
        for judgement in judge(schema, result, one.label.fields, one.label.line_items)
    ]
    calibration = _corrected(checkpoint.calibration, fit_calibration(judgements))
    state = SavedState(out)
    shutil.copytree(checkpoint.path, state.checkpoint_folder, dirs_exist_ok=True)
    write_manifest(state.checkpoint_folder, architecture, schema, calibration)
    state.finish()
    return load_checkpoint(out)


def _corrected(first: Calibration, correction: Calibration) -> Calibration:
    """One after the other. Both are lines in the logit, so the two together are one."""

    def line(tag: str) -> tuple[float, float]:
        slope, offset = first.tags.get(tag, (first.slope, first.offset))
        factor, shift = correction.tags.get(tag, (correction.slope, correction.offset))
        return round(factor * slope, 4), round(factor * offset + shift, 4)

    return Calibration(*line(""), {tag: line(tag) for tag in sorted(first.tags | correction.tags)})


def fit_calibration(judgements: Sequence[Judgement]) -> Calibration:
    """Platt scaling of confidences: for all tags, and then for each."""
    answered = [one for one in judgements if one.confidence is not None]
    overall = _fit(answered, (1.0, 0.0))
    by_tag = defaultdict(list)
    for one in answered:
        by_tag[one.tag].append(one)
    tags = {tag: _fit(own, overall) for tag, own in by_tag.items() if len(own) >= _LEAST_VALUES}
    return Calibration(*overall, dict(sorted(tags.items())))


def _fit(answered: Sequence[Judgement], prior: tuple[float, float]) -> tuple[float, float]:
    """The slope and offset, by Newton's method."""
    pairs = [(one.confidence, one.right) for one in answered]
    scores, right = np.array(pairs, np.float64).reshape(-1, 2).T
    scores = scores.clip(5e-4, 1 - 5e-4)
    inputs = np.stack([np.log(scores / (1 - scores)), np.ones_like(scores)], axis=1)

    def solve(weights: Floats, free: slice) -> Floats:
        for _ in range(25):
            fitted = 1 / (1 + np.exp(-inputs @ weights))
            gradient = inputs.T @ (fitted - right) + _PRIOR * (weights - np.array(prior))
            curvature = (inputs.T * fitted * (1 - fitted)) @ inputs + _PRIOR * np.eye(2)
            weights[free] -= np.linalg.solve(curvature[free, free], gradient[free])
        return weights

    slope, offset = solve(np.zeros(2), slice(0, 2))
    if slope < _LEAST_SLOPE:
        slope, offset = solve(np.array([_LEAST_SLOPE, 0.0]), slice(1, 2))
    return round(float(slope), 4), round(float(offset), 4)
