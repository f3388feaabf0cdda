"""Sorts the words with item tags into the heatmap's rows, and reads each row's cells."""

from bisect import bisect_right
from collections import defaultdict
from itertools import pairwise

from tokengrid.arrays import Floats
from tokengrid.decoding import weights
from tokengrid.decoding.candidates import read_span
from tokengrid.decoding.heatmap import find_rows
from tokengrid.decoding.legend import Legend, Tag
from tokengrid.decoding.spans import Candidate, Chosen, Span, Words
from tokengrid.decoding.table.descriptions import whole_phrases
from tokengrid.decoding.table.line_item import LineItem
from tokengrid.features.tensors import Prediction
from tokengrid.schema import Role
from tokengrid.values import Conventions

_Tagged = dict[str, list[tuple[int, float]]]  # by the column's key: (word, probability)


def find_items(
    words: Words, prediction: Prediction, legend: Legend, conventions: Conventions
) -> list[LineItem]:
    """The line items of all pages, as the network has them."""
    columns = legend.columns
    amounts = {key for key, tag in columns.items() if tag.kind == "amount"}
    rows: list[_Tagged] = []
    for tagged in _tagged_rows(words, prediction, {t.index: k for k, t in columns.items()}):
        if not amounts or not amounts.isdisjoint(tagged):
            rows += _split_at_amounts(words, tagged)
        elif rows and _continues(words, rows[-1], tagged):
            for key, pairs in tagged.items():
                rows[-1].setdefault(key, []).extend(pairs)
    items: list[LineItem] = []
    for tagged in rows:
        cells: Chosen = {}
        for key in tagged:
            tag = columns[key]
            cell = _read_cell(words, tagged, tag, prediction.probabilities, legend, conventions)
            if tag.kind != "identifier" or cell.score > weights.LEAST_CODE:
                cells[key] = cell
        if len(cells) >= min(2, len(columns)):
            items.append(LineItem(cells))
    return items


def _tagged_rows(words: Words, prediction: Prediction, columns: dict[int, str]) -> list[_Tagged]:
    """Group item words by the heatmap's rows. Those outside every row are grouped by line."""
    cells: int = prediction.heatmaps.shape[1]
    borders = [
        tile * cells + border
        for tile in range(len(prediction.heatmaps))
        for row in find_rows(prediction.heatmaps[tile])
        for border in row
    ]
    # Most words are plainly background, and need no search for their likeliest tag.
    marked = (prediction.probabilities[:, 0] < weights.LIKELY).nonzero()[0]
    indices: list[int] = marked.tolist()
    tags: list[int] = prediction.probabilities.take(marked, axis=0).argmax(axis=1).tolist()
    rows: dict[tuple[int, int], _Tagged] = defaultdict(dict)
    for nth, tag in enumerate(tags):
        if tag in columns:
            index = indices[nth]
            probability: float = prediction.probabilities.item(index, tag)
            region = bisect_right(borders, words.cells[index])
            inside = region % 2
            if inside or probability > weights.SURE_CELL:
                row = rows[region, 0 if inside else words.lines[index]]
                row.setdefault(columns[tag], []).append((index, probability))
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
    amounts = tagged.get(Role.ITEM_AMOUNT, [])
    if len(amounts) < 2:
        return [tagged]
    lines = sorted({words.lines[i] for i, p in amounts if p > weights.SURE_CELL})
    if len(lines) < 2:
        return [tagged]
    # Every row has its amount as far below its first line as the first row does.
    lead = lines[0] - min(words.lines[pairs[0][0]] for pairs in tagged.values())
    borders = [max(line - lead, above + 1) for above, line in pairwise(lines)]
    rows: list[_Tagged] = [defaultdict(list) for _ in lines]
    for key, pairs in tagged.items():
        for pair in pairs:
            rows[bisect_right(borders, words.lines[pair[0]])][key].append(pair)
    return rows


def _read_cell(
    words: Words,
    row: _Tagged,
    tag: Tag,
    probabilities: Floats,
    legend: Legend,
    conventions: Conventions,
) -> Candidate:
    pairs = row[tag.key]
    if tag.kind in ("text", "address") and tag.key != Role.ITEM_UNIT:
        taken = {index for key, others in row.items() if key != tag.key for index, _ in others}
        span = whole_phrases(words, pairs, probabilities, tag.index, legend, taken)
        return read_span(words, span, tag.kind, conventions)
    if len(pairs) == 1:
        return read_span(words, Span([pairs[0][0]], [pairs[0][1]]), tag.kind, conventions)
    candidates = [read_span(words, run, tag.kind, conventions) for run in words.runs(pairs)]
    return max(candidates, key=lambda candidate: candidate.score)
