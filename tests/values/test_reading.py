import re
from datetime import date
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tokengrid.document import Hints
from tokengrid.schema import Kind
from tokengrid.values import Conventions, check_digits, find_ibans, infer_conventions, read_value

CASES = {
    "identifier": {
        "INV-17": "INV-17", "PO-4471": "PO-4471", "NO123456789MVA": "NO123456789MVA",
        "NR-17": "NR-17", "000120000000000000000045": "000120000000000000000045", "7E10": "7E10",
        "No.:A-17": "A-17", "#1042": "1042", "Nr.123": "123", "N°88": "88", "Nº 88": "88",
        "Invoice No. 12/B": "12/B", "InvoiceNo.12": "12", "Rechnungsnr.12": "12", "PO#51": "51",
        "Order #: 51": "51", "(B-9),": "B-9", "17(2)": "17(2)", "2024:17": "2024:17",
        "AB-2024-\n0017": "AB-2024-0017", "RF18 5390\n0754": "RF18 5390 0754", "Nord-7": "Nord-7",
        "REF.2024.1": "REF.2024.1", "No 5": "5", ":": None,
    },
    "tax_id": {
        "de 136 695 976": "DE136695976", "VAT:GB123456782": "GB123456782",
        "VATGB123456782": "GB123456782", "USt-IdNr.DE136695976": "DE136695976",
        "NO123456789MVA": "NO123456789MVA", "VAT No. 123 4567 82": "123456782",
        "VAT No 123456782": "123456782", "VAT NO123456789MVA": "NO123456789MVA",
        "P.IVA01234567890": "01234567890", "(CHE-123.456.788)": "CHE123456788",
        "TINA800101AB1": "TINA800101AB1", "RFC:TIN800101AB1": "TIN800101AB1", "VAT": None,
    },
    "iban": {
        "IBAN:NL91 ABNA 0417\n1643 00,": "NL91ABNA0417164300",
        "nl91abna0417164300": "NL91ABNA0417164300", "NL91 ABNA O417 l643 OO": "NL91ABNA0417164300",
        "BE68 5390 0754 7034 BIC GKCC": "BE68539007547034", "DE89 3704": "DE893704", "IBAN": None,
    },
    "currency": {
        "EUR": "EUR", "(gbp)": "GBP", "Currency:CHF": "CHF", "12,00€": "EUR", "Euro": "EUR",
        "US $": "USD", "A$": "AUD", "$": "CAD", "$ USD": "USD", "dollars": "CAD", "KČ": "CZK",
        "Fr.": "CHF", "lei": "RON", "Rs.": "INR", "kr.": "SEK", "sek": "SEK", "Total": None,
        "TOTAL AMOUNT IN CHF": "CHF",
    },
    "text": {
        "  Birch \t& Sons  Ltd. ,": "Birch & Sons Ltd.", "- Cable, 2 m |": "Cable, 2 m",
        "Wartungs-\nvertrag": "Wartungsvertrag", "Ein-\nund Ausbau": "Ein- und Ausbau",
        "USB-\nkabel": "USB-kabel", "Rhein-\nMain": "Rhein-Main", "Rent -\nMay": "Rent - May",
        "Bill to:Birch": "Birch", "Service: cleaning": "Service: cleaning",
        "-5% rebate": "-5% rebate", "Bir\x00ch": "Birch", " , ": None,
    },
    "address": {
        "Haupt-\nstraße 4,\n\n50667 Köln": "Hauptstraße 4, 50667 Köln", "\n": None,
        "Kai 2 · 20457 Hamburg ·": "Kai 2 · 20457 Hamburg",
    },
}  # fmt: skip


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [(kind, *case) for kind, cases in CASES.items() for case in cases.items()],
)
def test_a_value_is_freed_from_what_was_printed_around_it(kind, text, value):
    assert read_value(kind, text, Conventions(currency="CAD")) == value


def read_everything(text):
    tagged = dict.fromkeys(("amounts", "dates", "currencies", "addresses"), (text, text))
    infer_conventions(text, Hints())
    conventions = infer_conventions(text, Hints(), **tagged)
    find_ibans(text)
    return {kind: read_value(kind, text, conventions) for kind in get_args(Kind)}


PIECES = [*"0123456789.,-/ :%()$€'\nOl#²٣½年月", "12", "2024", "May", "DE", "NO", "kr", "IBAN"]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.characters(), max_size=14).map("".join))
def test_any_text_gives_well_formed_values_or_none(text):
    values = read_everything(text)
    assert "" not in values.values()
    for kind, value in values.items():
        if value and kind in ("amount", "percent"):
            assert re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?", value)
        elif value and kind == "date":
            assert date.fromisoformat(value).isoformat() == value
        elif value:
            assert check_digits(kind, value) in (True, False, None)


@pytest.mark.parametrize("piece", ["1", "1,", "a-\n", "DE12 "])
def test_a_huge_text_is_prose_or_nothing(piece):
    values = read_everything(piece * (100_000 // len(piece)))
    assert {kind for kind, value in values.items() if value} == {"text", "address"}


@pytest.mark.parametrize("kind", ["text", "address", "identifier"])
def test_an_accent_that_stands_apart_is_joined_to_its_letter(kind):
    assert read_value(kind, "Cafe\u0301 7", Conventions()) == "Caf\u00e9 7"
