"""The second look through the whole flow, with the real models."""

import io

import pypdfium2
import pytest
from msgspec.structs import replace
from PIL import Image
from reportlab.lib.utils import ImageReader

from tests.readers.drawing import edited, encoded, pdf
from tokengrid import Extractor
from tokengrid.batch import steps
from tokengrid.batch.flow import Flow
from tokengrid.readers import File
from tokengrid.readers.page_picture import page_picture
from tokengrid_client import Client

A4 = (595, 842)
VENDOR = "Harbour Provisions Ltd"


def head(canvas):
    canvas.setFont("Helvetica-Bold", 18)
    canvas.drawString(56, 780, VENDOR)
    canvas.setFont("Helvetica", 11)
    canvas.drawString(56, 760, "14 Quay Street, Bristol BS1 4DB")


def body(canvas, number="HP-2041"):
    lines = ["INVOICE", f"Invoice no: {number}", "Invoice date: 2025-04-23", "Total GBP 198.00"]
    for row, text in enumerate(lines):
        canvas.drawString(56, 660 - 40 * row, text)


def whole(canvas):
    head(canvas)
    body(canvas)


def picture_of(draw):
    return Image.fromarray(page_picture(pdf(draw, size=A4), 0))


def on_letterhead(rows):
    """Typed text, over a picture of this many pixel rows from the top of the page."""
    paper = picture_of(head)

    def draw(canvas):
        height = A4[1] * rows / paper.height
        top = ImageReader(io.BytesIO(encoded(paper.crop((0, 0, paper.width, rows)))))
        canvas.drawImage(top, 0, A4[1] - height, A4[0], height)
        body(canvas)

    return pdf(draw, size=A4)


@pytest.fixture(scope="module")
def extractor():
    return Extractor(device="cpu")


@pytest.fixture(params=["embedded", "served"])
def engine(request, extractor):
    if request.param == "embedded":
        yield extractor
    else:
        with Client(request.getfixturevalue("server").grpc_address) as client:
            yield client


@pytest.fixture
def misread_draft(monkeypatch):
    """The draft has dropped a digit of the invoice number, and is sure of itself."""
    finish = steps.Route._finish

    def misread(text):
        return text.replace("HP-2041", "HP-241")

    def finish_misread(route, file, reading):
        [page], [frame] = reading.document.pages, reading.frames
        words = [replace(word, text=misread(word.text)) for word in page.words]
        draft = tuple(
            replace(s, words=replace(s.words, texts=list(map(misread, s.words.texts))), sureness=1)
            for s in frame.draft
        )
        assert words != page.words
        wrong = replace(page, words=words), replace(frame, draft=draft)
        return finish(route, file, reading.with_pages({0: wrong}))

    monkeypatch.setattr(steps.Route, "_finish", finish_misread)


@pytest.mark.parametrize("degrees", [0, 93])
def test_a_value_that_the_draft_misread_comes_out_right(engine, misread_draft, degrees):
    scan = picture_of(whole).rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor=255)
    [result] = engine.extract_file(encoded(scan))
    assert result.fields["invoice_number"].value == "HP-2041"


def test_a_scan_is_extracted_once_if_no_word_changes(extractor, monkeypatch):
    sent, extract = [], steps.Route._extract
    monkeypatch.setattr(steps.Route, "_extract", lambda *call: sent.append(1) or extract(*call))
    [result] = extractor.extract_file(encoded(picture_of(whole)))
    assert (result.fields["total"].value, len(sent)) == ("198.00", 1)


@pytest.mark.parametrize("thorough", [False, True])
def test_only_a_thorough_flow_leaves_no_draft(extractor, thorough):
    readings = []
    with Flow(extractor, thorough=thorough, on_reading=readings.append) as flow:
        flow.submit(File(encoded(picture_of(whole)))).result()
    assert bool(readings[0].frames[0].draft) is not thorough


def test_a_vendor_that_stands_only_in_a_picture_is_found(engine):
    [result] = engine.extract_file(on_letterhead(rows=300))
    vendor = result.fields["vendor_name"]
    assert vendor.value == VENDOR
    assert vendor.box == pytest.approx((56, 48, 256, 66), abs=4)


@pytest.mark.parametrize("rotation", [0, 90])
def test_typed_words_on_a_letterhead_are_not_read_twice(extractor, rotation):
    content = edited(on_letterhead(rows=2300), lambda page: page.set_rotation(rotation))
    readings = []
    with Flow(extractor, on_reading=readings.append) as flow:
        [result] = flow.submit(File(content)).result()
    texts = [word.text for word in readings[0].document.pages[0].words]
    assert result.fields["vendor_name"].value == VENDOR
    assert (texts.count("HP-2041"), len(texts)) == (1, 19)


def test_with_ocr_off_a_letterhead_stays_unread(extractor):
    [result] = extractor.extract_file(on_letterhead(rows=300), ocr="never")
    assert VENDOR not in [field.value for field in result.fields.values()]
    assert result.needs_review


def test_a_second_look_that_fails_fails_a_scan_but_not_a_text_page(extractor, monkeypatch):
    monkeypatch.setattr(steps, "look_again", divmod)
    [scan] = extractor.extract_file(encoded(picture_of(whole)))
    [text] = extractor.extract_file(on_letterhead(rows=300))
    assert scan.error.code == "internal"
    assert text.fields["total"].value == "198.00"


def test_each_invoice_of_a_batch_gets_its_own_second_look(extractor):
    def other(canvas):
        canvas.drawString(56, 780, "Oak Bakery Ltd")
        body(canvas, number="OB-7730")

    batch = pypdfium2.PdfDocument(pdf(other, size=A4))
    batch.import_pages(pypdfium2.PdfDocument(on_letterhead(rows=300)))
    batch.save(content := io.BytesIO())
    _, second = extractor.extract_file(content.getvalue())
    vendor = second.fields["vendor_name"]
    assert (vendor.value, vendor.page) == (VENDOR, 2)
