import pytest
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from tests.readers.drawing import doubts, invoice, pdf, texts

pdfmetrics.registerFont(TTFont("Vera", "Vera.ttf", asciiReadable=False))


def unmapped(figure):
    """An invoice with one more figure, in a font with codes of its own and no Unicode map."""

    def draw(canvas):
        invoice(canvas)
        canvas.drawString(40, 50, "Freight")
        canvas.setFont("Vera", 12)
        canvas.drawString(100, 50, figure)

    return pdf(draw).replace(b"/ToUnicode", b"/NoUnicode")


def test_figures_with_no_unicode_map_are_read_by_ocr(read):
    reading = read(unmapped("2,407.65"))
    assert texts(reading) == sorted([*texts(read(pdf(invoice))), "Freight", "2,407.65"])
    assert doubts(reading) == []


@pytest.mark.parametrize("mode", ["auto", "never"])
def test_without_ocr_such_figures_ask_for_review(read, without_ocr_extra, mode):
    assert doubts(read(unmapped("2,407.65"), mode)) == ["unreadable_text"]


def test_a_lone_symbol_is_no_loss(read, without_ocr_extra):
    assert doubts(read(unmapped("•"))) == []
