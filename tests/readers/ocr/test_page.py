import io

import numpy as np
import pytest
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont, ImageOps

from tests.readers.drawing import (
    WORDS,
    encoded,
    invoice,
    original_box,
    pdf,
    scan,
    texts,
    upright_box,
)
from tokengrid.readers.ocr import Ocr


@pytest.mark.parametrize(
    ("degrees", "box"),
    [(90, (231, 367, 255, 460)), (180, (367, 145, 460, 169)), (270, (145, 140, 169, 233))],
)
def test_a_turned_scan_gives_the_same_words_with_boxes_on_the_original(read, degrees, box):
    reading = read(encoded(scan().rotate(degrees, expand=True)))
    assert texts(reading) == WORDS
    assert upright_box(reading, "1,284.50") == pytest.approx((140, 231, 233, 255), abs=4)
    assert original_box(reading, "1,284.50") == pytest.approx(box, abs=4)


@pytest.mark.parametrize("degrees", [-4, 187])
def test_a_skewed_scan_is_levelled(read, degrees):
    skewed = scan().rotate(degrees, Image.Resampling.BICUBIC, fillcolor=255)
    reading = read(encoded(skewed))
    assert texts(reading) == WORDS
    assert upright_box(reading, "Total")[1] == pytest.approx(upright_box(reading, "EUR")[1], abs=3)
    assert np.asarray(skewed.crop(original_box(reading, "EUR"))).mean() < 220


def test_light_text_on_dark_paper_is_read(read):
    reading = read(encoded(ImageOps.invert(scan())))
    assert texts(reading) == WORDS
    assert upright_box(reading, "Invoice") == pytest.approx((80, 81, 157, 105), abs=4)


def test_margin_text_is_read_in_order_below_the_page(read):
    def with_margin(canvas):
        invoice(canvas)
        canvas.rotate(90)
        canvas.drawString(30, -20, "Seller Limited")

    reading = read(encoded(scan(with_margin)))
    seller, limited = upright_box(reading, "Seller"), upright_box(reading, "Limited")
    assert seller[1] > 400
    assert seller[2] < limited[0]


def test_a_picture_without_text_gives_no_words(read):
    assert texts(read(encoded(Image.linear_gradient("L")))) == []


def test_dense_small_print_on_a_full_page_loses_no_word(read):
    lines = [f"Service {row * 37.13:.2f} AB-{row * 71}" for row in range(2, 12)]

    def dense(canvas):
        canvas.setFontSize(4.5)
        for row, line in enumerate(lines):
            canvas.drawString(40, 700 - 5.2 * row, line)

    assert texts(read(pdf(dense, size=(595, 842)), "always")) == sorted(" ".join(lines).split())


def in_dejavu(*lines):
    font = ImageFont.truetype(findfont("DejaVu Sans"), 24)
    picture = Image.new("L", (700, 60 + 45 * len(lines)), 255)
    for row, line in enumerate(lines):
        ImageDraw.Draw(picture).text((30, 30 + 45 * row), line, 0, font)
    return encoded(picture)


def test_accents_and_currency_signs_are_read(read):
    lines = ["Zażółć gęślą Škoda příliš", "Société São João Straße", "€12.50 £30 ¥400 $9"]
    reading = read(in_dejavu(*lines))
    characters = "".join(word.text for word in reading.document.pages[0].words)
    assert characters == "".join(lines).replace(" ", "")
    assert reading.document.review_reasons == ()


@pytest.mark.parametrize(
    "lines",
    [
        ["СЧЕТ НА ОПЛАТУ № 2041", "ООО Северная торговая компания", "Всего к оплате 1284,50"],
        ["ΤΙΜΟΛΟΓΙΟ ΠΩΛΗΣΗΣ 2041", "Βόρεια εμπορική εταιρεία", "Συνολικό ποσό πληρωμής 1284,50"],
    ],
    ids=["Cyrillic", "Greek"],
)
def test_a_page_in_another_script_asks_for_review_and_is_not_turned(read, lines):
    reading = read(in_dejavu(*lines))
    assert reading.document.review_reasons == ("illegible_scan",)
    assert abs(reading.frames[0].angle) < 0.1
    picture = np.asarray(Image.open(io.BytesIO(in_dejavu(*lines))))
    draft = Ocr("auto", 1, draft=True).read(picture, *picture.shape[::-1])
    assert draft.review_reasons == ("illegible_scan",)
