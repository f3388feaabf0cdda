import pytest
from msgspec.structs import replace

from tokengrid.decoding.review import recheck
from tokengrid.document import Document, Page
from tokengrid.readers import File, Reading
from tokengrid.readers.frame import Frame
from tokengrid.readers.second_look import find_doubts
from tokengrid.readers.strips import Line, Strip, StripWords
from tokengrid.result import Field, PageSize, Producer, Result

HEADER = {
    "vendor_name": "Harbour",
    "invoice_number": "HP-11",
    "invoice_date": "2025-04-01",
    "total": "24.00",
}
ROW = {"description": "Rope", "quantity": "3", "unit_price": "8.00", "amount": "24"}
LINES = [*HEADER.values(), *ROW.values(), "9.00", "Thanks"]
FIGURES = {"HP-11", "2025-04-01", "24.00"}
LOGO = ((0, 0, 50, 50),)


def field(text, confidence=0.99):
    y = 20 * LINES.index(text) + 20
    return Field(text, text, confidence, "read", 1, (80, y - 5, 120, y + 5))


def result(header=HEADER, row=ROW):
    read = Result(
        format_version=2,
        producer=Producer("", "", ""),
        pages=[PageSize(200, 300)],
        document_type="invoice",
        fields={name: field(text) for name, text in header.items()},
        line_items=[{name: field(text) for name, text in row.items()}],
        checks=[],
        needs_review=False,
        review_reasons=[],
    )
    return recheck(read)


def with_vendor(confidence):
    return replace(result(), fields=result().fields | {"vendor_name": field("Harbour", confidence)})


def scanned(sureness, jpeg=b"pixels"):
    words = [StripWords([text], [(-50, 50)], 0, 30) for text in LINES]
    lines = [Line(100, 20 * row + 20, 40, 12, 0) for row in range(len(LINES))]
    strips = [Strip(line, read, sureness, jpeg) for line, read in zip(lines, words, strict=True)]
    return Frame(200, 300, draft=tuple(strips))


def doubts(read, *frames, start=0):
    reading = Reading(Document([Page(200, 300)] * len(frames)), "a.pdf", "", frames)
    return find_doubts(File(b""), reading, start, read)


def doubted(read, frame):
    _, flags = doubts(read, frame).drafts[0]
    return {text for text, flag in zip(LINES, flags, strict=True) if flag}


def test_of_a_sure_draft_only_the_figures_of_the_header_are_read_again():
    assert doubted(result(), scanned(0.99)) == FIGURES


@pytest.mark.parametrize("sureness", [0.95, 0.7])
def test_of_a_less_sure_draft_every_value_is_read_again_and_nothing_else(sureness):
    assert doubted(result(), scanned(sureness)) == {*HEADER.values(), *ROW.values()}


def test_a_failed_check_adds_the_figures_of_its_row():
    wrong = result(row=ROW | {"unit_price": "9.00"})
    assert doubted(wrong, scanned(0.99)) == FIGURES | {"3", "9.00", "24"}


def test_a_missing_value_adds_every_unsure_line():
    assert doubted(result({"total": "24.00"}), scanned(0.7)) == set(LINES)


def test_what_the_best_model_has_read_is_not_read_again():
    assert doubts(result(), scanned(0.1, jpeg=None)) is None


def test_a_later_invoice_of_a_batch_has_doubts_about_its_own_pages():
    assert list(doubts(result(), scanned(0.5), scanned(0.5), scanned(0.5), start=1).drafts) == [1]


def test_pictures_on_a_text_page_are_read_only_for_a_vendor_in_doubt():
    assert doubts(with_vendor(0.5), Frame(200, 300, pictures=LOGO)).letterhead.index == 0
    assert doubts(with_vendor(0.99), Frame(200, 300, pictures=LOGO)) is None
    assert doubts(with_vendor(0.5), Frame(200, 300)) is None


def test_a_letterhead_that_does_not_help_is_not_taken():
    found = doubts(with_vendor(0.5), Frame(200, 300, pictures=LOGO))
    assert found.prefers(with_vendor(0.6), with_vendor(0.5))
    assert not found.prefers(with_vendor(0.4), with_vendor(0.5))
