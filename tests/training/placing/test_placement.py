import pytest

from tests.training.labelled import labelled, words_of
from tokengrid.schema import DEFAULT_SCHEMA
from tokengrid.training.generator import generate
from tokengrid.training.labels.label import Region
from tokengrid.training.placing.placement import Choice
from tokengrid.training.placing.tracing import Tracer


def tagged(placement, tag, row=-1):
    words = words_of(placement.example)
    return " ".join(text for text, found, at in words if (found, at) == (tag, row))


@pytest.mark.parametrize(
    ("name", "value", "printed"),
    [
        ("total", "1234.50", "1.234,50"),
        ("total", "1234.5", "1 234,50"),
        ("total", "-20", "($20.00)"),
        ("total", "150.80", "1S0.8O"),
        ("due_date", "2024-03-04", "03/04/24"),
        ("due_date", "2024-03-04", "4. März 2024"),
        ("due_date", "2024-03-04", "March 4th, 2024"),
        ("invoice_number", "INV-2024-018", "INV 2024/O18"),
        ("invoice_number", "A17", "No:A17"),
        ("invoice_number", "42", "00042"),
        ("iban", "DE89370400440532013000", "DE89 3704 0044 0532 0130 00"),
        ("vendor_name", "Müller & Söhne GmbH", "MULLER & SOHNF GMBH"),
        ("currency", "EUR", "€"),
        ("service_period", "2024-03-01/2024-03-31", "01.03. - 31.03.2024"),
        ("service_period", "2024-03-01/2024-03-31", "March 2024"),
        ("service_period", "2023-12-15/2024-01-14", "Dec 15 - Jan 14, 2024"),
    ],
)
def test_a_value_is_found_in_another_spelling(name, value, printed):
    placement = labelled(f"Here 7 | it: {printed} | and 9 more", {name: value}).placement
    assert tagged(placement, name) == printed
    assert name not in placement.open_tags


def test_an_address_is_followed_down_its_block_past_another_column():
    page = "12 Mill Lane | | Date today\nLeeds LS1 4AB | | Page one\nEngland | | Thanks"
    placement = labelled(page, {"buyer_address": "12 Mill Lane, Leeds LS1 4AB, England"}).placement
    assert tagged(placement, "buyer_address") == "12 Mill Lane Leeds LS1 4AB England"


def test_absent_is_closed_while_unknown_and_unplaced_stay_open():
    fields = {"tax": None, "total": "9.99", "invoice_number": "R-1234"}
    placement = labelled("Invoice R-1235 | Total 5.00", fields).placement
    assert "tax" not in placement.open_tags
    assert {"total", "invoice_number", "subtotal", "item.amount"} <= placement.open_tags
    assert placement.unplaced == {"total": 1, "invoice_number": 1}
    assert tagged(placement, "?") == "R-1235"
    assert not placement.example.rows_known


def test_a_repeated_value_becomes_a_choice():
    placement = labelled("Net 5.00\nTotal 5.00", {"subtotal": "5", "total": "5"}).placement
    assert placement.choices == (Choice("subtotal", ("#1", "#3")), Choice("total", ("#1", "#3")))


def test_rows_find_their_own_cells_in_any_order_although_values_recur():
    page = """Bolts | 2 | 5.00 | 10.00
    zinc plated
    Nuts | 5 | 2.00 | 10.00
    Nuts | 5 | 2.00 | 10.00
    Delivery | | | 10.00"""
    nuts = {"description": "Nuts", "quantity": "5", "amount": "10"}
    bolts = {"description": "Bolts zinc plated", "quantity": "2", "amount": "10"}
    placement = labelled(page, {"freight": "10"}, [nuts, bolts, nuts]).placement
    assert [row for _, _, row in words_of(placement.example)] == [
        *(1, 1, -1, 1, 1, 1),
        *(0, 0, -1, 0),
        *(2, 2, -1, 2),
        *(-1, -1),
    ]
    assert tagged(placement, "item.description", 1) == "Bolts zinc plated"
    assert tagged(placement, "freight") == "10.00"
    assert placement.example.rows_known


def test_a_row_that_is_not_found_leaves_all_rows_unknown():
    placement = labelled("Nuts | 1.00", {}, [{"description": "Oil", "amount": "7"}]).placement
    assert not placement.example.rows_known
    assert placement.unplaced == {"item.description": 1, "item.amount": 1}


def test_boxes_name_words_outright_and_give_their_values():
    regions = [Region("total", (30, 33, 90, 45)), Region("amount", (30, 19, 90, 31), row=1)]
    one = labelled("Nuts 5,00\nSums 5,00", {}, regions=regions)
    assert one.placement.example.tags == [["background", "item.amount", "background", "total"]]
    assert one.label.fields == {"total": ["5.00"]}
    assert one.label.line_items == [{"amount": ["5.00"]}]
    assert "item.description" in one.placement.open_tags


def test_labels_without_units_and_discounts_teach_the_rows_and_nothing_about_those():
    rows = [{"description": "Oil", "amount": "9"}]
    placement = labelled("Oil | 2 l | 10% | 9.00", {}, rows).placement
    assert {"item.unit", "item.discount_rate", "item.discount"} <= placement.open_tags
    assert placement.example.rows_known


def test_a_pick_settles_where_a_value_stands_and_its_other_places_teach_nothing():
    picks = [Region("total", (30, 33, 90, 45))]
    placement = labelled("Nets 5.00\nSums 5.00", {"total": "5"}, picks=picks).placement
    assert placement.example.tags == [["background", "?", "background", "total"]]


def test_a_picked_cell_is_taken_as_it_is_and_the_other_cells_are_searched():
    rows = [{"description": "Nuts", "amount": "5"}, {"description": "Oils", "amount": "7"}]
    picks = [Region("amount", (30, 33, 90, 45), row=1)]
    placement = labelled("Nuts 5.00\nOils free", {}, rows, picks=picks).placement
    assert tagged(placement, "item.amount", 0) == "5.00"
    assert tagged(placement, "item.amount", 1) == "free"


def test_each_row_of_a_long_table_of_like_rows_is_placed_on_its_own_line():
    rows = [{"description": f"Call to line {n}", "quantity": "1"} for n in range(5000, 5300)]
    page = "\n".join(" | ".join(row.values()) for row in rows)
    example = labelled(page, {}, rows).placement.example
    assert example.rows == [[row for row in range(300) for _ in range(5)]]


@pytest.mark.parametrize("description", ["Monthly fee", "Item {} of lot {}"])
def test_the_work_on_rows_that_recur_grows_as_their_number_does(description, monkeypatch):
    follow, followed = Tracer._follow, []
    monkeypatch.setattr(Tracer, "_follow", lambda *given: followed.append(1) or follow(*given))

    def work(count):
        followed.clear()
        texts = (description.format(*divmod(n, 10)) for n in range(count))
        rows = [{"description": text, "amount": "0.55"} for text in texts]
        placement = labelled("\n".join(" | ".join(r.values()) for r in rows), {}, rows).placement
        assert not placement.unplaced
        return len(followed)

    assert work(300) <= 6 * work(60)


def test_values_alone_recover_the_tags_of_generated_invoices():
    placed = given = right = sure = 0
    for example in map(generate, range(25)):
        placement = labelled(example.document, example.fields, example.line_items).placement
        placed += placement.placed.total()
        given += placement.placed.total() + placement.unplaced.total()
        true = {(text, tag) for text, tag, _ in words_of(example)}
        for text, tag, _ in words_of(placement.example):
            if tag in DEFAULT_SCHEMA.tags[1:]:
                sure += 1
                right += (text, tag) in true
    assert placed / given > 0.98
    assert right / sure > 0.98


def test_a_number_that_ends_like_the_year_is_not_drawn_into_the_date():
    values = {"purchase_order": "128/2025", "due_date": "2025-03-12"}
    placement = labelled("Order 128/2025. Due on 12 March of 2025", values).placement
    assert tagged(placement, "purchase_order") == "128/2025."
    assert tagged(placement, "due_date") == "12 March of 2025"
