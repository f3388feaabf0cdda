from tests.printed import decode, values
from tokengrid.document import Hints
from tokengrid.network.checkpoint import Calibration
from tokengrid.schema import Schema


def test_a_field_has_its_text_value_page_and_box():
    total = decode("Thanks \n---\n Summe 1.234,50{total}").fields["total"]
    assert (total.text, total.value, total.page) == ("1.234,50", "1234.50", 2)
    assert (total.box, total.origin) == ((38, 20, 78, 30), "read")


def test_an_address_takes_the_lines_of_its_own_column_only():
    result = decode("""
        4{vendor_address} Mill{vendor_address} Lane{vendor_address} | | Page 1
        Leeds{vendor_address} | | | | York{vendor_address=0.5}
    """)
    assert values(result.fields) == {"vendor_address": "4 Mill Lane, Leeds"}


def test_a_name_is_not_joined_to_the_logo_above_it():
    result = decode("NORVIK{vendor_name}\nNorvik{vendor_name} Tools{vendor_name} AB{vendor_name}")
    assert result.fields["vendor_name"].value == "Norvik Tools AB"


def test_a_value_that_is_printed_twice_beats_a_slightly_likelier_one():
    result = decode("A-1{invoice_number=0.8}\nB-2{invoice_number=0.7}\nB-2{invoice_number=0.7}")
    assert result.fields["invoice_number"].value == "B-2"
    assert "low_confidence:invoice_number" in result.review_reasons


def test_spans_that_were_cut_short_are_completed():
    result = decode("""
        Date 3 May{invoice_date} 2024{invoice_date}
        IBAN DE89 3704{iban} 0044{iban} 0532 0130 00 BIC
        Total | 7 315,20{total}
    """)
    assert values(result.fields) == {
        "invoice_date": "2024-05-03",
        "iban": "DE89370400440532013000",
        "total": "7315.20",
    }


def test_check_digits_choose_between_tax_ids():
    result = decode("DE136695977{vendor_tax_id=0.8}\nDE136695976{vendor_tax_id=0.6}")
    assert result.fields["vendor_tax_id"].value == "DE136695976"


def test_a_hint_settles_a_date_that_would_otherwise_need_review():
    page = "04/05/2024{invoice_date}"
    assert "ambiguous:invoice_date" in decode(page).review_reasons
    hinted = decode(page, Hints(date_order="MDY"))
    assert hinted.fields["invoice_date"].value == "2024-04-05"
    assert "ambiguous:invoice_date" not in hinted.review_reasons


def test_the_currency_is_read_from_the_total_where_no_word_names_it():
    assert decode("£12.00{total}").fields["currency"].value == "GBP"


def test_confidence_follows_the_checkpoints_calibration():
    result = decode("A-1{invoice_number=0.9}", calibration=Calibration(slope=0.5))
    assert result.fields["invoice_number"].confidence == 0.75


def test_a_users_own_schema_is_decoded_by_kind():
    schema = Schema({"shop": "text", "paid_on": "date"})
    result = decode("Corner{shop} Cafe{shop}\n17.06.2021{paid_on}", schema=schema)
    assert values(result.fields) == {"shop": "Corner Cafe", "paid_on": "2021-06-17"}
    assert not result.needs_review


def test_a_name_takes_the_role_of_the_address_under_it_and_no_party_has_two():
    result = decode("""
        Norvik{vendor_name=0.45,buyer_name=0.55} AB{vendor_name=0.45,buyer_name=0.55}
        4{vendor_address} Mill{vendor_address} Lane{vendor_address}
        ---
        Bank{buyer_name=0.6} of Eastmoor{buyer_name=0.6}
    """)
    assert result.fields["vendor_name"].value == "Norvik AB"
    assert result.fields["buyer_name"].value == "Bank of Eastmoor"


def test_a_date_in_the_other_order_leaves_the_countrys_order_in_doubt():
    page = "11/5/23{invoice_date}\n" + " ".join(
        f"{word}{{vendor_address}}" for word in ("9", "Elm", "St,", "Troy,", "NY", "12180")
    )
    assert "ambiguous:invoice_date" not in decode(page).review_reasons
    assert "ambiguous:invoice_date" in decode(f"{page}\nPrinted 23.06.23").review_reasons
