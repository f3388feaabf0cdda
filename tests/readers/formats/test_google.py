import json
import re

import pytest

from benchmarks.ocr_files import document_ai, vision
from tests.readers.formats.samples import PAGE, read, refusal, words
from tokengrid.readers.formats.outlines import OcrPage, Outline, rectangle

SIZE = {"width": 200, "height": 100}
JOINED = [("Pay", (0, 0, 30, 10)), ("$1.00", (40, 0, 90, 10))]


def polygon(x0, x1):
    """Zeros are left out, as Google does."""
    points = [{"x": x / 200, "y": y / 100} for x, y in rectangle(x0, 0, x1, 10)]
    return {"normalizedVertices": [{k: v for k, v in point.items() if v} for point in points]}


TOKENS = [polygon(0, 30), polygon(40, 50), polygon(50, 90)]


def vision_response(symbols, text=""):
    found = [{"boundingBox": box, "symbols": s} for box, s in zip(TOKENS, symbols, strict=True)]
    page = {**SIZE, "blocks": [{"paragraphs": [{"words": found}]}]}
    return {"fullTextAnnotation": {"pages": [page], "text": text}}


def test_document_ai_tokens_with_no_space_between_are_one_word():
    segments = [
        {"endIndex": "4"},
        {"startIndex": 4, "endIndex": 5},
        {"startIndex": 5, "endIndex": 10},
    ]
    tokens = [
        {"layout": {"textAnchor": {"textSegments": [segment]}, "boundingPoly": box}}
        for segment, box in zip(segments, TOKENS, strict=True)
    ]
    document = {"text": "Pay $1.00\n", "pages": [{"dimension": SIZE, "tokens": tokens}]}
    assert words(document) == words({"document": document}) == JOINED


def test_vision_words_with_no_break_between_are_one_word():
    space = {"detectedBreak": {"type": "SPACE"}}
    symbols = [[{"text": "Pay", "property": space}], [{"text": "$"}], [{"text": "1.00"}]]
    assert words(vision_response(symbols)) == JOINED


def test_vision_words_without_symbols_are_spelt_from_the_page_text():
    annotations = [{"description": text} for text in ("Pay", "", "1.00")]
    response = {**vision_response([[], [], []], "Pay $1.00\n"), "textAnnotations": annotations}
    assert words(response) == JOINED


@pytest.mark.parametrize("write", [document_ai, vision])
def test_keys_in_snake_case_are_read_and_text_is_left_alone(write):
    page = OcrPage(595, 842, [Outline('a_b":', rectangle(0, 0, 50, 10))])
    snake = re.sub(r'"\w+":', lambda key: re.sub("(?=[A-Z])", "_", key[0]).lower(), write([page]))
    assert words(snake) == [('a_b":', (0, 0, 50, 10))]


@pytest.mark.parametrize("key", ["detected_break", "detectedBreak"])
def test_vision_is_read_as_its_sdk_saves_it(key):
    saved = vision([PAGE]).replace('"detectedBreak": {"type": "SPACE"', f'"{key}": {{"type_": 1')
    assert "type_" in saved
    assert words(saved) == words(json.dumps(saved)) == words(vision([PAGE]))


def test_a_break_may_come_before_its_symbol():
    before = {"detectedBreak": {"type": "SPACE", "isPrefix": True}}
    symbols = [[{"text": "Pay"}], [{"text": "$", "property": before}], [{"text": "1.00"}]]
    assert words(vision_response(symbols)) == JOINED


def shard(*numbers, total=0):
    [response] = json.loads(vision([PAGE]))["responses"]
    responses = [{**response, "context": {"pageNumber": number}} for number in numbers]
    return {"responses": responses, "totalPages": total}


@pytest.mark.parametrize("part", [shard(21, 22), shard(1, 3), [shard(1, 2), shard(5, 6)]])
def test_a_vision_job_whose_page_numbers_skip_is_refused(part):
    assert "pages are missing" in refusal(part)


def test_the_first_pages_of_a_longer_file_are_refused():
    assert "2 of the document's 7 pages" in refusal({"responses": [shard(1, 2, total=7)]})


def test_a_list_of_all_of_a_vision_jobs_shards_is_one_document():
    assert len(read([shard(1, 2, total=3), shard(3, total=3)])) == 3


def test_one_shard_of_a_document_is_refused():
    shard = {**json.loads(document_ai([PAGE])), "shardInfo": {"shardCount": "2"}}
    assert "shard" in refusal(shard)


def test_a_document_without_its_text_is_refused():
    assert "outside" in refusal({**json.loads(document_ai([PAGE])), "text": ""})


def test_a_failed_vision_request_is_refused():
    assert "status 3" in refusal({"responses": [{"error": {"code": 3}}]})


def test_an_empty_vision_response_is_a_blank_page():
    pages = read({"responses": [{}, *json.loads(vision([PAGE]))["responses"]]})
    assert [len(page.words) for page, _ in pages] == [0, len(PAGE.words)]
