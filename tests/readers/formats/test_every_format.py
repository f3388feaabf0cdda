import json
import math
import random
import tracemalloc

import pytest

from benchmarks.ocr_files import OCR_FORMATS
from tests.readers.formats.samples import BOXES, PAGE, read, refusal, words
from tokengrid import limits
from tokengrid.errors import DocumentError, ErrorCode
from tokengrid.readers import read_file
from tokengrid.readers.formats.outlines import OcrPage, Outline, rectangle

every_format = pytest.mark.parametrize("name", OCR_FORMATS)
WITH_POLYGONS = ["Textract", "Azure", "Document AI", "Google Vision", "docTR"]


def turned(degrees):
    """The page turned clockwise about its centre."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    width, height = (842, 595) if degrees in (90, 270) else (595, 842)

    def turn(x, y):
        x, y = x - 595 / 2, y - 842 / 2
        return x * cos - y * sin + width / 2, x * sin + y * cos + height / 2

    outlines = [Outline(w.text, tuple(turn(*point) for point in w.corners)) for w in PAGE.words]
    return OcrPage(width, height, outlines)


@every_format
def test_pages_words_and_boxes_are_read_whatever_the_file_is_called(name, tmp_path):
    path = tmp_path / "scan.pdf"
    path.write_text(OCR_FORMATS[name]([PAGE, OcrPage(595, 842, []), PAGE]), encoding="utf-8")
    pages = read_file(path).document.pages
    assert [(page.width, page.height) for page in pages] == [(595, 842)] * 3
    assert [{w.text: w.box for w in page.words} for page in pages] == [BOXES, {}, BOXES]


@every_format
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(name, encoding):
    text = OCR_FORMATS[name]([PAGE]).replace("\n", "\r\n")
    assert dict(words(text.encode(encoding))) == BOXES


@every_format
def test_a_legacy_encoding_is_refused_not_garbled(name):
    assert name in refusal(OCR_FORMATS[name]([PAGE]).encode("cp1252"))


@pytest.mark.parametrize("name", WITH_POLYGONS)
@pytest.mark.parametrize("degrees", [90, 180, 270, 4, -4])
def test_a_turned_page_is_stood_upright_and_its_boxes_lead_back(name, degrees):
    scanned = turned(degrees)
    [(page, frame)] = read(OCR_FORMATS[name]([scanned]))
    margin = ((page.width - 595) / 2, (page.height - 842) / 2) * 2
    assert [word.text for word in page.words] == list(BOXES)
    for word, original in zip(page.words, scanned.words, strict=True):
        expected = [a + b for a, b in zip(BOXES[word.text], margin, strict=True)]
        assert word.box == pytest.approx(expected, abs=0.05)
        xs, ys = zip(*original.corners, strict=True)
        around = (min(xs), min(ys), max(xs), max(ys))
        assert frame.restore(word.box) == pytest.approx(around, abs=0.05)


def test_words_with_noisy_corners_stay_on_the_page():
    tilted = Outline("handwritten", ((50, 500), (150, 525), (147, 537), (47, 512)))
    sideways_digit = Outline("7", ((310, 500), (310, 512), (300, 512), (300, 500)))
    found = dict(
        words(OCR_FORMATS["Azure"]([OcrPage(595, 842, [*PAGE.words, tilted, sideways_digit])]))
    )
    assert 500 < found["handwritten"][1] < 520
    assert 495 < found["7"][1] < 505


@every_format
def test_a_truncated_file_is_refused_by_name(name):
    text = OCR_FORMATS[name]([PAGE])
    assert name in refusal(text[: text.rindex("480" if name == "Tesseract TSV" else "1")])


@every_format
def test_any_damage_gives_a_document_error_or_a_reading_and_quotes_no_text(name):
    data, rng = OCR_FORMATS[name]([PAGE]).encode(), random.Random(0)
    refused = []
    for _ in range(150):
        at = rng.randrange(len(data))
        patch = rng.choice([b"", b"-", b"null", b"1e999", b"[]", b'"', b"<![", b"\t", b"nan"])
        try:
            read(data[:at] + patch + data[at + rng.randrange(12) :])
        except DocumentError as error:
            refused.append(error.message)
    assert refused
    assert not any("Müller" in message or "234,50" in message for message in refused)


@every_format
def test_pages_up_to_the_limit_are_read(name):
    pages = [OcrPage(595, 842, [])] * limits.MAX_DOCUMENT_PAGES
    assert len(read(OCR_FORMATS[name](pages))) == len(pages)


def own_document(pages):
    return json.dumps({"pages": [{"width": 1, "height": 1}] * len(pages)})


@pytest.mark.parametrize("write", [*OCR_FORMATS.values(), own_document])
def test_too_many_pages_are_refused_without_being_built(write):
    data = write([OcrPage(595, 842, [])] * 40_000).encode()
    tracemalloc.start()
    message = refusal(data, ErrorCode.LIMIT_EXCEEDED)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert "too many pages" in message
    assert peak < 3 * len(data) + 2**21


@pytest.mark.parametrize(
    ("name", "mark", "number"),
    [
        ("Textract", '"BlockType": "PAGE"', '"Page": {}'),
        ("Azure", '"unit": "pixel"', '"pageNumber": {}'),
        ("Azure", '"unit": "pixel"', '"page": {}'),
        ("Document AI", '"height": 842}', '"pageNumber": {}'),
    ],
)
def test_a_later_part_of_a_services_job_is_refused(name, mark, number):
    first, third = (
        OCR_FORMATS[name]([PAGE]).replace(mark, f"{mark}, {number.format(n)}") for n in (1, 3)
    )
    assert dict(words(first)) == BOXES
    assert "pages are missing" in refusal(third)


@pytest.mark.parametrize(
    ("name", "first", "later"),
    [
        ("docTR", '"dimensions"', '"page_idx": 2, "dimensions"'),
        ("Tesseract TSV", "\n1\t1\t", "\n1\t3\t"),
        ("hOCR", "595 842", "595 842; ppageno 2"),
        ("ALTO", "<Page", '<Page PHYSICAL_IMG_NR="3"'),
    ],
)
def test_a_later_page_from_an_engine_asks_for_review(name, first, later):
    text = OCR_FORMATS[name]([PAGE])
    assert read(text)[0][1].review_reasons == ()
    assert read(text.replace(first, later))[0][1].review_reasons == ("missing_pages",)


def test_words_past_the_limit_are_refused():
    run = Outline("a " * (limits.MAX_PAGE_WORDS + 1), rectangle(0, 0, 500, 10))
    text = OCR_FORMATS["Azure"]([OcrPage(595, 842, [run])])
    assert "words on one page" in refusal(text, ErrorCode.LIMIT_EXCEEDED)


def test_a_page_of_size_zero_is_refused():
    assert "no size" in refusal(OCR_FORMATS["ALTO"]([OcrPage(0, 842, PAGE.words)]))


@pytest.mark.parametrize(
    "content",
    [
        {"pages": [{"width": 1, "height": 1, "words": [{"text": "Blocks", "box": [0, 0, 1, 1]}]}]},
        {"status": "new", "result": None, "pages": [{"width": 1, "height": 1, "words": []}]},
        {"pages": [{"width": 1, "height": 1}]},
        {"pages": []},
        {"pages": 3},
        [],
        [1, 2],
        '{"pages": [{"width": 1, "hei',
        "[" * 100_000,
        "<html><body>An invoice</body></html>",
        "level,page\n1,2",
        b"\xff\xfe\xfd",
        b"",
    ],
    ids=lambda content: repr(content)[:30],
)
def test_other_content_is_left_to_other_readers(content):
    assert read(content) is None
