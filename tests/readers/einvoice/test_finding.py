import codecs

import pytest

from benchmarks.containers import attached
from benchmarks.einvoice_files import IBAN, cii, ubl
from tests.printed import values
from tests.readers.drawing import invoice, pdf
from tests.readers.einvoice.editing import before, edited
from tokengrid.errors import DocumentError
from tokengrid.readers.einvoice import read_attached, read_xml
from tokengrid.result import Adjustment

PDF = pdf(invoice)
HEADER = {
    "invoice_number": "HF-2041",
    "invoice_date": "2024-03-04",
    "due_date": "2024-04-03",
    "delivery_date": "2024-03-01",
    "service_period": "2024-02-01/2024-02-29",
    "purchase_order": "PO-7730",
    "customer_number": "C-55",
    "payment_reference": "R-9",
    "payment_terms": "Net 30",
    "vendor_name": "Harrow & Finch",
    "vendor_tax_id": "DE136695976",
    "buyer_name": "Elm Books",
    "buyer_address": "2 Elm Close, 50667 Köln, DE",
    "ship_to_name": "Depot",
    "ship_to_address": "2 Elm Close, 50667 Köln, DE",
    "currency": "EUR",
    "subtotal": "200.00",
    "tax": "40.00",
    "total": "240.00",
    "amount_due": "240.00",
}
ROW = {
    "description": "Oak shelf",
    "product_code": "OS-1",
    "quantity": "2",
    "unit": "H87",
    "unit_price": "50.00",
    "tax_rate": "20",
    "amount": "100.00",
}


def ubl_extra(is_charge, amount, more=""):
    return (
        f"<cac:AllowanceCharge><cbc:ChargeIndicator>{is_charge}</cbc:ChargeIndicator>"
        f"<cbc:Amount>{amount}</cbc:Amount>{more}</cac:AllowanceCharge>"
    )


FORMS = {
    "UBL": ubl(),
    "CII": cii(),
    "ZUGFeRD 1": edited(
        cii(),
        ("un:unece:uncefact:data:standard:CrossIndustryInvoice:100", "ferd:invoice:1p0"),
        ("CrossIndustryInvoice", "CrossIndustryDocument"),
        ("rsm:ExchangedDocument", "rsm:HeaderExchangedDocument"),
        ("rsm:SupplyChain", "rsm:SpecifiedSupplyChain"),
        ("HeaderTrade", "SupplyChainTrade"),
        ("LineTrade", "SupplyChainTrade"),
        ("HeaderMonetary", "Monetary"),
        ("LineMonetary", "Monetary"),
        ("RateApplicable", "Applicable"),
        ("IssuerAssignedID", "ID"),
    ),
    "envelope": b'<StandardBusinessDocument xmlns="urn:sbdh"><StandardBusinessDocumentHeader/>'
    + ubl().partition(b"?>")[2]
    + b"</StandardBusinessDocument>",
    "BOM and blank line": codecs.BOM_UTF8 + b"\r\n" + ubl(),
    "UTF-16": ubl().decode().replace("UTF-8", "UTF-16").encode("utf-16"),
    "Latin-1": cii().decode().replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    "tax in a second currency": edited(
        ubl(),
        before(
            "<cac:TaxTotal>",
            '<cac:TaxTotal><cbc:TaxAmount currencyID="SEK">450</cbc:TaxAmount></cac:TaxTotal>',
        ),
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_values(form):
    found = read_xml(FORMS[form])
    assert values(found.fields) == HEADER
    assert list(map(values, found.accounts)) == [{"iban": IBAN, "bic": "WESTGB22"}]
    assert list(map(values, found.line_items)) == [ROW, ROW]
    assert list(map(values, found.taxes)) == [{"rate": "20", "base": "200.00", "amount": "40.00"}]
    assert found.document_type == "invoice"


@pytest.mark.parametrize(
    "xml",
    [
        edited(cii(), (">380<", ">381<")),
        edited(ubl(), ("Invoiced", "Credited"), ("Invoice", "CreditNote")),
    ],
    ids=["CII", "UBL"],
)
def test_a_credit_note_keeps_the_signs_of_its_xml(xml):
    found = read_xml(xml)
    assert (found.document_type, found.fields["total"].value) == ("credit_note", "240.00")
    assert values(found.line_items[0]) == ROW


def test_allowances_and_charges_are_summed_by_kind():
    insurance = "<cbc:AllowanceChargeReasonCode>IN</cbc:AllowanceChargeReasonCode>"
    extras = [("false", "1.50"), ("false", "2"), ("true", "7.00"), ("true", "3.00", insurance)]
    xml = edited(ubl(), before("<cac:TaxTotal>", "".join(ubl_extra(*extra) for extra in extras)))
    expected = {"discount": "3.50", "freight": "7.00", "insurance": "3.00"}
    assert values(read_xml(xml).fields) == HEADER | expected


def test_their_stated_sums_serve_where_they_are_not_listed():
    sums = "<ChargeTotalAmount>0</ChargeTotalAmount><AllowanceTotalAmount>3</AllowanceTotalAmount>"
    xml = edited(cii(), before("<TaxBasisTotalAmount>", sums))
    assert values(read_xml(xml).fields) == HEADER | {"discount": "3"}


def test_a_rows_discount_and_price_base_adjust_its_price():
    rate = "<cbc:MultiplierFactorNumeric>10</cbc:MultiplierFactorNumeric>"
    xml = edited(
        ubl(1),
        before("<cac:Item>", ubl_extra("false", "5.00", rate) + ubl_extra("true", "2.00")),
        before("</cac:Price>", "<cbc:BaseQuantity>4</cbc:BaseQuantity>"),
    )
    [row] = read_xml(xml).line_items
    assert values(row) == ROW | {"discount": "5.00", "discount_rate": "10"}
    assert row["unit_price"].adjustment == Adjustment(0.25, -3.0)


def test_a_malformed_value_keeps_its_text_and_has_no_value():
    fields = read_xml(edited(ubl(), ("240.00", "240,00"), ("2024-03-04", "2024-13-04"))).fields
    assert (fields["total"].text, fields["total"].value) == ("240,00", None)
    assert fields["invoice_date"].value is None


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        (ubl()[:-30], "not well-formed, at line"),
        (ubl().decode().encode("latin-1"), "not in the encoding that it declares"),
        (b"<Invoice><ID>1</ID></Invoice>", "no invoice or credit note in UBL or CII"),
        (b'<Invoice xmlns="urn:oasis:names:specification:ubl:2"/>', "neither number nor total"),
        (
            edited(ubl(number="&n;"), before("<Invoice ", '<!DOCTYPE Invoice [<!ENTITY n "1">]>')),
            "declares an entity",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_xml_that_cannot_be_read_names_its_cause(xml, cause):
    with pytest.raises(DocumentError, match=cause):
        read_xml(xml)
    assert read_attached(attached(PDF, [("factur-x.xml", xml)])).broken


def test_other_files_and_attachments_are_no_e_invoices():
    assert read_xml(b"<alto><Page/></alto>") is None
    assert read_attached(PDF) is None
    assert read_attached(b"%PDF-1.7 /EmbeddedFiles") is None
    assert read_attached(attached(PDF, [("hours.xml", b"<hours/>")])) is None


def test_the_attachment_of_the_prescribed_name_wins_and_another_name_will_do():
    earlier = ("a.xml", cii(number="1"))
    for files, number in [([earlier, ("ZUGFeRD-invoice.xml", cii())], "HF-2041"), ([earlier], "1")]:
        assert read_attached(attached(PDF, files)).fields["invoice_number"].value == number
