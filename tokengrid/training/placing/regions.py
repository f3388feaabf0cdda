"""Word-level labels: boxes that say outright which words a value is."""

from collections import defaultdict

from tokengrid.decoding.spans import Words
from tokengrid.readers import Reading
from tokengrid.schema import Schema, item_tag
from tokengrid.training.example import NO_ROW
from tokengrid.training.labels.label import Label, Region, Values
from tokengrid.training.placing.tracing import Match
from tokengrid.values import infer_conventions, read_value


def words_in_regions(
    words: Words, reading: Reading, label: Label, schema: Schema
) -> dict[tuple[str, int], list[int]]:
    """The words of each (tag, row). Where `label` has no value for them, it gains their text's."""
    if not label.regions:
        return {}
    rows = sorted({region.row for region in label.regions if region.row is not None})
    inside: dict[tuple[str, int], set[int]] = defaultdict(set)
    for region in label.regions:
        row = NO_ROW if region.row is None else rows.index(region.row)
        inside[region.field, row].update(_words_in(region, words, reading, label))

    conventions = infer_conventions(" ".join(words.texts), reading.document.hints)
    columns = sorted({name for name, row in inside if row != NO_ROW})
    items: list[Values] = [{name: [] for name in columns} for _ in rows]
    found = {}
    for (name, row), members in inside.items():
        indices = sorted(members)
        found[name if row == NO_ROW else item_tag(name), row] = indices
        kind = schema.fields[name] if row == NO_ROW else schema.line_items[name]
        value = read_value(kind, words.text(indices), conventions) if indices else None
        if row == NO_ROW:
            label.fields = ({name: [value]} if value else {}) | label.fields
        elif value:
            items[row][name] = [value]
        else:
            del items[row][name]
    if rows and label.line_items is None:
        label.line_items = items
    return found


def picked_words(words: Words, reading: Reading, label: Label) -> dict[tuple[str, int], Match]:
    """The words that a person picked for each (tag, row)."""
    picked = {}
    for pick in label.picks:
        key = (pick.field, NO_ROW) if pick.row is None else (item_tag(pick.field), pick.row)
        if indices := _words_in(pick, words, reading, label):
            picked[key] = Match(tuple(indices), 1.0)
    return picked


def _words_in(region: Region, words: Words, reading: Reading, label: Label) -> list[int]:
    """`words` and `reading` hold only the label's own pages."""
    page = region.page - (label.page_range[0] if label.page_range else 1)
    left, top, right, bottom = region.box
    inside = []
    for index in words.on_page(page):
        box = words.boxes[index]
        # Regions are in the coordinates of results: of the page before it was stood upright.
        x0, y0, x1, y1 = reading.frames[page].restore(box) if reading.frames else box
        if left <= (x0 + x1) / 2 <= right and top <= (y0 + y1) / 2 <= bottom:
            inside.append(index)
    return inside
