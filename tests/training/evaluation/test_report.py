"""Cases worked out on paper."""

from tests.printed import CHECKPOINT, decode
from tests.training.labelled import labelled
from tokengrid.runtimes import open_runtime
from tokengrid.schema import DEFAULT_SCHEMA
from tokengrid.training.evaluation.report import HEADER, ITEMS, Score, evaluate, regressions, score
from tokengrid.training.evaluation.scoring import judge
from tokengrid.training.generator import generate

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


def test_the_network_runs_once_a_document_for_values_and_for_words(monkeypatch):
    runtime, runs = open_runtime(CHECKPOINT, "cpu", 1), []
    run = runtime.run
    monkeypatch.setattr(runtime, "run", lambda features: runs.append(1) or run(features))
    documents = []
    for example in map(generate, range(4)):
        for page in example.document.pages:
            page.words.reverse()  # a document's words are in no order
        fields = {name: example.fields.get(name) for name in CHECKPOINT.schema.fields}
        documents.append(labelled(example.document, fields, schema=CHECKPOINT.schema))
    evaluation, _ = evaluate(CHECKPOINT, runtime, documents)
    assert len(runs) == len(documents)
    assert evaluation.paper.macro_f1 > 0.7
