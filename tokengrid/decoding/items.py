"""Sorts the words with item tags into the heatmap's rows, and reads each row's cells."""

from bisect import bisect_right
from collections import defaultdict
from itertools import pairwise

import numpy as np

from tokengrid.arrays import Floats
from tokengrid.decoding.candidates import read_span
from tokengrid.decoding.descriptions import whole_phrases
from tokengrid.decoding.heatmap import find_rows
from tokengrid.decoding.spans import Candidate, Row, Words
from tokengrid.features.tensors import Prediction
from tokengrid.schema import Kind
from tokengrid.values import Conventions

_Tagged = dict[str, list[tuple[int, float]]]  # by column: (word, probability)

_SURE = 0.7
_LEAST_CODE = 0.44  # a code with no digit needs nearly all of the probability to reach this


def find_items(
    words: Words,
    prediction: Prediction,
    columns: dict[int, tuple[str, Kind]],
    conventions: Conventions,
) -> list[Row]:
    """The line items of all pages. `columns` gives each item tag's column, by class index."""
    kinds = dict(columns.values())
    has_numbers = "amount" in kinds.values()
    rows: list[_Tagged] = []
    for tagged in _tagged_rows(words, prediction, columns):
        if not has_numbers or any(kinds[name] == "amount" for name in tagged):
            rows += _split_at_amounts(words, tagged)
        elif rows and _continues(words, rows[-1], tagged):
            for name, pairs in tagged.items():
                rows[-1][name] += pairs
    cells = {
        name: (kind, prediction.probabilities[:, tag]) for tag, (name, kind) in columns.items()
    }
    found = (
        {
            name: cell
            for name, kind in kinds.items()
            if name in tagged
            and (cell := _read_cell(words, tagged, name, *cells[name], conventions))
            and (kind != "identifier" or cell.score > _LEAST_CODE)
        }
        for tagged in rows
    )
    return [row for row in found if len(row) >= min(2, len(kinds))]


def _tagged_rows(
    words: Words, prediction: Prediction, columns: dict[int, tuple[str, Kind]]
) -> list[_Tagged]:
    """Group item words by the heatmap's rows. Those outside every row are grouped by line."""
    cells = prediction.heatmaps.shape[1]
    borders = [
        tile * cells + border
        for tile, heatmap in enumerate(prediction.heatmaps)
        for row in find_rows(heatmap)
        for border in row
    ]
    best = prediction.probabilities.argmax(axis=1)
    indices = np.flatnonzero((best >= min(columns)) & (best <= max(columns)))
    tags = best[indices]
    probabilities = prediction.probabilities[indices, tags]
    rows: dict[tuple[int, int], _Tagged] = defaultdict(lambda: defaultdict(list))
    for index, tag, probability in zip(
        indices.tolist(), tags.tolist(), probabilities.tolist(), strict=True
    ):
        region = bisect_right(borders, words.cells[index])
        inside = region % 2
        if inside or probability > _SURE:
            row = rows[region, 0 if inside else words.lines[index]]
            row[columns[tag][0]].append((index, probability))
    return list(rows.values())


def _continues(words: Words, row: _Tagged, fragment: _Tagged) -> bool:
    """Whether text with no numbers stands right under a row, or is its rest on the next page."""
    last = max(pairs[-1][0] for pairs in row.values())
    first = min(pairs[0][0] for pairs in fragment.values())
    return (
        words.lines[first] - words.lines[last] <= 1 or words.pages[first] == words.pages[last] + 1
    )


def _split_at_amounts(words: Words, tagged: _Tagged) -> list[_Tagged]:
    """A row has one amount, so two sure ones show that the heatmap missed a valley."""
    lines = sorted({words.lines[i] for i, p in tagged.get("amount", ()) if p > _SURE})
    if len(lines) < 2:
        return [tagged]
    # Every row has its amount as far below its first line as the first row does.
    lead = lines[0] - min(words.lines[pairs[0][0]] for pairs in tagged.values())
    borders = [max(line - lead, above + 1) for above, line in pairwise(lines)]
    rows: list[_Tagged] = [defaultdict(list) for _ in lines]
    for name, pairs in tagged.items():
        for pair in pairs:
            rows[bisect_right(borders, words.lines[pair[0]])][name].append(pair)
    return rows


def _read_cell(
    words: Words,
    row: _Tagged,
    name: str,
    kind: Kind,
    probabilities: Floats,
    conventions: Conventions,
) -> Candidate:
    if kind in ("text", "address"):
        taken = {index for other in row if other != name for index, _ in row[other]}
        span = whole_phrases(words, row[name], probabilities, taken)
        return read_span(words, span, kind, conventions)
    candidates = [read_span(words, run, kind, conventions) for run in words.runs(row[name])]
    return candidates[0] if len(candidates) == 1 else max(candidates, key=lambda c: c.score)
