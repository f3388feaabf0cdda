import pytest

from tests.review.invoices import invoice, misread
from tokengrid.review.values import meanings

GERMAN = invoice()
AMERICAN = misread(GERMAN, "invoice_date", text="03/14/2025")


@pytest.mark.parametrize(
    ("kind", "text", "result", "values"),
    [
        ("amount", "1,005.55", GERMAN, ["1005.55"]),
        ("amount", "(12,50 €)", GERMAN, ["-12.50"]),
        ("amount", "1.204", GERMAN, ["1204", "1.204"]),
        ("amount", "twelve", GERMAN, []),
        ("date", "3.4.25", AMERICAN, ["2025-04-03"]),
        ("date", "03/04/2025", AMERICAN, ["2025-03-04", "2025-04-03"]),
        ("date", "2025-03-04", GERMAN, ["2025-03-04"]),
        ("period", "2025-03-01/2025-03-04", GERMAN, ["2025-03-01/2025-03-04"]),
        ("period", "1.3.2025 - 5.3.2025", GERMAN, ["2025-03-01/2025-03-05"]),
        ("period", "March 2025", GERMAN, ["2025-03-01/2025-03-31"]),
        ("currency", "chf", GERMAN, ["CHF"]),
    ],
)
def test_a_typed_text_has_every_meaning_that_it_could_have(kind, text, result, values):
    assert [meaning.value for meaning in meanings(kind, text, result, typed=True)] == values


def test_a_caption_is_dropped_from_picked_words_but_not_from_typed_ones():
    [[picked], [typed]] = (meanings("identifier", "PO#7", GERMAN, typed=t) for t in (False, True))
    assert (picked.value, typed.value) == ("7", "PO#7")
