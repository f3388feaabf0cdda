import pytest

from tests.decoding.invoices import PLAIN, TWO_RATES, A, D, R
from tests.printed import decode, values

SUMS = "300.00{subtotal}\n33.00{tax}\n333.00{total}\n"
BOTH = [("7", "200.00", "14.00"), ("19", "100.00", "19.00")]


def taxes(page):
    found = map(values, decode(page).taxes)
    return [tuple(tax.get(part) for part in ("rate", "base", "amount")) for tax in found]


def test_with_one_rate_the_base_is_the_subtotal():
    assert taxes(PLAIN) == [("20", "100.00", "20.00")]


def test_without_a_subtotal_the_base_is_the_total_less_the_tax():
    assert taxes("Total 120.00{total}\nincl. 20 % VAT 20.00{tax}") == [("20", "100.00", "20.00")]


def test_tagged_rates_and_bases_go_with_the_amount_on_their_line():
    assert taxes(TWO_RATES) == [("7", "1200.00", "84.00"), ("19", "90.00", "17.10")]


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(
            SUMS + "7%{tax_part_rate} | 19%{tax_part_rate}\n"
            "100.00{tax_part_base} | 200.00{tax_part_base}\n14.00{tax_part} | 19.00{tax_part}",
            id="in columns",
        ),
        pytest.param(
            SUMS + "7% | 200.00 | 14.00{tax_part}\n19% | 100.00 | 19.00{tax_part}",
            id="beside tagged amounts",
        ),
        pytest.param(SUMS + "200.00 | 7 | 14.00\n100.00 | 19 | 19.00", id="in an untagged summary"),
        pytest.param(
            f"* Tea{D} | 7%{R} | 200.00{A}\n* Pot{D} | 19%{R} | 100.00{A}\n{SUMS}", id="in the rows"
        ),
        pytest.param(
            f"* Tea{D} | 7%{R} | 200.00{A}\n* Pot{D} | 19%{R} | 100.00{A}\n"
            "14.00{tax_part}\n19.00{tax_part}\n333.00{total}",
            id="in the rows, with printed amounts",
        ),
    ],
)
def test_arithmetic_pairs_rates_and_bases_wherever_they_stand(page):
    assert taxes(page) == BOTH


def test_what_does_not_fit_is_left_out():
    assert taxes(SUMS + "200.00 | 7 | 14.00") == [(None, None, "33.00")]
    assert taxes("300.00{subtotal}\nTax 7% | 14.00{tax}") == [("7", None, "14.00")]


def test_a_tax_of_zero_is_listed_only_with_its_rate():
    assert taxes("50.00{subtotal}\nVAT 0% | 0.00{tax}") == [("0", "50.00", "0.00")]
    assert taxes("50.00{subtotal}\nVAT | 0.00{tax}") == []


def test_a_tax_may_be_rounded_to_a_whole_unit():
    assert taxes("12345{subtotal}\n8% | 987{tax}") == [("8", "12345", "987")]


@pytest.mark.parametrize(
    "page",
    [
        "VAT 20%\n100.00{subtotal}\n20.00{tax}",
        "20 | 100.00{subtotal} | 20.00{tax}",
        f"* Tea{D} | 20{R} | 100.00{A}\n100.00{{subtotal}}\n20.00{{tax}}",
        "20.00{tax}\n" + "and " * 90 + "\n20%{tax_part_rate} | 100.00 | 20.00{tax=0.9}",
    ],
)
def test_one_rate_is_found_in_a_heading_a_column_a_row_or_a_repeat(page):
    assert taxes(page) == [("20", "100.00", "20.00")]


def test_other_lines_of_figures_do_not_spoil_a_summary():
    assert taxes(SUMS + "3 | 44 | 501\n200.00 | 7 | 14.00\n100.00 | 19 | 19.00") == BOTH


def test_a_stray_figure_that_was_taken_for_a_tax_is_left_out():
    page = "5.00{tax_part}\n200.00 | 14.00{tax_part} | 7%\n100.00 | 19.00{tax_part} | 19%\n"
    assert taxes(page + SUMS) == BOTH
