"""Generated invoices that a small network can learn from in minutes, with the paper's tags."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice

import numpy as np

from benchmarks.cache import cached
from tokengrid.document import Document, Page, Word
from tokengrid.schema import BACKGROUND, DEFAULT_SCHEMA, Schema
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

PAGE_HEIGHT = 60  # in text heights, so that a coarse grid still has three cells for a line


def split(training: int, test: int) -> tuple[list[Example], list[Example]]:
    """Each seed draws its own layout, so the two sets share none."""
    return _invoices(FIRST_TRAINING_SEED, training), _invoices(0, test)


def with_tags_of(schema: Schema, example: Example) -> Example:
    """All other tags become background."""
    kept = set(schema.tags)
    tags = [[tag if tag in kept else BACKGROUND for tag in page] for page in example.tags]
    return replace(example, tags=tags)


def _invoices(first_seed: int, number: int) -> list[Example]:
    path = cached(
        f"short-invoices-{first_seed}-{number}.jsonl",
        lambda path: write_examples(path, islice(_short_invoices(first_seed), number)),
    )
    return read_examples(path)


def _short_invoices(first_seed: int) -> Iterator[Example]:
    for seed in count(first_seed):
        example = generate(seed, "en")
        first, *others = example.document.pages
        if example.document_type == "invoice" and not others and (page := squeeze(first)):
            yield replace(example, document=Document([page]))


def squeeze(page: Page) -> Page | None:
    """Cut off the side margins, and each blank band down to one text height.

    None if the page is still higher than `PAGE_HEIGHT`.
    """
    boxes = np.array([word.box for word in page.words], np.float64)
    text_height = float(np.median(boxes[:, 3] - boxes[:, 1]))
    order = boxes[:, 1].argsort()
    reached = np.maximum.accumulate(np.append(0, boxes[order, 3]))[:-1]
    boxes[order, 1::2] -= np.maximum(boxes[order, 1] - reached - text_height, 0).cumsum()[:, None]
    if boxes[:, 3].max() > PAGE_HEIGHT * text_height:
        return None
    boxes[:, ::2] -= boxes[:, 0].min()
    words = [
        Word(word.text, tuple(box)) for word, box in zip(page.words, boxes.tolist(), strict=True)
    ]
    return Page(float(boxes[:, 2].max()), PAGE_HEIGHT * text_height, words)
