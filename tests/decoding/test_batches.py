import pytest

from tests.decoding.invoices import PLAIN, TWO_RATES, WITHHELD, A, D
from tests.printed import decode

NEXT = PLAIN.replace("A-1017", "A-1018")
STRANGER = NEXT.replace("Norvik~Tools", "Haldor~Timber")
UNTITLED = STRANGER.replace("{invoice_title}", "")
TERMS = "Terms of sale | Norvik~Tools~AB{vendor_name}\nValid from 01.01.2020{invoice_date}"


def starts(*pages):
    return decode("\n---\n".join(pages)).further_invoices


def test_each_invoice_starts_a_range_and_keeps_its_terms():
    result = decode("\n---\n".join([PLAIN, TERMS, TWO_RATES, "Blank", STRANGER]))
    assert result.further_invoices == [3, 5]
    assert "check_failed:single_invoice" in result.review_reasons


@pytest.mark.parametrize("second", [NEXT, UNTITLED, WITHHELD, NEXT + "Page 1 of 1"])
def test_another_number_or_vendor_starts_another_invoice(second):
    assert starts(PLAIN, second) == [2]


def test_bills_without_numbers_are_told_apart_by_date_and_total():
    june = PLAIN.replace("No. A-1017{invoice_number}", "")
    assert starts(june, june.replace("17.06", "17.08").replace("120.00", "130.00")) == [2]
    assert starts(june, june) == []


@pytest.mark.parametrize(
    "later",
    [
        pytest.param(PLAIN, id="the same head"),
        pytest.param(NEXT + "Page 2 of 2", id="a page count"),
        pytest.param(NEXT + "2/2{page_number}", id="a tagged page count"),
        pytest.param(NEXT.replace("{invoice_title}", "{other_title}"), id="a delivery note"),
        pytest.param(UNTITLED.replace("{buyer_name}", ""), id="an annex for nobody"),
        pytest.param(
            STRANGER.replace("17.06.2021", "x").replace("A-1018", "y"), id="no date or number"
        ),
        pytest.param(STRANGER.split("Item")[0], id="no sums"),
    ],
)
def test_a_later_page_stays_with_its_invoice(later):
    assert starts(PLAIN, later) == []


def test_a_page_that_the_one_before_announces_stays():
    sparse = UNTITLED.replace("{invoice_number}", "")
    assert starts(PLAIN, sparse) == [2]
    assert starts(PLAIN + "Page 1 of 2", sparse) == []


def test_a_number_that_the_first_page_prints_too_starts_nothing():
    assert starts(PLAIN + "Order A-1018", NEXT) == []


def test_rival_numbers_fail_the_check_where_no_start_is_seen():
    result = decode(f"{PLAIN}---\nA-2000{{invoice_number}} | 120.00{{total}}")
    assert result.further_invoices == []
    assert "check_failed:single_invoice" in result.review_reasons


def test_an_original_and_its_duplicate_count_once():
    result = decode(f"{PLAIN}Original{{copy_mark}}\n---{PLAIN}Duplicate{{copy_mark}}")
    assert (len(result.line_items), result.review_reasons) == (2, [])


def test_a_copy_of_two_pages_counts_once():
    invoice = PLAIN.replace("* Lamp", "---\n* Lamp")
    assert len(decode(f"{invoice}---{invoice}").line_items) == 2


def test_like_pages_with_other_amounts_are_no_copies():
    filler = " ".join(f"word{number}" for number in range(12))
    first, second = (f"{filler}\n* Desk{D} | {x}{A}\n30.00{{total}}" for x in ("10.00", "20.00"))
    assert len(decode(f"{first}\n---\n{second}").line_items) == 2


def test_equal_pages_of_one_table_are_no_copies():
    row = f"* Desk{D} | 10.00{A}\n"
    assert len(decode(f"{row}---\n{row}---\n{row}30.00{{total}}").line_items) == 3


def test_a_page_with_little_of_a_head_starts_nothing():
    stamp = "Received{invoice_title} 01.07.2021{invoice_date}\n5.00{total}"
    assert starts(PLAIN, stamp) == []


def test_a_vendors_invoice_goes_on_until_its_total():
    assert starts(PLAIN.replace("{total}", ""), NEXT) == []


def test_another_page_with_the_same_sums_is_no_copy():
    first, second = (f"* {name}{D} | 10.00{A}\n20.00{{total}}" for name in ("Desk", "Lamp"))
    assert len(decode(f"{first}\n---\n{second}").line_items) == 2
