import pytest
from msgspec.structs import replace

from tests.decoding.invoices import PLAIN, TWO_RATES, WITHHELD, A, D, P, Q, R
from tests.printed import decode, statuses
from tokengrid.decoding.checks import Finding
from tokengrid.decoding.review import findings, recheck

ROWS = f"* Desk{D} | 80.00{A}\n* Lamp{D} | 20.00{A}\n"


def sums(**amounts):
    return "\n".join(f"{text}{{{tag}}}" for tag, text in amounts.items())


def corrected(fields, name, value):
    return fields | {name: replace(fields[name], value=value, confidence=1.0)}


@pytest.mark.parametrize(
    ("subtotal", "tax", "total", "status"),
    [
        ("100.00", "20.00", "-120.00", "failed"),
        ("100.00", "-20.00", "120.00", "failed"),
        ("-100.00", "-20.00", "-120.00", "passed"),
        ("100.00", "20.01", "120.02", "passed"),
        ("100.00", "20.01", "120.03", "failed"),
        ("100.00", "20.03", "CHF~120.05", "passed"),
        ("100.00", "20.30", "SEK~120.00", "passed"),
        ("100.00", "20.30", "EUR~120.00", "failed"),
        ("10.00", "2.30", "SEK~12.00", "failed"),
    ],
)
def test_totals_keep_their_signs_and_round_only_as_cash_does(subtotal, tax, total, status):
    assert statuses(decode(sums(subtotal=subtotal, tax=tax, total=total)))["totals"] == status


@pytest.mark.parametrize("total", ["-120.00", "12.00"])
def test_without_a_subtotal_the_tax_is_still_a_part_of_the_total(total):
    assert statuses(decode(sums(tax="20.00", total=total)))["totals"] == "failed"


@pytest.mark.parametrize(
    ("rows", "extra", "status"),
    [
        ("", "9999.00{freight}", "failed"),
        ("", "5.00{freight}", "passed"),
        (ROWS, "5.00{freight}", "failed"),
        (ROWS, "20.00{freight}", "passed"),
        (ROWS.replace("20.00", "15.00"), "5.00{freight}", "passed"),
        (ROWS, "5.00{discount}", "failed"),
        (f"* Desk{D} | 2{Q} | 55.00{P} | 10.00 | 100.00{A}\n", "10.00{discount}", "passed"),
    ],
)
def test_an_extra_that_the_total_does_not_need_must_be_inside_the_subtotal(rows, extra, status):
    page = f"{rows}{extra}\n" + sums(subtotal="100.00", tax="20.00", total="120.00")
    assert statuses(decode(page))["totals"] == status


@pytest.mark.parametrize("total", ["1.060,00", "1.210,00"])
def test_a_total_may_stand_before_or_after_the_withheld_tax(total):
    assert not decode(WITHHELD.replace("1.060,00", total)).needs_review


@pytest.mark.parametrize(
    ("header", "status"),
    [
        (sums(subtotal="80.00", tax="20.00", total="100.00"), "passed"),
        (sums(tax="19.00", total="119.00"), "passed"),
        (sums(subtotal="-100.00", total="-100.00"), "passed"),
        (sums(total="-100.00"), "failed"),
        (sums(subtotal="100.02"), "passed"),
        (sums(subtotal="100.03"), "failed"),
    ],
)
def test_rows_make_the_subtotal_or_the_total(header, status):
    assert statuses(decode(ROWS + header))["items_sum"] == status


@pytest.mark.parametrize("cells", [f"1{Q} | 0.30{P} | 0.30{A}", f"0.30{A}"])
def test_one_small_row_is_missed_among_two_thousand(cells):
    result = decode(f"* Screw{D} | {cells}\n600.00{{subtotal}}")
    for count, status in ((2000, "passed"), (1999, "failed")):
        rechecked = recheck(replace(result, line_items=result.line_items * count))
        assert statuses(rechecked)["items_sum"] == status


@pytest.mark.parametrize(
    ("cells", "status"),
    [
        (f"12{Q} | 6450{P} | 774.00{A}", "failed"),
        (f"12{Q} | 6450{P} per 100 | 774.00{A}", "passed"),
        (f"12{Q} | 6450{P} | 100 | 774.00{A}", "passed"),
        (f"12{Q} kWh | 25.00{P} ct | 3.00{A}", "passed"),
        (f"500{Q} | 8.00{P} /M | 4.00{A}", "passed"),
        (f"2{Q} | 3 days | 10.00{P} | 60.00{A}", "passed"),
        (f"2{Q} | 10.00{P} | 1.50 | 17.00{A}", "passed"),
        (f"2{Q} | 10.00{P} | 1.50 | 21.50{A}", "passed"),
        (f"2{Q} | 10.00{P} | 10%{{item.discount_rate}} | 18.00{A}", "passed"),
        (f"2{Q} | 10.00{P} | 3.00{{item.discount}} | 17.00{A}", "passed"),
        (f"2{Q} | 10.00{P} | 19%{R} | 23.80{A}", "passed"),
        (f"2{Q} | 11.90{P} | 19%{R} | 20.00{A}", "passed"),
        (f"1.33{Q} | 90.00{P} | 120.00{A}", "passed"),
        (f"30{Q} | 3.33{P} | 100.00{A}", "passed"),
        (f"30{Q} | 3.34{P} | 100.00{A}", "failed"),
        (f"1000{Q} | 0.01{P} | 14.00{A}", "failed"),
        (f"2{Q} | 10.00{P} | -20.00{A}", "passed"),
        (f"2{Q} | -10.00{P} | 20.00{A}", "failed"),
    ],
)
def test_a_row_multiplies_out_only_with_what_it_prints(cells, status):
    result = decode(f"* Part{D} | {cells}")
    assert statuses(result)["quantity_times_price"] == status
    assert recheck(result) == result


def test_a_heading_can_say_that_prices_are_per_hundred():
    [row] = decode(f"Qty | Price/100\n* Nut{D} | 12{Q} | 6450{P} | 774.00{A}").line_items
    assert row["unit_price"].adjustment.factor == 0.01


def test_the_next_rows_position_explains_no_lost_decimal_mark():
    result = decode(f"* Nut{D} | 12{Q} | 6450{P} | 774.00{A}\n* 100 | Bolt{D} | 5.00{A}")
    assert statuses(result)["quantity_times_price"] == "failed"


@pytest.mark.parametrize(("price", "confidence"), [("64.50", 0.96), ("6450~/100", 0.6)])
def test_only_an_exact_product_raises_confidence(price, confidence):
    price, _, unit = price.partition("~")
    page = f"* Nut{D} | 12{Q} | {price}{{item.unit_price=0.6}} {unit} | 774.00{A}"
    assert decode(page).line_items[0]["unit_price"].confidence == confidence


@pytest.mark.parametrize(("subtotal", "confidence"), [("80.00", 0.96), ("80.01", 0.6)])
def test_only_an_exact_sum_raises_confidence(subtotal, confidence):
    result = decode(f"* Desk{D} | 80.00{{item.amount=0.6}}\n{subtotal}{{subtotal}}")
    assert result.line_items[0]["amount"].confidence == confidence


def test_a_likely_due_date_before_the_invoice_date_is_kept_and_flagged():
    page = PLAIN.replace("17.07.2021", "17.05.2021")
    assert decode(page.replace("{due_date}", "{due_date=0.6}")).review_reasons == [
        "check_failed:dates"
    ]
    assert findings(decode(page)) == [Finding("dates", ("invoice_date", "due_date"))]
    doubtful = decode(page.replace("{due_date}", "{due_date=0.45}"))
    assert "due_date" not in doubtful.fields
    assert not doubtful.needs_review


def test_findings_name_the_rows_the_fields_and_the_difference():
    assert findings(decode(PLAIN.replace("40.00", "46.00").replace("120.00", "119.00"))) == [
        Finding("items_sum", ("subtotal",), (0, 1), "-6.00"),
        Finding("totals", ("subtotal", "tax", "total"), (), "-1.00"),
        Finding("quantity_times_price", (), (1,), "6.00"),
    ]


def test_taxes_must_fit_their_bases_and_the_whole_tax():
    result = decode(TWO_RATES)
    taxes = [result.taxes[0], corrected(result.taxes[1], "amount", "18.10")]
    assert findings(replace(result, taxes=taxes)) == [
        Finding("taxes", (), (1,), "1.00"),
        Finding("taxes", ("tax",), (0, 1), "-1.00"),
    ]


def test_a_correction_clears_the_check_that_it_mends():
    result = decode(PLAIN.replace("120.00", "720.00"))
    mended = recheck(replace(result, fields=corrected(result.fields, "total", "120.00")))
    assert (result.needs_review, mended.needs_review) == (True, False)


def test_a_row_from_an_e_invoice_need_not_multiply_out():
    result = decode(f"* Desk{D} | 2{Q} | 30.00{P} | 80.00{A}")
    row = {name: replace(cell, origin="embedded") for name, cell in result.line_items[0].items()}
    assert findings(replace(result, line_items=[row])) == []


def test_a_check_without_its_values_is_skipped():
    assert set(statuses(decode(f"* Desk{D} | 80.00{A}")).values()) == {"skipped"}


def test_a_rows_own_figure_does_not_explain_its_amount():
    result = decode(f"* Desk{D} | 2{Q} | 30.00{P} | 120.00{A}")
    assert statuses(result)["quantity_times_price"] == "failed"


@pytest.mark.parametrize(("price", "flagged"), [("3.0.000", True), ("included", False)])
def test_a_garbled_figure_needs_review_and_a_word_in_its_place_does_not(price, flagged):
    assert decode(PLAIN.replace("30.00", price)).needs_review == flagged
