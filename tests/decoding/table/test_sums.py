"""Tables that the network read wrongly, and that their sum mends."""

import pytest

from tests.printed import decode, statuses

D, Q, P, A = (f"{{item.{name}}}" for name in ("description", "quantity", "unit_price", "amount"))


def rows(text):
    found = decode(text).line_items
    return [(row["description"].value, row["amount"].value) for row in found]


def folio(total):
    return f"""
        * Lodgings{D} | 90.00{A}
        * City~tax{D} | 04.50{A}
        * Lodgings{D} | 90.00{A}
        + City~tax{D} | 04.50
        Lodgings{{item.description=0.3}} | 90.00
        City~tax{{item.description=0.3}} | 04.50
        Total | {total}{{total}}
    """


def test_charges_that_recur_are_found_many_at_a_time():
    assert rows(folio("283.50")) == [("Lodgings", "90.00"), ("City tax", "4.50")] * 3


def test_they_are_found_beyond_the_heading_of_the_next_page():
    heading = "\n".join(["Harbour House Hotel thanks you for your stay with us"] * 9)
    pages = folio("283.50").replace("Lodgings{item.description=0.3}", f"---\n{heading}\nLodgings")
    assert len(rows(pages)) == 6


def test_they_are_not_added_unless_they_make_the_sum():
    assert statuses(decode(folio("283.00")))["items_sum"] == "failed"
    assert len(rows(folio("283.00"))) == 3


def test_a_tax_that_is_posted_night_by_night_is_summed_and_needs_review():
    result = decode(folio("283.50"))
    assert (result.fields["tax"].value, result.fields["tax"].origin) == ("13.50", "derived")
    assert "low_confidence:tax" in result.review_reasons
    assert statuses(result)["items_sum"] == "passed"


@pytest.mark.parametrize(
    "table",
    [
        f"* Tax~advice{D} | 90.00{A}\n* Tax~advice{D} | 90.00{A}\n* Post{D} | 5.00{A}",
        f"* Audit{D} | 170.00{A}\n* Tax~return{D} | 9.00{A}\n* Tax~filing{D} | 6.00{A}",
    ],
)
def test_work_on_taxes_is_no_tax(table):
    assert "tax" not in decode(f"{table}\nTotal | 185.00{{total}}").fields


@pytest.mark.parametrize("order", [(0, 1, 2, 3, 4, 5), (1, 2, 0, 4, 5, 3)])
def test_the_sums_of_sections_are_no_rows(order):
    lines = [("Voice", 30), ("Calls", 10), ("Texts", 20), ("Net", 12), ("Data", 5), ("Roam", 7)]
    table = "\n".join(f"* {lines[at][0]}{D} | {lines[at][1]}.00{A}" for at in order)
    found = rows(f"{table}\n42.00{{subtotal}}")
    assert [text for text, _ in found] == ["Calls", "Texts", "Data", "Roam"]


def test_the_parts_of_a_package_are_no_rows():
    assert rows(f"""
        * Half~board{D} | 2{Q} | 50.00{P} | 100.00{A}
        * Bed{D} | 2{Q} | 40.00{P} | 80.00{A}
        * Meals{D} | 2{Q} | 10.00{P} | 20.00{A}
        100.00{{subtotal}}
    """) == [("Half board", "100.00")]


def test_taxes_at_the_foot_of_the_table_are_no_rows():
    assert rows(f"""
        * Repair{D} | 100.00{A}
        * CGST{D} | 9.00{A}
        * SGST{D} | 9.00{A}
        100.00{{subtotal}} | 18.00{{tax}} | 118.00{{total}}
    """) == [("Repair", "100.00")]


def test_a_postings_date_is_not_joined_to_the_description_after_it():
    dated = "{other_date=0.6,item.description=0.3}"
    assert rows(f"* May~7{dated} Room{D} for{D} May~7{dated} | 90.00{A}")[0][0] == "Room for May 7"


@pytest.mark.parametrize(("tax", "count"), [("| 8.00{tax} | 48.00{total}", 2), ("", 14)])
def test_pages_of_detail_after_a_summary_go_only_if_the_sums_bear_each_other_out(tax, count):
    detail = "\n".join(f"* Call{D} | {minutes}.07{A}" for minutes in range(11, 23))
    summary = f"* Plan{D} | 30.00{A}\n* Calls{D} | 10.00{A}\n40.00{{subtotal}} {tax}"
    assert len(rows(f"{summary}\n{detail}")) == count


@pytest.mark.parametrize(("unit", "amount"), [("", "50.00"), ("per 100", "5.00")])
def test_price_and_amount_change_places_if_nothing_else_explains_the_row(unit, amount):
    assert rows(f"* Bolts{D} | 10{Q} | 50.00{P} {unit} | 5.00{A}") == [("Bolts", amount)]
