from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from tests.readers.drawing import WORDS, blank, encoded, invoice, pdf, scan, texts
from tokengrid.readers.image import open_images
from tokengrid.readers.page_picture import page_picture
from tokengrid.readers.picture import is_blank


def photo(page):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return encoded(page.rotate(90, expand=True), "JPEG", exif=exif, quality=95)


def turned_tiff(page):
    return encoded(page.rotate(90, expand=True), "TIFF", tiffinfo={274: 6}, compression="tiff_lzw")


def transparent(page):
    return encoded(Image.merge("LA", [Image.new("L", page.size), ImageOps.invert(page)]))


def sixteen_bit(page):
    return encoded(Image.fromarray(np.asarray(page).astype(np.uint16) * 257))


def cmyk(page):
    return encoded(page.convert("CMYK"), "JPEG", quality=95)


def webp(page):
    return encoded(page, "WEBP", lossless=True)


def avif(page):
    return encoded(page, "AVIF", quality=90, speed=10)


def heic(page):
    """`scan()` on its side, with the flag that turns it. The decoder comes with no encoder."""
    return (Path(__file__).parent / "sideways.heic").read_bytes()


@pytest.mark.parametrize(
    "save", [photo, turned_tiff, transparent, sixteen_bit, cmyk, webp, avif, heic]
)
def test_a_page_looks_the_same_however_it_was_saved(save):
    [image] = open_images(save(scan()))
    assert np.abs(np.asarray(image.convert("L"), float) - np.asarray(scan())).mean() < 1


@pytest.mark.parametrize("mode", ["LA", "RGBA", "P"])
def test_light_type_on_a_transparent_ground_is_set_on_black(mode):
    ink = ImageOps.invert(scan())
    light = Image.merge("LA", [Image.new("L", ink.size, 255), ink]).convert("RGBA")
    [image] = open_images(encoded(light.convert(mode)))
    assert np.abs(np.asarray(image.convert("L"), float) - np.asarray(ink)).mean() < 1


def test_a_white_sheet_with_transparent_margins_stays_on_white():
    [image] = open_images(encoded(ImageOps.expand(scan().convert("LA"), 20)))
    assert image.getpixel((0, 0)) == (255, 255, 255)


def test_an_image_too_thin_to_be_a_page_is_refused(refusal):
    assert "is 90,000 x 1 pixels" in refusal(encoded(Image.new("1", (90_000, 1))))


def fax():
    pages = [Image.new("1", (100, 50), 1), scan().point(lambda value: 255 * (value > 150), "1")]
    return encoded(pages[0], "TIFF", save_all=True, append_images=pages[1:], compression="group4")


@pytest.mark.parametrize("make", [fax, lambda: pdf(blank, invoice)])
def test_any_one_page_can_be_pictured(make):
    assert [is_blank(page_picture(make(), index)) for index in (0, 1)] == [True, False]


def test_every_page_of_a_tiff_is_read(read):
    reading = read(fax())
    assert [texts(reading, 0), texts(reading, 1)] == [[], WORDS]
    assert [(frame.width, frame.height) for frame in reading.frames] == [(100, 50), (600, 400)]


@pytest.mark.parametrize(
    "make", [fax, lambda: photo(scan()), lambda: encoded(scan()), lambda: heic(None)]
)
@pytest.mark.parametrize("share", [0.1, 0.6, 0.9])
def test_a_truncated_image_is_refused(refusal, make, share):
    data = make()
    assert refusal(data[: int(len(data) * share)]).startswith("corrupt_file")


@pytest.mark.parametrize("side", [9000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(refusal, side):
    data = bytearray(encoded(scan(), "BMP"))
    data[18:26] = 2 * side.to_bytes(4, "little")
    assert "the limit is 80,000,000" in refusal(bytes(data))


def test_an_image_without_the_extra_says_what_to_install(refusal, without_ocr_extra):
    assert "pip install '.[ocr]'" in refusal(encoded(scan()))
