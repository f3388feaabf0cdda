import re

import pytest
from msgspec.structs import replace

from benchmarks.containers import attached
from benchmarks.einvoice_files import IBAN, cii, ubl
from tests.printed import decode, statuses, typeset, values
from tests.readers.drawing import invoice, pdf
from tests.readers.einvoice.editing import before, edited
from tokengrid.readers.einvoice import read_attached, read_xml
from tokengrid.readers.einvoice.merging import merge
from tokengrid.schema import Schema

PDF = pdf(invoice)
OTHER_IBAN = "DE89370400440532013000"
PAGE = """
Harrow{vendor_name} | Invoice HF-2041{invoice_number} of 04.03.2024{invoice_date}
* Shelf{item.description} | 2{item.quantity} | 50,00{item.unit_price} | 100,00{item.amount}
* Shelf{item.description} | 2{item.quantity} | 50,00{item.unit_price} | 100,00{item.amount}
Net 200,00{subtotal} | Tax 40,00{tax} | Total 240,00{total}
Buyer's VAT ATU13585627{buyer_tax_id} | Pay to GB82 WEST 1234 5698 7654 32
"""
UNREAD = re.sub(r"\{.*?\}", "", PAGE)


def merged(page, xml):
    found = read_attached(attached(PDF, [("factur-x.xml", xml)]))
    return merge(found, decode(page), typeset(page)[0])


def differences(result):
    names = [r.partition(":")[2] for r in result.review_reasons if "embedded_differs" in r]
    assert result.needs_review or not names
    return {name: (result.fields[name].value, result.fields[name].printed) for name in names}


def test_the_xml_wins_with_the_pages_boxes_and_the_page_fills_the_gaps():
    result, read = merged(PAGE, cii()), decode(PAGE)
    assert result.review_reasons == []
    total, vendor = result.fields["total"], result.fields["vendor_name"]
    assert (total.origin, total.page, total.box) == ("embedded", 1, read.fields["total"].box)
    assert (vendor.value, vendor.box) == ("Harrow & Finch", None)
    assert result.fields["iban"].box is not None
    assert result.fields["buyer_tax_id"] == read.fields["buyer_tax_id"]
    for row, twin in zip(result.line_items, read.line_items, strict=True):
        assert (row["description"].value, row["amount"].box) == ("Oak shelf", twin["amount"].box)


def test_a_thin_profile_takes_its_rows_from_the_page():
    rows = rb"<(IncludedSupplyChainTradeLineItem|ApplicableTradeTax)>.*?</\1>"
    result = merged(PAGE, re.sub(rows, b"", cii(), flags=re.S))
    assert result.line_items == decode(PAGE).line_items != []


def test_rows_without_amounts_take_them_from_the_page():
    xml = edited(cii(), ("<LineTotalAmount>100.00</LineTotalAmount>", ""))
    [row, _] = merged(PAGE, xml).line_items
    assert (row["description"].value, row["amount"].value) == ("Oak shelf", "100.00")


def test_a_doubtful_addition_to_a_full_profile_is_left_out():
    page = PAGE.replace("ATU13585627", "ATU13585628")
    assert "invalid:buyer_tax_id" in decode(page).review_reasons
    result = merged(page, cii())
    assert "buyer_tax_id" not in result.fields
    assert result.review_reasons == []


def test_a_further_invoice_behind_the_e_invoice_asks_for_review():
    second = PAGE.replace("HF-2041", "HF-2042")
    assert "check_failed:single_invoice" in merged(f"{PAGE}---{second}", cii()).review_reasons


def test_a_sum_that_a_full_profile_lacks_is_not_taken_from_the_page():
    page = PAGE + "Cash discount 4,80{discount}"
    assert "discount" in decode(page).fields
    assert "discount" not in merged(page, cii()).fields


@pytest.mark.parametrize(
    "page",
    [
        UNREAD,
        UNREAD + "Order PO-7730{invoice_number} due 03.04.2024{invoice_date} 200,00{total}",
        UNREAD + "Phone 555-0100{invoice_number=0.8}",
        UNREAD.replace("HF-2041", "No.HF - 2041").replace("240,00", "-€240.00"),
        UNREAD.replace("04.03.2024", "March 4, 2024") + "Printed 09.03.2024{invoice_date}",
    ],
    ids=["nothing read", "its other values", "a stranger", "other spellings", "another date"],
)
def test_a_miss_of_the_model_raises_no_alarm(page):
    result = merged(page, cii())
    assert result.review_reasons == []
    assert result.fields["invoice_number"].box is not None


@pytest.mark.parametrize(
    ("page", "xml", "expected"),
    [
        (PAGE, cii(number="HF-2042"), {"invoice_number": ("HF-2042", "HF-2041")}),
        (UNREAD, cii(number="HF-204"), {"invoice_number": ("HF-204", None)}),
        (PAGE + "Follows HF-2040", cii(2, "HF-2040"), {"invoice_number": ("HF-2040", "HF-2041")}),
        (PAGE, cii(3), {"total": ("360.00", "240.00")}),
        (PAGE + "Last month 360,00", cii(3), {"total": ("360.00", "240.00")}),
        (PAGE, edited(cii(), ("240.00</Due", "940.00</Due")), {"amount_due": ("940.00", None)}),
        (PAGE, edited(cii(), ("0304", "0305")), {"invoice_date": ("2024-03-05", "2024-03-04")}),
        (UNREAD, edited(cii(), (IBAN, OTHER_IBAN)), {"iban": (OTHER_IBAN, IBAN)}),
        (PAGE, edited(cii(), (IBAN, OTHER_IBAN), ("R-9", IBAN)), {"iban": (OTHER_IBAN, IBAN)}),
    ],
    ids=lambda value: "-".join(value) if isinstance(value, dict) else "",
)
def test_a_page_that_shows_another_value_asks_for_review_and_gives_both(page, xml, expected):
    assert differences(merged(page, xml)) == expected


def test_of_several_accounts_the_printed_one_is_given():
    means = "<SpecifiedTradeSettlementPaymentMeans>"
    account = "PayeePartyCreditorFinancialAccount"
    first = f"{means}<{account}><IBANID>{OTHER_IBAN}</IBANID></{account}></{means[1:]}"
    result = merged(PAGE, edited(cii(), before(means, first)))
    assert (result.fields["iban"].value, result.review_reasons) == (IBAN, [])


def test_the_buyers_account_on_a_direct_debit_is_no_other_iban():
    account = "PayerPartyDebtorFinancialAccount"
    debited = f"<{account}><IBANID>{IBAN}</IBANID></{account}>"
    xml = edited(cii(), (IBAN, OTHER_IBAN), before("<PayeePartyCreditor", debited))
    assert merged(PAGE, xml).review_reasons == []


def test_broken_xml_falls_back_to_the_page_and_says_so():
    result = merged(PAGE, cii()[:-40])
    assert result.fields == decode(PAGE).fields
    assert result.needs_review
    assert "embedded_unreadable" in result.review_reasons


def test_pages_without_words_cannot_confirm_the_xml():
    assert merged("", cii()).review_reasons == ["embedded_unchecked"]


@pytest.mark.parametrize("sign", ["", "-"])
def test_a_credit_note_passes_the_checks_with_either_sign(sign):
    xml = re.sub(rb">(?=(2|[12]00.00|2?40.00)<)", f">{sign}".encode(), cii())
    result = merged(PAGE, edited(xml, (">380<", ">381<")))
    assert (result.document_type, result.fields["total"].value) == ("credit_note", f"{sign}240.00")
    assert result.review_reasons == []
    assert statuses(result)["totals"] == statuses(result)["items_sum"] == "passed"


def test_xml_that_does_not_add_up_asks_for_review():
    result = merged(PAGE, edited(cii(), (">200.00</TaxBasis", ">150.00</TaxBasis")))
    assert "check_failed:totals" in result.review_reasons


def test_values_take_the_names_of_a_users_own_schema():
    likes = {"gross": "total", "item.net": "item.amount"}
    schema = Schema({"gross": "amount"}, {"net": "amount"}, likes=likes)
    found = read_attached(attached(PDF, [("factur-x.xml", cii())]))
    result = merge(found, replace(decode(UNREAD), schema=schema), typeset(UNREAD)[0])
    assert values(result.fields) == {"gross": "240.00"}
    assert list(map(values, result.line_items)) == [{"net": "100.00"}] * 2


def test_xml_alone_gives_a_result_without_pages():
    result = merge(read_xml(ubl()), decode(""), typeset("")[0])
    assert (result.pages, result.page_range, result.review_reasons) == ([], None, [])
    assert (result.fields["iban"].value, result.fields["iban"].page) == (IBAN, None)
