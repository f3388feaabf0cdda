"""The measures of the Tokengrid paper (section IV), which judge tags and rows and not values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from tokengrid.arrays import Floats, Ints
from tokengrid.decoding.heatmap import find_rows
from tokengrid.features.tensors import Geometry, Prediction
from tokengrid.schema import Schema, item_tag
from tokengrid.training.learning.samples import Sample

Extent = tuple[float, float]  # top and bottom

LEAST_IOU = 0.5


@dataclass(frozen=True)
class Comparison:
    """The truth and the prediction for one document's n words, in reading order."""

    texts: Sequence[str]
    middles: Floats  # [n], on the same axis as the rows
    true_tags: Ints  # [n], indices into `Schema.tags`; negative where unknown
    found_tags: Ints  # [n]
    true_rows: list[Extent] | None  # None where unknown
    found_rows: list[Extent]


@dataclass(frozen=True)
class Measures:
    """Higher is better and 1 is perfect. None where the labels give nothing to measure."""

    ter: dict[str, float]  # of each field and column that occurs
    mean_ter: float | None
    macro_f1: float | None
    mean_coverage: float | None
    item_f1: float | None


def compare(texts: Sequence[str], samples: Sequence[Sample], prediction: Prediction) -> Comparison:
    """From one document's `Transcript.texts`, `make_samples` and prediction."""
    middles, true_rows, found_rows = [np.empty(0)], [], []
    for tile, (sample, heatmap) in enumerate(zip(samples, prediction.heatmaps, strict=True)):
        start = tile * len(heatmap)
        cells = sample.features.geometry[:, [Geometry.TOP, Geometry.BOTTOM]]
        middles.append(start + cells.mean(1))
        true_rows += [(start + top, start + bottom) for top, bottom, *_ in sample.rows or []]
        found_rows += [(start + top, start + bottom) for top, bottom in find_rows(heatmap)]
    return Comparison(
        texts,
        np.concatenate(middles),
        np.concatenate([np.empty(0, np.int64), *(sample.tags for sample in samples)]),
        prediction.probabilities.argmax(1),
        true_rows if all(sample.rows is not None for sample in samples) else None,
        list(found_rows),
    )


def measure(comparisons: Sequence[Comparison], schema: Schema) -> Measures:
    """Over a test set. Background and cues are in no mean, nor is a tag that no word has."""
    item_tags = [schema.tags.index(item_tag(column)) for column in schema.line_items]
    tags = [
        tag
        for tag in (*map(schema.tags.index, schema.fields), *item_tags)
        if any(tag in one.true_tags for one in comparisons)
    ]
    ter = {schema.tags[tag]: tag_error_rate(comparisons, tag) for tag in tags}
    coverages = [mean_coverage(one, item_tags) for one in comparisons]
    return Measures(
        ter,
        _mean(list(ter.values())),
        _mean([word_f1(comparisons, tag) for tag in tags]),
        _mean([coverage for coverage in coverages if coverage is not None]),
        item_f1(comparisons),
    )


def tag_error_rate(comparisons: Sequence[Comparison], tag: int) -> float:
    """Equation 5: 1 - word edits / true words. Higher is better, and it can be negative."""
    edits = words = 0
    for one in comparisons:
        true = [one.texts[i] for i in np.flatnonzero(one.true_tags == tag)]
        is_found = (one.found_tags == tag) & (one.true_tags >= 0)
        edits += _edit_distance(true, [one.texts[i] for i in np.flatnonzero(is_found)])
        words += len(true)
    return 1 - edits / words


def word_f1(comparisons: Sequence[Comparison], tag: int) -> float:
    """F1 of one tag over all words whose tag is known."""
    right = chances = 0
    for one in comparisons:
        true, found = one.true_tags == tag, (one.found_tags == tag) & (one.true_tags >= 0)
        right += int((true & found).sum())
        chances += int(true.sum() + found.sum())
    return 2 * right / chances


def mean_coverage(one: Comparison, item_tags: Sequence[int]) -> float | None:
    """How far found and true rows hold the same item words. None if there is neither kind.

    Item words are those of the truth, so that the measure judges the rows and not the tags.
    """
    if one.true_rows is None or not (one.true_rows or one.found_rows):
        return None
    middles = np.sort(one.middles[np.isin(one.true_tags, item_tags)])

    def words_in(row: Extent) -> Extent:
        first, end = middles.searchsorted(row).tolist()
        return first, end

    overlaps = _match(one.true_rows, one.found_rows, words_in)
    return sum(overlaps) / max(len(one.true_rows), len(one.found_rows))


def item_f1(comparisons: Sequence[Comparison]) -> float | None:
    """F1 of rows, where a found one is right if its IoU with a true one is at least 0.5."""
    right = chances = 0
    for one in comparisons:
        if one.true_rows is not None:
            overlaps = _match(one.true_rows, one.found_rows, lambda row: row)
            right += sum(overlap >= LEAST_IOU for overlap in overlaps)
            chances += len(one.true_rows) + len(one.found_rows)
    return 2 * right / chances if chances else None


def _match(
    true: Sequence[Extent], found: Sequence[Extent], span: Callable[[Extent], Extent]
) -> list[float]:
    """Pair rows, the best first, and give the IoU of each pair's spans."""
    starts, ends = np.array([span(row) for row in found], np.float64).reshape(-1, 2).T
    pairs = []
    for index, (start, end) in enumerate(map(span, true)):
        shared = np.minimum(ends, end) - np.maximum(starts, start)
        for other in np.flatnonzero(shared > 0).tolist():
            union = max(ends[other], end) - min(starts[other], start)
            pairs.append((float(shared[other] / union), index, other))
    overlaps, used_true, used_found = [], set(), set()
    for overlap, index, other in sorted(pairs, reverse=True):
        if index not in used_true and other not in used_found:
            overlaps.append(overlap)
            used_true.add(index)
            used_found.add(other)
    return overlaps


def _edit_distance(true: Sequence[str], found: Sequence[str]) -> int:
    """Levenshtein's, a row of its table at a time."""
    words = np.array(found, object)
    costs = steps = np.arange(len(found) + 1)
    for word in true:
        kept = np.minimum(costs[1:] + 1, costs[:-1] + (words != word))
        costs = np.minimum.accumulate(np.append(costs[0] + 1, kept) - steps) + steps
    return int(costs[-1])


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
