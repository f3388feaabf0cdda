import os
import subprocess
import sys
from collections import Counter, defaultdict
from decimal import Decimal

import numpy as np
import pytest

from tokengrid.schema import BACKGROUND, DEFAULT_SCHEMA, item_tag
from tokengrid.training.example import NO_ROW
from tokengrid.training.generator import generate, languages
from tokengrid.values.checksums import check_digits


@pytest.fixture(scope="module")
def examples():
    return [generate(seed) for seed in range(400)]


def labelled_words(example):
    """(text, tag, row) of every word."""
    for page, tags, rows in zip(example.document.pages, example.tags, example.rows, strict=True):
        yield from zip((word.text for word in page.words), tags, rows, strict=True)


def printings(example):
    """For each (tag, row), the letters and digits of its words."""
    found = defaultdict(str)
    for text, tag, row in labelled_words(example):
        found[tag, row] += alphanumeric(text)
    return found


def alphanumeric(text):
    return "".join(filter(str.isalnum, text)).upper()


def test_a_seed_gives_the_same_document_in_any_process():
    script = (
        "from tokengrid.training.generator import generate;"
        "print(ascii([generate(1, code) for code in ('it', 'en', 'de')]))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "random"}
    there = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert there.strip() == ascii([generate(1, code) for code in ("it", "en", "de")])


def test_a_document_does_not_depend_on_those_made_before_it(examples):
    assert [generate(seed) for seed in (9, 3)] == [examples[9], examples[3]]
    assert examples[9] != examples[3]


@pytest.mark.parametrize("language", languages())
def test_every_language_gives_words_with_no_placeholder_left(language):
    for seed in range(5):
        texts = [text for text, _, _ in labelled_words(generate(seed, language))]
        assert texts
        assert [text for text in texts if "{" in text or text.split() != [text]] == []


def test_every_tag_of_the_schema_occurs_and_no_other(examples):
    tags = {tag for example in examples for _, tag, _ in labelled_words(example)}
    assert tags == set(DEFAULT_SCHEMA.tags) - {"statement_title"}  # only specimens are statements


def test_documents_vary_in_type_length_and_paper(examples):
    types = Counter(example.document_type for example in examples)
    assert types["invoice"] > 320
    assert min(types[kind] for kind in ("receipt", "pro_forma", "reminder")) > 0
    assert types["credit_note"] > 5
    assert types["other"] > 5
    assert 60 < sum(len(example.tags) > 1 for example in examples) < 140
    assert {595, 612, 842} < {example.document.pages[0].width for example in examples}


def test_boxes_lie_on_their_page(examples):
    for page in (page for example in examples for page in example.document.pages):
        for x0, y0, x1, y1 in (word.box for word in page.words):
            assert -1e-6 <= x0 < x1 <= page.width + 1e-6
            assert 0 <= y0 < y1 <= page.height + 1e-6


def test_labelled_words_do_not_cover_each_other(examples):
    for example in examples:
        for page, tags in zip(example.document.pages, example.tags, strict=True):
            stamped = (BACKGROUND, "copy_mark")
            boxes = [w.box for w, tag in zip(page.words, tags, strict=True) if tag not in stamped]
            boxes = np.array(boxes).reshape(-1, 1, 4)
            others = boxes.transpose(1, 0, 2)
            shared = np.minimum(boxes, others)[..., 2:] - np.maximum(boxes, others)[..., :2]
            assert (shared > 0.5).all(axis=-1).sum() == len(boxes)


def test_item_cells_and_nothing_else_have_a_row(examples):
    for example in examples:
        words = list(labelled_words(example))
        assert all((row != NO_ROW) == tag.startswith("item.") for _, tag, row in words)
        assert {row for *_, row in words} - {NO_ROW} == set(range(len(example.line_items)))


def test_tagged_words_spell_their_values(examples):
    verbatim = ("text", "identifier", "tax_id", "iban", "amount")
    for example in examples:
        printed = printings(example)
        cells = [
            (DEFAULT_SCHEMA.line_items[name], value, printed[item_tag(name), row])
            for row, item in enumerate(example.line_items)
            for name, value in item.items()
        ]
        fields = [
            (DEFAULT_SCHEMA.fields[name], value, printed[name, NO_ROW])
            for name, value in example.fields.items()
            if name != "tax"
        ]
        for kind, value, letters in cells + fields:
            assert kind not in verbatim or alphanumeric(value) in letters


def test_quantity_times_price_is_the_amount_less_a_usual_discount(examples):
    columns = ("quantity", "unit_price", "amount")
    items = [item for example in examples for item in example.line_items]
    rows = [[Decimal(item[c]) for c in columns] for item in items if item.keys() >= set(columns)]
    assert len(rows) > 1000
    for quantity, price, amount in rows:
        errors = [abs(quantity * price * kept / 100 - amount) for kept in (100, 95, 90, 75)]
        assert min(errors) <= Decimal(1).scaleb(amount.as_tuple().exponent) / 2


def test_subtotal_and_tax_add_up_to_the_total(examples):
    exact = checked = 0
    for example in examples:
        if example.fields.keys() >= {"subtotal", "total"}:
            subtotal, tax, discount, freight, insurance, total = (
                Decimal(example.fields.get(name, 0))
                for name in ("subtotal", "tax", "discount", "freight", "insurance", "total")
            )
            changes = freight + insurance - abs(discount).copy_sign(subtotal)
            rounding = min(abs(subtotal + tax + extra - total) for extra in (0, changes))
            assert rounding <= Decimal("0.5")
            checked, exact = checked + 1, exact + (rounding == 0)
    assert exact > 0.9 * checked > 250


def test_an_amount_due_is_labelled_only_where_it_differs_from_the_total(examples):
    settled = [example.fields for example in examples if "amount_due" in example.fields]
    assert settled
    assert all(Decimal(fields["amount_due"]) != Decimal(fields["total"]) for fields in settled)


def test_ibans_and_tax_ids_pass_their_check_digits(examples):
    verdicts = Counter(
        check_digits(DEFAULT_SCHEMA.fields[name], example.fields[name])
        for example in examples
        for name in ("iban", "vendor_tax_id", "buyer_tax_id")
        if name in example.fields
    )
    assert verdicts[True] > 200
    assert verdicts[False] == 0
