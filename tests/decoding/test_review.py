import pytest
from msgspec.structs import replace

from tests.decoding.invoices import PLAIN
from tests.printed import decode, statuses
from tokengrid.decoding.reasons import explained
from tokengrid.decoding.review import recheck
from tokengrid.document import Hints
from tokengrid.schema import Schema

PAGE = """
    Invoice{invoice_title} A-17{invoice_number}
    Norvik{vendor_name} AB{vendor_name}
    17.06.2021{invoice_date}
    Total 12.00{total} EUR{currency}
"""


def test_a_complete_and_sure_invoice_needs_no_review():
    result = decode(PAGE)
    assert (result.document_type, result.needs_review) == ("invoice", False)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("{invoice_number}", "", "missing:invoice_number"),
        ("17.06.2021", "June", "missing:invoice_date"),
        ("{total}", "{total=0.55}", "low_confidence:total"),
        ("{invoice_title}", "{other_title}", "not_an_invoice"),
        ("EUR{", "${", "ambiguous:currency"),
    ],
)
def test_each_doubt_has_its_reason(old, new, reason):
    result = decode(PAGE.replace(old, new))
    assert (result.needs_review, result.review_reasons) == (True, [reason])


@pytest.mark.parametrize(
    ("old", "new"), [("{invoice_title}", "{credit_note_title}"), ("12.00", "-12.00")]
)
def test_a_credit_note_is_known_by_its_title_or_its_sign(old, new):
    assert decode(PAGE.replace(old, new)).document_type == "credit_note"


def test_a_second_invoice_in_the_file_is_flagged():
    second = PAGE.replace("A-17", "A-18")
    assert "check_failed:single_invoice" in decode(f"{PAGE}---{second}").review_reasons
    assert not decode(f"{PAGE}---{PAGE}").needs_review


@pytest.mark.parametrize(
    ("more", "reason"),
    [
        ("DE136695976{vendor_tax_id=0.5}", "low_confidence:vendor_tax_id"),
        ("DE136695977{vendor_tax_id}", "invalid:vendor_tax_id"),
        ("DE136695977{buyer_tax_id}", "invalid:buyer_tax_id"),
        ("DE89370400440532013000{iban=0.5}", "low_confidence:iban"),
        ("DE89370400440532013001{iban}", "invalid:iban"),
        ("DE8937040044053201300{iban}", "invalid:iban"),
        ("2.00{tax=0.7}", "low_confidence:tax"),
        ("n/a{tax}", "unreadable:tax"),
        ("Not~a~tax~invoice{disclaimer}", "disclaimer"),
        ("DUPLICATE{copy_mark}", "copy"),
    ],
)
def test_all_that_is_booked_is_covered(more, reason):
    assert decode(PAGE + more).review_reasons == [reason]
    assert explained(reason) != reason


@pytest.mark.parametrize(
    "more",
    [
        "Customer~copy{copy_mark}",
        "Original\n---\nDuplicate{copy_mark}",
        "Made~by~a~computer{disclaimer=0.8}",
        "No~signature{disclaimer=0.55}",
    ],
)
def test_a_harmless_mark_needs_no_review(more):
    assert not decode(PAGE + more).needs_review


@pytest.mark.parametrize("kind", ["receipt", "pro_forma", "reminder", "statement"])
def test_what_would_be_booked_twice_needs_review(kind):
    result = decode(PAGE.replace("invoice_title", f"{kind}_title"))
    assert (result.document_type, result.review_reasons) == (kind, ["not_an_invoice"])


def test_a_reminder_is_not_taken_for_the_invoice_that_it_names():
    assert decode("Reminder{reminder_title=0.9}" + PAGE).document_type == "reminder"


def test_the_first_pages_title_counts_and_a_page_without_a_total_is_no_invoice():
    annex = "---\nDelivery~note{other_title=1}"
    assert decode(PAGE + annex).document_type == "invoice"
    assert decode(PAGE.replace("{total}", "")).document_type == "other"


def test_a_doubt_of_the_page_stays_until_a_person_settles_its_field():
    result = replace(decode(PAGE.replace("EUR{", "${")), review_reasons=["ambiguous:currency", "x"])
    assert recheck(result).review_reasons == ["ambiguous:currency", "x"]
    settled = result.fields | {"currency": replace(result.fields["currency"], confidence=1.0)}
    assert recheck(replace(result, fields=settled)).review_reasons == ["x"]


def test_a_read_value_is_never_certain_and_an_embedded_one_never_invalid():
    result = decode(PAGE.replace("{total}", "{total=1}") + "DE136695977{vendor_tax_id}")
    assert result.fields["total"].confidence < 1
    fields = {
        name: replace(f, origin="embedded", confidence=1) for name, f in result.fields.items()
    }
    assert not recheck(replace(result, fields=fields)).needs_review


OWN_FIELDS = {"supplier": "text", "issued": "date", "customer": "text", "net": "amount"}
OWN_PAGE = "Norvik{supplier=0.7}\n04/05/2024{issued}\n10.00{net}\n12.00{total}"


def test_renamed_fields_keep_their_rules():
    likes = {"supplier": "vendor_name", "issued": "invoice_date", "net": "subtotal"}
    schema = Schema(OWN_FIELDS | {"total": "amount"}, likes=likes)
    result = decode(OWN_PAGE, schema=schema)
    assert result.review_reasons == [
        "check_failed:totals",
        "low_confidence:supplier",
        "ambiguous:issued",
    ]
    assert result.schema == schema
    assert recheck(result) == result


def test_without_likes_each_field_that_could_be_a_required_one_is():
    result = decode(OWN_PAGE, schema=Schema(OWN_FIELDS | {"total": "amount"}))
    reasons = ["low_confidence:supplier", "missing:customer", "ambiguous:issued"]
    assert result.review_reasons == reasons


def test_a_result_states_its_schema_only_where_it_is_needed():
    assert decode(PLAIN).schema is None
    assert not recheck(decode("5.00{total}", schema=Schema({"total": "amount"}))).needs_review


def test_a_reminder_stays_one_without_a_total():
    assert decode("Reminder{reminder_title}").document_type == "reminder"


@pytest.mark.parametrize(("accepted", "reasons"), [(0.01, ["error_rate"]), (0.2, [])])
def test_sure_values_can_together_exceed_the_callers_error_rate(accepted, reasons):
    result = decode(PLAIN, Hints(error_rate=accepted))
    assert result.review_reasons == reasons
    certain = {name: replace(field, confidence=1.0) for name, field in result.fields.items()}
    assert not recheck(replace(result, fields=certain)).needs_review


@pytest.mark.parametrize(
    ("total", "status"), [("100.00", "passed"), ("119.00", "skipped"), ("1190.00", "failed")]
)
def test_a_schema_without_tax_lets_a_tax_explain_the_total(total, status):
    schema = Schema({"total": "amount"}, {"description": "text", "amount": "amount"})
    page = f"* Bolts{{item.description}} | 100.00{{item.amount}}\nTotal | {total}{{total}}"
    assert statuses(decode(page, schema=schema))["items_sum"] == status
