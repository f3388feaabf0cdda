import pytest
from msgspec.structs import replace

from tests.printed import decode
from tokengrid.comparison import Comparer
from tokengrid.comparison.changes import Difference
from tokengrid.errors import ErrorCode
from tokengrid.result import failure
from tokengrid.schema import DEFAULT_SCHEMA, Schema

COMPARER = Comparer(DEFAULT_SCHEMA, DEFAULT_SCHEMA)
RESULT = decode(
    """Acme{vendor_name} Ltd{vendor_name} | Mill~Lane~4{vendor_address}
    * Nuts{item.description} | 4.00{item.amount}
    * Oil{item.description} | 6.00{item.amount}
    10.00{total}"""
)
FAILURE = failure(ErrorCode.LIMIT_EXCEEDED, "too long")


def result(review=False, **values):
    fields = {name: replace(RESULT.fields["total"], value=value) for name, value in values.items()}
    return replace(RESULT, fields=RESULT.fields | fields, needs_review=review)


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        (result(), result(total="11.00"), "unreviewed"),
        (result(review=True), result(vendor_name="Apex"), "unreviewed"),
        (result(), result(iban="DE89370400440532013000"), "unreviewed"),
        (result(), replace(result(), document_type="credit_note"), "unreviewed"),
        (FAILURE, result(), "unreviewed"),
        (result(), FAILURE, "failed"),
        (result(review=True), result(), "released"),
        (result(), result(review=True, total="11.00"), "held"),
        (result(review=True), result(review=True, total="11.00"), "reviewed"),
        (result(), result(vendor_address="Elsewhere"), "minor"),
        (result(), result(total="10", vendor_name="ACME Ltd."), None),
        (FAILURE, FAILURE, None),
    ],
)
def test_a_change_is_of_the_most_serious_kind_that_fits(old, new, kind):
    assert [change.kind for change in COMPARER.changes([old], [new])] == [kind] * bool(kind)


def test_a_row_that_is_lost_does_not_shift_the_others():
    [change] = COMPARER.changes([result()], [replace(result(), line_items=RESULT.line_items[1:])])
    assert change.differences == [
        Difference("item.amount", "4.00", None, booked=True, row=1),
        Difference("item.description", "Nuts", None, booked=False, row=1),
    ]


def test_invoices_are_paired_by_their_pages_where_the_models_split_a_file_differently():
    def split(*ranges):
        return [replace(result(), page_range=pages) for pages in ranges]

    changes = COMPARER.changes(split((1, 1), (2, 3)), split((1, 1), (2, 2), (3, 3)))
    assert [(c.kind, c.page_range) for c in changes] == [("unreviewed", (n, n)) for n in (2, 3)]


def test_a_field_that_only_one_model_has_is_named_and_is_no_change():
    comparer = Comparer(Schema({"vendor_name": "text", "total": "amount"}), DEFAULT_SCHEMA)
    assert "bic" in comparer.only_new
    assert not comparer.only_old
    assert not comparer.changes([result()], [result(bic="COBADEFF")])


def test_a_renamed_field_is_compared_by_its_role():
    renamed = Schema({"supplier": "text", "total": "amount"}, likes={"supplier": "vendor_name"})
    comparer = Comparer(DEFAULT_SCHEMA, renamed)
    assert "vendor_name" not in comparer.only_old
    assert not comparer.changes([result()], [result(supplier="Acme Ltd")])
    [change] = comparer.changes([result()], [result(supplier="Apex")])
    assert change.differences == [Difference("supplier", "Acme Ltd", "Apex", booked=True)]
