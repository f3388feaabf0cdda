import pytest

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


@pytest.mark.parametrize(
    "page",
    [
        "September~23,{invoice_date} | Net 30\n2026",
        "September~23,\n2026{invoice_date}",
        "23~September{invoice_date}\n2026{invoice_date}",
    ],
)
def test_a_date_may_wrap_over_a_line(page):
    assert decode(page).fields["invoice_date"].value == "2026-09-23"


@pytest.mark.parametrize("text", ["12.00{total} cr", "12.00~Cr{total}", "Total | - 12.00{total}"])
def test_a_sign_that_stands_apart_is_kept(text):
    assert decode(text).fields["total"].value == "-12.00"


def test_a_number_is_read_without_a_neighbour_that_was_tagged_with_it():
    assert decode("3{total=0.6} 12.50{total}").fields["total"].value == "12.50"


def test_the_buyers_account_is_never_the_one_to_pay_into():
    debit = "Debited from DE89370400440532013000{iban=0.5,buyer_iban=0.45}"
    assert "iban" not in decode(debit).fields
    ours = decode(f"{debit}\nNL91ABNA0417164300{{iban=0.45}}")
    assert ours.fields["iban"].value == "NL91ABNA0417164300"


def test_an_order_number_is_no_iban_unless_it_is_called_one():
    assert "iban" not in decode("Order OD123456789012345678{iban}").fields
    assert "invalid:iban" in decode("IBAN OD123456789012345678{iban}").review_reasons


@pytest.mark.parametrize(
    ("text", "tag"),
    [
        ("Invoice", "purchase_order"),
        ("12", "vendor_tax_id"),
        ("Leeds", "buyer_address"),
        ("Bank", "bic"),
    ],
)
def test_a_text_without_the_shape_of_its_kind_is_no_value(text, tag):
    assert decode(f"{text}{{{tag}=0.85}}").fields == {}


def test_a_valid_vat_id_is_not_doubted_for_a_second_tax_number():
    result = decode("DE136695976{vendor_tax_id}\n201/113/40209{vendor_tax_id=0.9}")
    assert result.fields["vendor_tax_id"].confidence > 0.99


def test_the_first_page_beats_a_slightly_likelier_later_one():
    result = decode("PO-1{purchase_order=0.9}\n---\nPO-2{purchase_order=0.95}")
    assert result.fields["purchase_order"].value == "PO-1"


@pytest.mark.parametrize(
    ("footer", "vendor"),
    [
        ("", "Quality Since Always"),
        ("www.norvik-tools.se", "Norvik Tools AB"),
        ("https://shop.norvik.co.uk/terms", "Norvik Tools AB"),
        ("sales@norvik.se", "Norvik Tools AB"),
        ("norvik@mail.se", "Quality Since Always"),
    ],
)
def test_a_domain_speaks_for_the_name_that_it_repeats(footer, vendor):
    page = "Quality~Since~Always{vendor_name=0.7} | | Norvik~Tools~AB{vendor_name=0.6}\n"
    assert decode(page + footer).fields["vendor_name"].value == vendor


def test_the_buyers_mail_address_does_not_make_it_the_vendor():
    result = decode("Ferro~Works{buyer_name=0.6,vendor_name=0.39}\nap@ferro.se")
    assert values(result.fields) == {"buyer_name": "Ferro Works"}


def test_a_field_may_have_a_calibration_of_its_own():
    calibration = Calibration(0.5, 0.0, {"purchase_order": (1.0, 0.0)})
    result = decode("A-1{invoice_number=0.9} | B-2{purchase_order=0.9}", calibration=calibration)
    assert [field.confidence for field in result.fields.values()] == [0.75, 0.9]


def test_two_names_far_apart_on_a_line_are_not_one():
    result = decode("Norvik~AB{vendor_name} | Haldor{vendor_name=0.8}")
    assert result.fields["vendor_name"].value == "Norvik AB"


def test_an_address_goes_on_past_an_untagged_mark_on_its_line():
    result = decode("4~Mill~Lane{vendor_address} · Leeds{vendor_address}")
    assert result.fields["vendor_address"].value == "4 Mill Lane Leeds"


@pytest.mark.parametrize(
    ("gap", "party"), [("\n", "vendor"), (" ", "vendor"), ("\n---\n", "buyer")]
)
def test_a_name_goes_to_the_party_of_the_address_that_follows_it(gap, party):
    page = f"Norvik{{vendor_name=0.45,buyer_name=0.55}}{gap}4~Mill~Lane{{vendor_address}}"
    assert decode(page).fields[f"{party}_name"].value == "Norvik"


def test_a_second_account_casts_no_doubt_on_the_first():
    result = decode("DE89370400440532013000{iban}\nNL91ABNA0417164300{iban=0.9}")
    assert result.fields["iban"].confidence > 0.99


def test_an_amount_repeated_with_a_sign_or_other_decimals_is_no_rival():
    assert decode("50.00{total}\n-50{total=0.9}").fields["total"].confidence > 0.99


def test_a_web_address_casts_doubt_on_swapped_parties_but_is_no_name_itself():
    page = "Ferro~Works{vendor_name} | | Norvik{buyer_name}\nnorvik.se/bills"
    assert "low_confidence:vendor_name" in decode(page).review_reasons
    page = "Ferro~Works{vendor_name} | | Market.com{vendor_name=0.8}"
    assert decode(page).fields["vendor_name"].value == "Ferro Works"


@pytest.mark.parametrize(
    ("rival", "doubted"),
    [
        ("B-2{invoice_number=0.45}", False),
        ("B-2{invoice_number}", True),
        ("12~345{invoice_number}", False),
    ],
)
def test_only_a_rival_that_is_about_as_sure_casts_doubt(rival, doubted):
    result = decode("12345{invoice_number}\n" + rival)
    assert ("low_confidence:invoice_number" in result.review_reasons) == doubted


def test_a_delivery_date_stands_in_for_a_missing_invoice_date_and_needs_review():
    result = decode("Invoice and delivery date 17.06.2021{delivery_date}")
    assert values(result.fields) == {"invoice_date": "2021-06-17", "delivery_date": "2021-06-17"}
    assert "low_confidence:invoice_date" in result.review_reasons


def test_an_address_keeps_a_doubtful_first_word_and_a_name_does_not():
    page = """From{vendor_name=0.3} Acme{vendor_name}
              Quayside{vendor_address=0.3} 4~Bath{vendor_address}"""
    assert values(decode(page).fields) == {
        "vendor_name": "Acme",
        "vendor_address": "Quayside 4 Bath",
    }


def test_another_likely_vendor_lowers_the_confidence_and_a_logo_of_the_same_does_not():
    def confidence(other):
        page = f"Norvik~Tools~AB{{vendor_name}}\nInvoice\nThanks\n{other}{{vendor_name=0.9}}"
        return decode(page).fields["vendor_name"].confidence

    assert confidence("Ferro~Works") < 0.9 < confidence("NORVIK")


def test_a_number_of_one_character_gives_way_to_a_longer_one():
    result = decode("A-1017{invoice_number=0.9}\nSerial 0{invoice_number}")
    assert result.fields["invoice_number"].value == "A-1017"


@pytest.mark.parametrize(("rest", "value"), [("976", "DE136695976"), ("977", "DE136695")])
def test_a_tax_id_takes_the_digits_that_complete_its_check(rest, value):
    assert values(decode(f"DE~136~695{{vendor_tax_id}} {rest} 12").fields) == {
        "vendor_tax_id": value
    }


@pytest.mark.parametrize(
    ("longer", "wins"), [("Norvik~GmbH", True), ("Norvik,~Inc.", True), ("Norvik~Store", False)]
)
def test_the_name_with_its_legal_form_beats_the_logo(longer, wins):
    result = decode(f"Norvik{{vendor_name}}\nInvoice\nThanks\n{longer}{{vendor_name=0.7}}")
    assert result.fields["vendor_name"].value == (longer.replace("~", " ") if wins else "Norvik")
