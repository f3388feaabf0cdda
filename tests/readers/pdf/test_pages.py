import pytest
from reportlab.lib.pdfencrypt import StandardEncryption

from tests.readers.drawing import (
    LINES,
    WORDS,
    blank,
    edited,
    invoice,
    original_box,
    pdf,
    scanned,
    texts,
    upright_box,
)


@pytest.mark.parametrize(
    ("flag", "size", "box"),
    [
        (90, (200, 300), (147.6, 40, 159.6, 78)),
        (180, (300, 200), (222, 147.6, 260, 159.6)),
        (270, (200, 300), (40.4, 222, 52.4, 260)),
    ],
)
def test_a_turned_page_reads_as_the_upright_one_with_boxes_where_a_viewer_shows_them(
    read, flag, size, box
):
    reading = read(edited(pdf(invoice), lambda page: page.set_rotation(flag)))
    assert reading.document == read(pdf(invoice)).document
    assert (reading.frames[0].width, reading.frames[0].height) == size
    assert original_box(reading, "Invoice") == pytest.approx(box, abs=0.1)


def test_sideways_text_on_an_unflagged_page_is_turned(read):
    def sideways(canvas):
        canvas.translate(200, 0)
        canvas.rotate(90)
        invoice(canvas)

    assert read(pdf(sideways, size=(200, 300))).document == read(pdf(invoice)).document


def test_the_crop_box_is_the_page_and_text_outside_it_is_dropped(read):
    reading = read(edited(pdf(invoice), lambda page: page.set_cropbox(30, 140, 200, 190)))
    assert texts(reading) == ["INV-2041", "Invoice"]
    assert upright_box(reading, "Invoice")[:2] == pytest.approx((10, 30.4))
    assert (reading.frames[0].width, reading.frames[0].height) == (170, 50)


def test_margin_text_becomes_a_footer_and_its_boxes_go_back_to_the_margin(read):
    def with_margin(canvas):
        invoice(canvas)
        canvas.rotate(90)
        canvas.drawString(30, -20, "Seller Oy Turku")

    reading = read(pdf(with_margin))
    first, second, third = (upright_box(reading, text) for text in ("Seller", "Oy", "Turku"))
    assert first[0] < second[0] < third[0]
    assert 200 < first[1] == third[1] < third[3] <= reading.document.pages[0].height
    both = reading.frames[0].restore((*first[:2], *second[2:]))
    assert both == pytest.approx((10.4, 120.7, 22.4, 170), abs=0.2)


def test_a_diagonal_watermark_is_dropped(read):
    def watermarked(canvas):
        invoice(canvas)
        canvas.rotate(35)
        canvas.setFontSize(50)
        canvas.drawString(70, 0, "COPY")

    assert texts(read(pdf(watermarked))) == WORDS


def test_a_form_fields_value_is_read_where_it_shows(read):
    def form(canvas):
        canvas.drawString(40, 100, "Order")
        canvas.acroForm.textfield(name="order", value="PO-77", x=100, y=95, height=18)

    reading = read(pdf(form))
    assert texts(reading) == ["Order", "PO-77"]
    assert upright_box(reading, "PO-77")[:2] == pytest.approx((102, 91), abs=4)


def test_an_owner_password_does_not_stop_reading(read):
    locked = StandardEncryption("", ownerPassword="owner", canCopy=0)
    assert texts(read(pdf(invoice, encrypt=locked))) == WORDS


def test_a_user_password_is_named_as_the_cause(refusal):
    assert refusal(pdf(invoice, encrypt="secret")).startswith("encrypted_pdf")
    assert refusal(pdf()).startswith("corrupt_file")


@pytest.mark.parametrize("share", [0.02, 0.5, 0.9])
def test_a_truncated_pdf_is_refused(refusal, share):
    data = pdf(invoice, invoice)
    assert "truncated" in refusal(data[: int(len(data) * share)])


def test_bytes_around_a_pdf_are_ignored(read):
    assert texts(read(b"\r\n" + pdf(invoice) + b"<html></html>" + bytes(4000))) == WORDS


def test_500_pages_and_5000_words_a_page_lose_no_word(read):
    def dense(canvas):
        canvas.setFontSize(1.5)
        for row in range(100):
            canvas.drawString(2, 2 + 1.9 * row, " ".join(f"{row}.{n}" for n in range(50)))

    pages = read(pdf(dense, *[invoice] * 499)).document.pages
    assert [len(page.words) for page in pages] == [5000] + [len(WORDS)] * 499


def test_too_many_pages_are_refused(refusal):
    assert "2,001 pages; the limit is 2,000" in refusal(pdf(*[blank] * 2001))


def test_a_blank_page_needs_no_ocr(read, without_ocr_extra):
    def white(canvas):
        canvas.setFillGray(1)
        canvas.rect(0, 0, 300, 200, stroke=0, fill=1)

    assert [page.words for page in read(pdf(blank, white)).document.pages] == [[], []]


def test_a_scanned_page_without_the_extra_says_what_to_install(refusal, without_ocr_extra):
    message = refusal(pdf(invoice, scanned))
    assert message.startswith("ocr_unavailable: page 2 has no text layer")
    assert "pip install '.[ocr]'" in message


def test_never_skips_scanned_pages_but_refuses_a_pdf_of_nothing_else(read, refusal):
    assert texts(read(pdf(invoice, scanned), "never"), page=1) == []
    assert "OCR is turned off" in refusal(pdf(scanned), "never")


def hidden(text):
    def draw(canvas):
        scanned(canvas)
        for row in range(6):
            canvas.drawString(5, 190 - 30 * row, text, mode=3)

    return draw


def test_ocr_is_chosen_page_by_page(read):
    def typed(canvas):
        canvas.drawString(40, 100, "Typed")

    reading = read(pdf(typed, scanned, hidden("words that were read before")))
    assert [texts(reading, page) for page in range(3)] == [["Typed"], WORDS, WORDS]


def test_always_ignores_the_text_layer_and_gives_boxes_in_points(read):
    reading = read(pdf(hidden("words that were read before")), "always")
    assert texts(reading) == WORDS
    assert original_box(reading, "Invoice") == pytest.approx((40, 40.4, 78, 52.4), abs=2)


@pytest.mark.parametrize("flag", [90, 180, 270])
def test_text_set_glyph_by_glyph_is_not_scrambled_by_turning(read, flag):
    def one_by_one(canvas):
        for row, line in enumerate(LINES):
            for index, letter in enumerate(line):
                canvas.drawString(40 + canvas.stringWidth(line[:index]), 150 - 25 * row, letter)

    assert texts(read(edited(pdf(one_by_one), lambda page: page.set_rotation(flag)))) == WORDS
