"""Each review reason in a clerk's words."""

from typing import Final

# By the whole of a reason, or by the part before its colon. {} stands for the field after it.
_WORDS: Final = {
    "not_an_invoice": "this does not look like an invoice",
    "disclaimer": "this says that it is not an invoice, or not to be paid",
    "copy": "this is marked as a copy, so the original may have been booked",
    "previous_balance": "the total seems to include the balance of an earlier bill",
    "check_failed:items_sum": "the line items do not add up to the subtotal or total",
    "check_failed:totals": "subtotal, tax and charges do not add up to the total",
    "check_failed:quantity_times_price": "quantity times price is not the amount in some row",
    "check_failed:taxes": "the taxes by rate do not fit their bases or the whole tax",
    "check_failed:dates": "the due date is before the invoice date",
    "check_failed:single_invoice": "the pages seem to hold more than one invoice",
    "scan_without_ocr": "a page is a scan, and OCR is off or not installed",
    "missing_pages": "the file holds only some of its document's pages",
    "illegible_scan": "a scanned page is in another script, handwritten or too poor to read",
    "unreadable_text": "some print is in a font that could not be read",
    "embedded_unreadable": "the attached e-invoice is broken, so the values are from the page",
    "embedded_unchecked": "the page has no readable words to compare with the attached e-invoice",
    "embedded_differs": "the page does not show the {} that the attached e-invoice has",
    "error_rate": "the values together are less certain than was asked for",
    "unconfirmed": "a person has changed it, and not yet confirmed it",
    "missing": "no {} was read",
    "unreadable:line_items": "a figure in some row could not be read",
    "unreadable": "the {} is printed but could not be read",
    "low_confidence": "the {} is uncertain",
    "ambiguous": "the {} can be read in more than one way",
    "invalid": "the {} has wrong check digits or the wrong form",
}
_SPELLINGS: Final = {"iban": "IBAN", "bic": "BIC"}


def explained(reason: str) -> str:
    """A review reason in words. One that a later release has added stays as it is."""
    kind, _, name = reason.partition(":")
    words = _WORDS.get(reason) or _WORDS.get(kind)
    return words.format(_SPELLINGS.get(name, name.replace("_", " "))) if words else reason
