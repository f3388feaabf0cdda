"""Generated invoices with the paper's tags, cropped so that a small grid holds them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice

import numpy as np

from benchmarks.cache import cached
from tokengrid.document import Document, Page, Word
from tokengrid.features.layout import lay_out
from tokengrid.schema import DEFAULT_SCHEMA, Schema
from tokengrid.training.example import Example, read_examples, write_examples
from tokengrid.training.generator import generate
from tokengrid.training.pretraining.stream import FIRST_TRAINING_SEED

_FIELDS = (
    *("vendor_name", "vendor_address", "buyer_name", "buyer_address"),
    *("invoice_number", "invoice_date", "freight", "insurance", "total"),
)
PAPERS_TAGS = Schema(
    {name: DEFAULT_SCHEMA.fields[name] for name in _FIELDS},
    {name: DEFAULT_SCHEMA.line_items[name] for name in ("description", "unit_price", "amount")},
)
TOTAL_ONLY = Schema({"total": "amount"})

# Each seed draws its own layout, so the sets share none.
FIRST_SEEDS = {"test": 0, "validation": FIRST_TRAINING_SEED // 2, "training": FIRST_TRAINING_SEED}

PAGE_LINES = 56
CELLS_A_LINE = 2  # the first convolution's stride, so each line becomes one row of features
# In lines. Ordinary type covers one of a line's two cells, and large type both.
_TYPE, _LARGE_TYPE = 0.72, 0.9
# In text heights.
_LARGE, _GAP = 1.25, 2.2


def invoices(part: str, number: int) -> list[Example]:
    """English invoices that fit one cropped page. `part` is a key of `FIRST_SEEDS`."""
    path = cached(
        f"cropped-invoices-{part}-{number}.jsonl",
        lambda path: write_examples(path, islice(_fitting(FIRST_SEEDS[part]), number)),
    )
    return read_examples(path)


def _fitting(first_seed: int) -> Iterator[Example]:
    for seed in count(first_seed):
        example = generate(seed, "en")
        first, *others = example.document.pages
        if not others and len(pages := crop(first)) == 1:
            yield replace(example, document=Document(pages))


def crop(page: Page) -> list[Page]:
    """Cut off the margins, and set the lines at one pitch, with an empty one for each gap.

    More than `PAGE_LINES` run on to further pages. On each, words keep their order.
    """
    layout = lay_out(page, 1)
    if layout is None:
        return []
    x0, y0, x1, y1 = layout.boxes.T
    starts_line = layout.starts_line.astype(bool)
    middles = ((y0 + y1) / 2)[starts_line]
    follows_gap = np.diff(middles, prepend=middles[0]) > _GAP * layout.text_height
    lines = np.arange(len(middles)) + follows_gap.cumsum()
    numbers, tops = np.divmod(lines[starts_line.cumsum() - 1], PAGE_LINES)
    bottoms = tops + np.where(y1 - y0 > _LARGE * layout.text_height, _LARGE_TYPE, _TYPE)
    pitch, left = layout.text_height / _TYPE, x0.min()
    boxes = np.stack([x0 - left, tops * pitch, x1 - left, bottoms * pitch], axis=1).round(2)
    pages = [Page(float(boxes[:, 2].max()), PAGE_LINES * pitch, []) for _ in range(numbers[-1] + 1)]
    for index in layout.origins.argsort(kind="stable").tolist():
        pages[numbers[index]].words.append(Word(layout.texts[index], tuple(boxes[index].tolist())))
    return pages
