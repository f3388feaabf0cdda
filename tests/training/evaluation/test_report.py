"""Cases worked out on paper."""

from tests.printed import decode
from tokengrid.schema import DEFAULT_SCHEMA
from tokengrid.training.evaluation.report import HEADER, ITEMS, Score, regressions, score
from tokengrid.training.evaluation.scoring import judge

RESULT = decode(
    """Northern{vendor_name} Trading{vendor_name} Co{vendor_name}
    A-1{invoice_number} | 2024-03-04{invoice_date} | PO-9{purchase_order}
    * Nuts{item.description} | 4.00{item.amount}
    * Oil{item.description} | 6.00{item.amount}
    10.00{total}"""
)


def test_values_are_counted_as_right_wrong_missing_spurious_or_not_at_all():
    fields = {
        "vendor_name": ["Northern Trading Co Ltd"],  # right, but not exactly
        "total": ["9", "10"],  # right
        "invoice_number": ["A-2"],  # wrong
        "due_date": ["2024-04-04"],  # missing
        "purchase_order": [],  # spurious
        "tax": [],  # rightly absent; invoice_date is unknown
    }
    scores = score(judge(DEFAULT_SCHEMA, RESULT, fields, None), DEFAULT_SCHEMA)
    assert scores[HEADER] == Score(expected=4, answered=4, right=2, f1=0.5, exact_f1=0.25)
    assert scores.keys() == {*fields, HEADER} - {"tax"}


def test_rows_are_paired_before_their_cells_are_counted():
    rows = [{"description": ["Oil"], "amount": ["7"]}]
    scores = score(judge(DEFAULT_SCHEMA, RESULT, {}, rows), DEFAULT_SCHEMA)
    assert scores[ITEMS] == Score(expected=2, answered=4, right=1, f1=0.3333, exact_f1=0.3333)


def test_a_regression_is_a_fall_beyond_the_tolerance():
    def scores(**f1s):
        return {name: Score(9, 9, int(9 * f1), f1, f1) for name, f1 in f1s.items()}

    before = scores(same=0.9, within=0.9, fell=0.9, spurious=0)
    now = scores(same=0.9, within=0.89, fell=0.88, new=0.1)
    assert regressions(now, before, tolerance=0.01) == ["fell"]
