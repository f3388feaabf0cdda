"""Fits a checkpoint's confidence to how often its values are right."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from tokengrid.extractor import Extractor
from tokengrid.network.checkpoint import Calibration, Checkpoint, write_manifest
from tokengrid.result import Result
from tokengrid.training.evaluation.scoring import Judgement, judge_example
from tokengrid.training.example import Example

# Pulls the overall fit towards no change, and each tag's towards the overall one. That matters
# where there are few values or no misses.
_PRIOR = 5.0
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


def fit_calibration(judgements: Sequence[Judgement]) -> Calibration:
    """Platt scaling of an uncalibrated model's confidences: for all tags, and then for each."""
    answered = [one for one in judgements if one.confidence is not None]
    overall = _fit(answered, (1.0, 0.0))
    by_tag = defaultdict(list)
    for one in answered:
        by_tag[one.tag].append(one)
    tags = {tag: _fit(own, overall) for tag, own in by_tag.items() if len(own) >= _LEAST_VALUES}
    # A likelier value is never less sure, whatever a few misses suggest.
    return Calibration(*overall, {tag: tags[tag] for tag in sorted(tags) if tags[tag][0] > 0})


def _fit(answered: Sequence[Judgement], prior: tuple[float, float]) -> tuple[float, float]:
    """The slope and offset, by Newton's method."""
    pairs = [(one.confidence, one.right) for one in answered]
    scores, right = np.array(pairs, np.float64).reshape(-1, 2).T
    scores = scores.clip(5e-4, 1 - 5e-4)
    inputs = np.stack([np.log(scores / (1 - scores)), np.ones_like(scores)], axis=1)
    weights = np.zeros(2)
    for _ in range(25):
        fitted = 1 / (1 + np.exp(-inputs @ weights))
        gradient = inputs.T @ (fitted - right) + _PRIOR * (weights - np.array(prior))
        curvature = (inputs.T * fitted * (1 - fitted)) @ inputs + _PRIOR * np.eye(2)
        weights -= np.linalg.solve(curvature, gradient)
    return round(float(weights[0]), 4), round(float(weights[1]), 4)
