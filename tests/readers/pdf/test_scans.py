from itertools import product

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

from tests.readers.drawing import doubts, pdf, scan, texts
from tokengrid.readers.ocr import Ocr
from tokengrid.readers.pdf import scans
from tokengrid.readers.upright import NO_WORDS

A4 = (595, 842)
ROW = "Oak shelf, planed and oiled      4      62.50      250.00"


def rows(canvas, count=20, top=700, **style):
    for row in range(count):
        canvas.drawString(60, top - 24 * row, ROW, **style)


def letterhead(canvas):
    rows(canvas, 3, top=810)
    rows(canvas, 3, top=80)


def picture_of(draw):
    return lambda canvas: canvas.drawImage(ImageReader(scan(draw, A4)), 0, 0, *A4)


whole = picture_of(rows)


def stamp(canvas):
    for row in range(8):
        canvas.drawString(
            300, 150 - 14 * row, f"Approved for payment by cost centre {row} on Monday"
        )


def strips(canvas):
    page = scan(rows, A4)
    for top in range(0, page.height, 40):
        strip = page.crop((0, top, page.width, top + 40))
        canvas.drawImage(ImageReader(strip), 0, A4[1] - top / 2 - 20, A4[0], 20)


def in_a_form(canvas):
    canvas.beginForm("scan")
    whole(canvas)
    canvas.endForm()
    canvas.doForm("scan")


def reduced(canvas):
    canvas.drawImage(ImageReader(scan(rows, A4)), 100, 250, 330, 467)


def outlined(canvas):
    """Print that was turned into curves: a blot of many segments for each letter."""
    for row, column in product(range(20), range(30)):
        x, y = 60 + 9 * column, 690 - 24 * row
        canvas.roundRect(x, y, 5, 8, 2, stroke=0, fill=1)


def invisible(canvas):
    canvas.saveState()
    rows(canvas, mode=3)
    canvas.restoreState()


def page(*layers):
    return pdf(lambda canvas: [draw(canvas) for draw in layers], size=A4)


@pytest.fixture
def pages_sent_to_ocr(monkeypatch):
    sent = []
    monkeypatch.setattr(Ocr, "read", lambda _, picture, *size: sent.append(picture) or NO_WORDS)
    return sent


SCANS = {
    "with an invisible layer": (whole, invisible),
    "on top of its layer": (rows, whole),
    "stamped": (whole, stamp),
    "with a layer and a stamp": (whole, invisible, stamp),
    "in curves": (outlined, stamp),
    "in strips": (strips, stamp),
    "in a form": (in_a_form, stamp),
    "on a part of the page": (reduced, stamp),
}


@pytest.mark.parametrize("layers", SCANS.values(), ids=SCANS)
def test_a_scan_goes_to_ocr_whatever_text_it_carries(read, pages_sent_to_ocr, layers):
    reading = read(page(*layers))
    assert (len(pages_sent_to_ocr), texts(reading), doubts(reading)) == (1, [], [])


@pytest.mark.parametrize("mode", ["auto", "never"])
@pytest.mark.parametrize("layers", [(whole, invisible), (rows, whole)])
def test_without_ocr_a_scans_layer_is_used_and_doubted(read, without_ocr_extra, layers, mode):
    reading = read(page(*layers), mode)
    assert texts(reading) == sorted(20 * ROW.split())
    assert doubts(reading) == ["scan_without_ocr"]


def test_a_scanned_page_that_is_left_empty_is_doubted(read):
    assert doubts(read(pdf(rows, whole, size=A4), "never")) == ["scan_without_ocr"]


@pytest.mark.parametrize("count", [1, 8, 20])
def test_text_on_a_letterhead_is_no_scan(read, without_ocr_extra, count):
    reading = read(page(picture_of(letterhead), lambda canvas: rows(canvas, count)))
    assert (texts(reading), doubts(reading)) == (sorted(count * ROW.split()), [])


def test_the_letterhead_of_a_full_page_is_not_drawn(read, monkeypatch):
    monkeypatch.delattr(scans, "draw_grey")
    assert texts(read(page(picture_of(letterhead), rows))) == sorted(20 * ROW.split())


def test_a_text_page_tells_where_its_pictures_are(read):
    def logo(canvas):
        canvas.drawImage(ImageReader(Image.new("L", (4, 4))), 500, 742, 200, 60)

    assert read(page(logo, rows)).frames[0].pictures == ((500, 40, 595, 100),)
