import pytest

from tests.printed import decode


@pytest.mark.parametrize(
    ("page", "currency"),
    [
        ("Rate (RS){currency} (RS){currency}\nTotal $58.35{total}\nTroy, NY 12180", "USD"),
        ("Total €120.00{total}\nVAT £17.20{tax=0.5} £{currency} £{currency}", "EUR"),
        ("GBP{currency} GBP{currency}\nTotal 120.00{total} EUR", "EUR"),
        ("GBP{currency} GBP{currency}\nTotal in CHF{currency} | | 120.00{total}", "CHF"),
        ("GBP{currency}\nNet €100.00{subtotal}\nTotal 100.00{total}", "EUR"),
        ("Prices in CAD{currency}\nEUR{currency} EUR{currency}\nTotal $120.00{total}", "CAD"),
        ("Total $120.00{total}\nAll our amounts are in AUD", "AUD"),
    ],
)
def test_the_currency_printed_with_the_total_beats_any_other(page, currency):
    result = decode(page)
    assert result.fields["currency"].value == currency
    assert "ambiguous:currency" not in result.review_reasons


def test_a_total_without_a_sign_beside_a_conversion_is_ambiguous():
    page = "Total 120.00{total}\n1 EUR = 0.86\nTotal £103.20{total=0.5}"
    assert "ambiguous:currency" in decode(page).review_reasons


def test_the_sign_of_a_figure_beside_the_total_is_not_the_totals():
    page = "EUR{currency} EUR{currency} EUR{currency}\nTotal 120.00{total} £103.20"
    assert decode(page).fields["currency"].value == "EUR"
