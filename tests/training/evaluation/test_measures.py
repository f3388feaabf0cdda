from dataclasses import replace

import numpy as np
import pytest

from tests.printed import CHECKPOINT
from tokengrid.document import Document, Page
from tokengrid.features.encoding import Encoder
from tokengrid.features.tensors import Prediction
from tokengrid.schema import DEFAULT_SCHEMA, Schema
from tokengrid.training.evaluation.measures import (
    Comparison,
    Measures,
    compare,
    item_f1,
    mean_coverage,
    measure,
    tag_error_rate,
    word_f1,
)
from tokengrid.training.example import Example
from tokengrid.training.generator import generate
from tokengrid.training.learning.samples import heatmap_target, make_samples

SCHEMA = Schema({"vendor": "text", "total": "amount"}, {"name": "text"}, ("title",))
TAGS = {".": 0, "v": 1, "t": 2, "i": 3, "c": 4, "?": -100}


def case(true, found=None, texts=None, true_rows=(), found_rows=()):
    """A letter of `TAGS` for each word. Word k has its middle at k + 0.5."""
    return Comparison(
        texts.split() if texts else [f"w{k}" for k in range(len(true))],
        np.arange(len(true)) + 0.5,
        np.array([TAGS[letter] for letter in true]),
        np.array([TAGS[letter] for letter in found or true]),
        None if true_rows is None else list(true_rows),
        list(found_rows),
    )


@pytest.mark.parametrize(
    ("true", "found", "expected"),
    [
        pytest.param("vvvv..", "vvvv..", 1, id="perfect"),
        pytest.param("vvvv..", "v.vv..", 3 / 4, id="one word to insert"),
        pytest.param("vvvv..", "vvvvv.", 3 / 4, id="one word to delete"),
        pytest.param("vvvv..", "vvv..v", 3 / 4, id="one modification and not two edits"),
        pytest.param("vvvv..", ".vvvv.", 2 / 4, id="an insertion and a deletion"),
        pytest.param("vvvv..", "......", 0, id="nothing found"),
        pytest.param("v.....", ".vvv..", -2, id="more edits than words"),
        pytest.param("vv??..", "vvvv..", 1, id="unknown words cost nothing"),
    ],
)
def test_ter_is_one_minus_the_edits_for_each_true_word(true, found, expected):
    assert tag_error_rate([case(true, found)], TAGS["v"]) == pytest.approx(expected)


def test_the_same_text_from_another_place_needs_no_edit_but_is_the_wrong_word():
    cases = [case("t..", "..t", texts="9.50 paid 9.50")]
    assert tag_error_rate(cases, TAGS["t"]) == 1
    assert word_f1(cases, TAGS["t"]) == 0


def test_ter_pools_words_over_the_test_set_and_does_not_average_documents():
    cases = [case("vvvv"), case("v", "."), case(".", "v")]
    assert tag_error_rate(cases, TAGS["v"]) == pytest.approx(1 - 2 / 5)


def test_the_means_weigh_tags_alike_and_leave_out_background_cues_and_absent_tags():
    # vendor: 3 right of 4 true and 3 found; total: 1 right of 1 true and 2 found.
    measures = measure([case("vvvvt..c", "vvv.tti.")], SCHEMA)
    assert measures.ter == {"vendor": 3 / 4, "total": 0}
    assert measures.mean_ter == pytest.approx(3 / 8)
    assert measures.macro_f1 == pytest.approx((6 / 7 + 2 / 3) / 2)


@pytest.mark.parametrize(
    ("found_rows", "expected"),
    [
        pytest.param([(1, 4), (5, 7)], 1, id="the same rows"),
        pytest.param([(0, 5), (5, 9)], 1, id="background words change nothing"),
        pytest.param([(1, 3), (3, 7)], (2 / 3 + 2 / 3) / 2, id="a word in the next row"),
        pytest.param([(1, 7)], (3 / 5) / 2, id="merged, and paired with the better"),
        pytest.param([(1, 2), (2, 4), (5, 7)], (2 / 3 + 1) / 3, id="split"),
        pytest.param([(1, 4), (5, 7), (8, 9)], 2 / 3, id="an extra row with no item word"),
        pytest.param([], 0, id="none found"),
    ],
)
def test_mean_coverage_is_the_overlap_of_item_words_in_paired_rows(found_rows, expected):
    one = case(".iii.ii.t", ".........", true_rows=[(1, 4), (5, 7)], found_rows=found_rows)
    assert mean_coverage(one, [TAGS["i"]]) == pytest.approx(expected)


def test_mean_coverage_averages_the_documents_that_have_rows():
    three = [(0, 1), (1, 2), (2, 3)]
    cases = [
        case("iii", true_rows=three, found_rows=three),
        case("i", true_rows=[(0, 1)]),
        case("."),
        case("i", true_rows=None, found_rows=[(0, 1)]),
    ]
    assert measure(cases, SCHEMA).mean_coverage == 1 / 2


def test_item_f1_pairs_each_row_once_at_an_iou_of_a_half():
    # IoU 1/2 is right, 4/10 is wrong, and of two halves of one row only one is right.
    true, found = [(0, 10), (20, 30), (40, 50)], [(0, 20), (20, 24), (40, 45), (45, 50)]
    cases = [
        case(".", true_rows=true, found_rows=found),
        case(".", true_rows=None, found_rows=true),
    ]
    assert item_f1(cases) == pytest.approx(2 * 2 / (3 + 4))


def compared_with_itself(example):
    encoder = Encoder(CHECKPOINT.tokenizer(), CHECKPOINT.architecture)
    samples = make_samples(example, encoder, DEFAULT_SCHEMA)
    tags = [tag for sample in samples for tag in sample.tags]
    heatmaps = [heatmap_target(sample.rows or [], CHECKPOINT.architecture) for sample in samples]
    prediction = Prediction(np.eye(len(DEFAULT_SCHEMA.tags))[tags], np.array(heatmaps))
    return compare(encoder.encode(example.document).transcript.texts, samples, prediction)


def test_the_targets_of_a_document_of_several_pages_score_one():
    example = next(e for e in map(generate, range(99)) if sum(max(r) >= 0 for r in e.rows) > 1)
    measures = measure([compared_with_itself(example)], DEFAULT_SCHEMA)
    assert replace(measures, ter={}) == Measures({}, 1, 1, 1, 1)
    unknown = measure([compared_with_itself(replace(example, rows_known=False))], DEFAULT_SCHEMA)
    assert replace(unknown, ter={}) == Measures({}, 1, 1, None, None)


def test_a_blank_document_gives_nothing_to_measure():
    encoder = Encoder(CHECKPOINT.tokenizer(), CHECKPOINT.architecture)
    samples = make_samples(Example(Document([Page(9, 9)]), [[]], [[]], {}, []), encoder, SCHEMA)
    blank = compare([], samples, Prediction(np.empty((0, 5)), np.empty((0, 512))))
    assert measure([blank], SCHEMA) == Measures({}, None, None, None, None)
