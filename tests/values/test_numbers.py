from decimal import Decimal

import pytest
from babel.numbers import format_currency

from tokengrid.values import Conventions, read_value

DOT, COMMA = Conventions(decimal_mark="."), Conventions(decimal_mark=",")


def amounts(text):
    """What the text reads as, under either decimal mark."""
    return {read_value("amount", text, conventions) for conventions in (DOT, COMMA)}


@pytest.mark.parametrize(
    ("text", "value"),
    {
        "48,90": "48.90", "0": "0", "007": "7", "0,125": "0.125", ".75": "0.75", "$.75": "0.75",
        "5.310,25": "5310.25", "5,310.25": "5310.25", "1.250.000": "1250000",
        "1234.567": "1234.567", "9 640,10 €": "9640.10", "9\u202f640,10\u00a0zł": "9640.10",
        "23'900.15": "23900.15", "23’900,15": "23900.15", "12,75,300.50": "1275300.50",
        "3,15,000": "315000", "85,-": "85", "Fr. 85.–": "85", "1.285,-- €": "1285",
        "Rs.12,300.00/-": "12300.00", "Rs. 950/-": "950", "19€90": "19.90", "0.1250": "0.1250",
        "14. 500000": "14.50", "1, 480.00": "1480.00", "16 ,40": "16.40", "１２８０円": "1280",
        "٤٥٫٥٠": "45.50", "1.480.00": "1480.00", "9 200:-": "9200", "￥1,247,500-": "1247500",
    }.items(),
)  # fmt: skip
def test_an_unambiguous_amount_ignores_the_convention(text, value):
    assert amounts(text) == {value}


def test_three_digits_after_one_mark_follow_the_convention():
    assert [read_value("amount", "6.125", c) for c in (DOT, COMMA)] == ["6.125", "6125"]
    assert [read_value("amount", "Rs.6,125/-", c) for c in (DOT, COMMA)] == ["6125", "6.125"]


@pytest.mark.parametrize(
    "text",
    [
        "-8.20", "−8,20", "– 8,20 €", "-$8.20", "$-8.20", "- $ 8.20", "EUR -8,20", "EUR - 8,20",
        "-EUR 8,20", "8,20-", "8,20 -", "8,20- €", "8,20 €-", "(8.20)", "($8.20)", "$(8.20)",
        "(8.20 USD)", "$8.20 CR", "8.20Cr", "Discount:-8.20", "Discount -8.20", "(-) 8.20", "▲8.20",
    ],
)  # fmt: skip
def test_each_way_to_print_a_negative_amount_keeps_its_sign(text):
    assert amounts(text) == {"-8.20"}


@pytest.mark.parametrize(
    "text",
    [
        "Total:8.20", "Total - 8.20", "Total......8.20", "-----8.20", "8.20-----", "8.20.", "8,20*",
        "[8.20]", "+8.20", "8.20 DR", "8.20 CRC", "(8.20 kg)", "8.20/hr", "8,20 €/m²", "8,20m2",
        "8.20 EUR/m3", "VAT 20%: 8.20", "Total (USD) 8.20", "Sub-Total 8.20", "Sub-tot 8.20",
        "8.2O", "8.2O EUR",
    ],
)  # fmt: skip
def test_captions_units_and_punctuation_leave_the_amount_alone(text):
    assert amounts(text) == {"8.20"}


@pytest.mark.parametrize(
    ("text", "value"),
    {
        "4x": "4", "x4": "4", "6pcs": "6", "2,5h": "2.5", "30m2": "30", "6-pack": "6", "20l": "20",
        "16oz": "16", "0,7l": "0.7", "1O5.OO": "105.00", "l4.5O": "14.50", "2l5,00": "215.00",
    }.items(),
)  # fmt: skip
def test_ocr_slips_are_mended_but_units_are_not_digits(text, value):
    assert amounts(text) == {value}


@pytest.mark.parametrize(
    "text",
    [
        "", "-", "free", "4.50 9.00", "2 x 4.50", "3 45", "7\n450", "1/2", "1½", "5-10", "1:30",
        "03.04.2024", "1,23,4", "4S.10", "15%", "1234 567", "2, 3",
    ],
)  # fmt: skip
def test_no_amount_is_made_of_none_or_several_numbers(text):
    assert amounts(text) == {None}


@pytest.mark.parametrize(
    "locale", ["en_US", "en_IN", "de_DE", "de_CH", "fr_FR", "nl_NL", "sv_SE", "pl_PL", "pt_BR"]
)
@pytest.mark.parametrize("style", ["standard", "accounting"])
def test_money_as_each_locale_formats_it_reads_back(locale, style):
    for value in ("0.05", "-73.10", "4096.00", "-12345678.90"):
        for currency in ("EUR", "USD", "CHF", "SEK"):
            text = format_currency(Decimal(value), currency, locale=locale, format_type=style)
            assert amounts(text) == {value}, text


@pytest.mark.parametrize(
    ("text", "value"),
    {
        "21%": "21", "5,50 %": "5.50", "8.875%": "8.875", "9,975 %": "9.975", "(7%)": "7",
        "%18": "18", "VAT-20%": "20", "S1 20%": "20", "-3%": "-3", "2O%": "20", "19": "19",
        "exempt": None, "7% 19%": None, "1.2.5%": None,
    }.items(),
)  # fmt: skip
def test_a_percentage_is_its_number(text, value):
    assert {read_value("percent", text, c) for c in (DOT, COMMA)} == {value}
