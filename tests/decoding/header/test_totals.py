import pytest

from tests.printed import decode, statuses, values


def test_the_total_that_adds_up_beats_a_likelier_one():
    result = decode("100.00{subtotal}\n20.00{tax}\n120.00{total=0.4}\n70.00{total=0.8}")
    assert result.fields["total"].value == "120.00"
    assert statuses(result)["totals"] == "passed"


def test_taxes_by_rate_are_summed_once_though_printed_twice():
    result = decode("""
        300.00{subtotal}
        14.00{tax_part}
        19.00{tax_part}
        333.00{total}
        14.00{tax_part}
        19.00{tax_part}
    """)
    assert (result.fields["tax"].value, result.fields["tax"].origin) == ("33.00", "derived")


def test_two_equal_taxes_both_count():
    result = decode("100.00{subtotal}\n9.00{tax_part}\n9.00{tax_part}\n118.00{total}")
    assert result.fields["tax"].value == "18.00"


def test_two_equal_taxes_and_their_sum_are_not_taken_for_the_totals():
    result = decode("118.00{total=0.8}\n9.00{subtotal=0.5} | 9.00{tax=0.5} | 18.00{total=0.4}")
    assert result.fields["total"].value == "118.00"


def test_discount_and_freight_enter_the_sum():
    result = decode("100.00{subtotal}\n-10.00{discount}\n5.00{freight}\n19.00{tax}\n114.00{total}")
    assert statuses(result)["totals"] == "passed"


def test_a_paid_invoice_keeps_its_total_beside_the_zero_balance():
    result = decode("59.00{total}\n59.00{paid}\n0.00{amount_due}")
    assert values(result.fields) == {"total": "59.00", "amount_due": "0.00"}


def test_sums_that_disagree_are_returned_as_printed_and_flagged():
    result = decode("100.00{subtotal}\n20.00{tax}\n130.00{total}")
    assert values(result.fields) == {"subtotal": "100.00", "tax": "20.00", "total": "130.00"}
    assert "check_failed:totals" in result.review_reasons


def test_the_discount_that_adds_up_beats_a_likelier_one():
    result = decode("100.00{subtotal}\n4.00{discount}\n10.00{discount=0.3}\n90.00{total}")
    assert result.fields["discount"].value == "10.00"


def test_one_figure_is_not_both_tax_and_freight():
    result = decode("100.00{subtotal}\n9.00{tax=0.55,freight=0.45}\n109.00{total}")
    assert values(result.fields) == {"subtotal": "100.00", "tax": "9.00", "total": "109.00"}


def test_the_amount_due_stands_in_for_a_total_that_is_not_printed():
    assert decode("59.00{amount_due}").fields["total"].value == "59.00"


def test_of_two_subtotals_the_one_after_the_extras_wins():
    page = "100.00{subtotal=0.9}\n10.00{discount}\n90.00{subtotal=0.8}\n9.00{tax}\n99.00{total}"
    assert decode(page).fields["subtotal"].value == "90.00"


def test_the_rows_choose_between_two_sets_of_sums():
    sums = "{}{{subtotal}}\n{}{{tax}}\n{}{{total}}\n"
    page = sums.format("86.00", "17.20", "103.20") + sums.format("100.00", "20.00", "120.00")
    result = decode("* Desk{item.description} | 100.00{item.amount}\n" + page)
    assert result.fields["total"].value == "120.00"


def test_one_figure_is_not_both_subtotal_and_total():
    assert values(decode("50.00{subtotal=0.45,total=0.5}").fields) == {"total": "50.00"}


def test_only_sums_that_add_up_to_the_cent_gain_confidence():
    page = "100.00{subtotal}\n20.00{tax}\n120.00{total=0.6}"
    assert decode(page).fields["total"].confidence == 0.96
    assert decode(page.replace("120.00", "120.01")).fields["total"].confidence == 0.6


def test_a_doubtful_extra_that_no_sum_needs_is_left_out():
    result = decode("100.00{subtotal}\n999.00{freight=0.6}\n20.00{tax}\n120.00{total}")
    assert "freight" not in result.fields
    assert statuses(result)["totals"] == "passed"


def test_a_weak_withheld_tax_is_taken_where_the_total_needs_it():
    result = decode("100.00{subtotal}\n21.00{tax}\n15.00{withholding_tax=0.2}\n106.00{total}")
    assert result.fields["withholding_tax"].value == "15.00"


def test_a_previous_balance_is_taken_out_of_the_total_where_the_sums_show_it():
    result = decode("""
        80.00{previous_balance}
        -50.00{paid}
        100.00{subtotal}
        20.00{tax}
        150.00{total}
    """)
    assert values(result.fields)["amount_due"] == "150.00"
    assert (result.fields["total"].value, result.fields["total"].origin) == ("120.00", "derived")
    assert "previous_balance" not in result.review_reasons


@pytest.mark.parametrize(
    ("more", "flagged"), [("", True), ("80.00{paid}", False), ("230.00{amount_due}", False)]
)
def test_a_total_that_may_hold_a_previous_balance_needs_review(more, flagged):
    result = decode(f"80.00{{previous_balance}}\n150.00{{total}}\n{more}")
    assert result.fields["total"].value == "150.00"
    assert ("previous_balance" in result.review_reasons) == flagged


@pytest.mark.parametrize("slip", ["", "0.00{total}", "-59.00{total}"])
def test_the_payment_that_settles_a_bill_is_its_total_where_no_other_is_printed(slip):
    result = decode(f"""
        * Room{{item.description}} | 59.00{{item.amount}}
        Card | -59.00{{paid}}
        Balance | 0.00{{amount_due}}
        {slip}
    """)
    assert (result.fields["total"].value, result.document_type) == ("59.00", "invoice")


@pytest.mark.parametrize(
    "rest",
    [
        "10.00{amount_due}",
        "0.00{amount_due}\n20.00{paid}",
        "0.00{amount_due}\n9.00{previous_balance}",
    ],
)
def test_a_payment_is_no_total_if_it_is_a_part_or_also_settles_an_earlier_bill(rest):
    assert values(decode(f"59.00{{paid}}\n{rest}").fields).get("total") != "59.00"


def test_the_total_that_was_paid_beats_the_gross_of_one_tax_rate():
    result = decode("""
        130.00{total=0.7}
        -130.00{paid}
        0.00{amount_due}
        100.00{subtotal=0.2} | 20.00{tax_part} | 120.00{total=0.9}
    """)
    assert result.fields["total"].value == "130.00"


def test_a_tax_that_was_taken_for_a_total_is_found_by_the_sum():
    result = decode("100.00{subtotal}\n16.00{total}\n116.00{total=0.3}")
    assert values(result.fields) == {"subtotal": "100.00", "tax": "16.00", "total": "116.00"}


def test_a_sum_that_includes_its_tax_is_no_subtotal():
    result = decode("Sum 119.00{subtotal}\nincl. 19% | 19.00{tax=0.7}\nTotal 119.00{total}")
    assert values(result.fields) == {"tax": "19.00", "total": "119.00"}
    assert result.fields["tax"].confidence > 0.9


def test_a_tax_that_neither_rate_nor_sum_explains_fails_the_check():
    result = decode("Sum 119.00{subtotal}\nVAT 19% | 22.61{tax}\nTotal 119.00{total}")
    assert statuses(result)["totals"] == "failed"
