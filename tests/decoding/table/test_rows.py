import pytest

from tests.printed import decode, statuses, values

D, Q, P, A = (f"{{item.{name}}}" for name in ("description", "quantity", "unit_price", "amount"))


def rows(text):
    return [values(row) for row in decode(text).line_items]


def test_wrapped_lines_stay_with_their_row_wherever_its_figures_stand():
    assert rows(f"""
        * Oak{D} desk{D} | 80.00{A}
        + oiled{D}
        * Lamp{D}
        + brass{D} | 15.00{A}
    """) == [
        {"description": "Oak desk oiled", "amount": "80.00"},
        {"description": "Lamp brass", "amount": "15.00"},
    ]


def test_a_row_continues_on_the_next_page():
    found = rows(f"* Oak{D} | 80.00{A}\n---\n* desk{D}\n* Lamp{D} | 15.00{A}")
    assert [row["description"] for row in found] == ["Oak desk", "Lamp"]


def test_two_amounts_in_one_peak_are_two_rows():
    found = rows(f"* Desk{D} | 80.00{A}\n+ oiled{D}\n+ Lamp{D} | 15.00{A}")
    assert [row["description"] for row in found] == ["Desk oiled", "Lamp"]


def test_a_word_missed_inside_a_description_is_kept():
    assert rows(f"* Oak{D} 120 desk{D} | 80.00{A}")[0]["description"] == "Oak 120 desk"


def test_rows_are_checked_and_never_corrected():
    result = decode(f"* Desk{D} | 2{Q} | 30.00{P} | 80.00{A}\n90.00{{subtotal}}")
    assert result.line_items[0]["amount"].value == "80.00"
    assert statuses(result)["quantity_times_price"] == "failed"
    assert statuses(result)["items_sum"] == "failed"


@pytest.mark.parametrize(
    ("discount", "status"),
    [("10%", "passed"), ("-6.00", "passed"), ("5%", "failed"), ("", "failed")],
)
def test_a_rows_discount_counts_only_if_it_is_printed(discount, status):
    result = decode(f"* Desk{D} | 2{Q} | 30.00{P} | {discount} | 54.00{A}\n54.00{{subtotal}}")
    assert statuses(result)["quantity_times_price"] == status
    assert statuses(result)["items_sum"] == "passed"


def test_the_amount_that_multiplies_out_beats_a_likelier_one():
    [row] = rows(f"* Desk{D} | 2{Q} | 30.00{P} | 11.40{A} | 60.00{{item.amount=0.3}}")
    assert row["amount"] == "60.00"


def test_a_doubtful_last_row_that_alone_breaks_the_sum_is_dropped():
    found = rows(
        f"* Desk{D} | 80.00{A}\n* Lamp{D} | 15.00{A}\n95.00{{subtotal}}\n* VAT{D} | 19.00{A}"
    )
    assert [row["description"] for row in found] == ["Desk", "Lamp"]


@pytest.mark.parametrize(("subtotal", "count"), [("110.00", 3), ("111.00", 2)])
def test_an_untagged_line_becomes_a_row_only_if_it_completes_the_sum(subtotal, count):
    found = rows(
        f"* Desk{D} | 80.00{A}\nHook | 15.00\n* Lamp{D} | 15.00{A}\n{subtotal}{{subtotal}}"
    )
    assert len(found) == count
    assert found[-1]["description"] == "Lamp"


def test_a_row_without_a_value_among_rows_with_amounts_is_dropped():
    found = rows(f"* Desk{D} | 80.00{A}\n* Lamp{D} | 15.00{A}\n* Parcels{D} | 2{Q}")
    assert len(found) == 2


def test_a_sections_sum_inside_the_table_is_dropped():
    page = f"* Desk{D} | 80.00{A}\n* Sum{D} | 80.00{{item.amount=0.8}}\n* Lamp{D} | 15.00{A}"
    assert [row["description"] for row in rows(page + "\n95.00{subtotal}")] == ["Desk", "Lamp"]


def test_a_row_that_multiplies_out_is_never_dropped():
    page = f"* Desk{D} | 80.00{A}\n* Lamp{D} | 3{Q} | 5.00{P} | 15.00{A}\n80.00{{subtotal}}"
    assert len(rows(page)) == 2


def test_an_untagged_line_that_may_be_the_tax_is_no_row():
    assert len(rows(f"* Desk{D} | 80.00{A}\nLevy | 15.00\n95.00{{total}}")) == 1


def test_a_doubtful_code_without_a_digit_is_left_out():
    assert rows(f"* Oak{{item.product_code=0.8}} | Desk{D} | 80.00{A}") == [
        {"description": "Desk", "amount": "80.00"}
    ]


def test_a_weak_one_does_not_make_a_row_multiply_out():
    page = f"* 1{{item.quantity=0.1}} | Desk{D} | 2{Q} | 80.00{P} | 80.00{A}"
    assert rows(page)[0]["quantity"] == "2"


def test_a_description_takes_its_doubtful_edge_and_leaves_a_phrase_of_notes():
    page = f"* Oak{D} desk{{item.description=0.3}} | 80.00{A}\n+ serial{D} number on request"
    assert rows(page)[0]["description"] == "Oak desk"


def test_a_stray_cell_is_no_row():
    assert rows(f"* 80.00{A}") == []


def test_a_missed_first_row_is_found_by_the_sum():
    found = rows(f"Lamp | 15.00\n* Desk{D} | 80.00{A}\n95.00{{subtotal}}")
    assert [row["description"] for row in found] == ["Lamp", "Desk"]


def test_a_single_charge_is_a_row_only_if_it_has_the_whole_sum():
    page = "Rent for{{item.description=0.3}} March | {}\nTotal | 95.00{{total}}"
    assert rows(page.format("95.00")) == [{"description": "Rent for March", "amount": "95.00"}]
    assert rows(page.format("12.00")) == []


def test_a_figure_without_words_is_no_missed_row():
    assert len(rows(f"* Desk{D} | 80.00{A}\n12.3 | 15.00\n95.00{{subtotal}}")) == 1


def test_one_figure_is_not_both_price_and_amount():
    [row] = rows(f"* Desk{D} | 1{Q} | 80.00{{item.amount=0.6,item.unit_price=0.39}}")
    assert "unit_price" not in row


def test_a_description_keeps_what_it_mentions_in_its_own_phrase():
    [row] = rows(
        f"* Domain{D} renewal{D} example.org{{web_address}} | 4.2.25{{other_date}} | 9.00{A}"
    )
    assert row["description"] == "Domain renewal example.org"
