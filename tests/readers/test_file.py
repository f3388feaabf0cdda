import codecs
import hashlib
import json
import os

import pytest

from tests.readers.drawing import texts
from tokengrid.errors import DocumentError
from tokengrid.readers import read_file
from tokengrid.readers.limits import MAX_FILE_BYTES

PAGE = {"width": 10, "height": 10, "words": [{"text": "%PDF-1", "box": [1, 1, 5, 2]}]}
DOCUMENT = json.dumps({"id": "a-17", "pages": [PAGE]})


@pytest.mark.parametrize("start", [b"", codecs.BOM_UTF8, b"\r\n"])
def test_document_json_is_read_as_it_is(read, start):
    reading = read(start + DOCUMENT.encode())
    assert (reading.document.id, texts(reading)) == ("a-17", ["%PDF-1"])
    assert reading.sha256 == hashlib.sha256(start + DOCUMENT.encode()).hexdigest()


def test_ocr_output_is_recognised(read):
    rows = ["1 1 0 0 0 0 0 0 600 800 -1 ", "5 1 1 1 1 1 10 10 50 12 96 Total"]
    assert texts(read("\n".join(rows).replace(" ", "\t").encode())) == ["Total"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty_file"),
        (b" \r\n", "empty_file"),
        (b"Dear customer", "unsupported_format"),
        (b"PK\x03\x04", "ZIP"),
        (b"PK\x03\x04 stored %PDF-1.4", "ZIP"),
        (DOCUMENT.encode("utf-16"), "save it as UTF-8"),
        (DOCUMENT[:-9].encode(), "invalid_json"),
        (DOCUMENT.replace('"width": 10,', "").encode(), "missing required field `width`"),
    ],
)
def test_what_is_no_document_is_refused_with_its_cause(refusal, data, cause):
    assert cause in refusal(data)


def test_a_missing_file_and_a_pipe_are_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name, cause in [("absent", "No such file"), ("pipe", "not a regular file")]:
        with pytest.raises(DocumentError, match=cause):
            read_file(tmp_path / name)


def test_too_many_bytes_are_refused(tmp_path):
    with (tmp_path / "large").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(DocumentError, match="bytes; the limit is"):
        read_file(tmp_path / "large")


def test_a_name_that_is_not_utf8_still_gives_a_source_that_json_can_hold(tmp_path):
    path = tmp_path / os.fsdecode(b"M\xfcller.json")
    path.write_text(DOCUMENT)
    assert read_file(path).source.encode().endswith(rb"M\xfcller.json")
