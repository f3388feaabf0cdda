import hashlib

import numpy as np
import pytest

from tests.readers.drawing import WORDS, scan
from tokengrid.errors import DocumentError
from tokengrid.readers.ocr import Ocr, models
from tokengrid.readers.ocr.models import FOLDER_VARIABLE, HubFile, best_models
from tokengrid.readers.ocr.quantising import ranges_file

CONTENTS = (b"detector", b"recogniser", b"characters:\n- a\n")
HUB_LAYOUT = ("det_onnx/inference.onnx", "rec_onnx/inference.onnx", "rec_onnx/inference.yml")
OTHER_LAYOUT = ("v6/tiny/det/det.onnx", "v6/tiny/rec/rec.onnx", "v6/tiny/rec/inference.yml")

draft_models = models.draft_models.__wrapped__


@pytest.fixture
def folder(tmp_path, monkeypatch):
    files = [
        HubFile("", "", name, len(content), hashlib.sha256(content).hexdigest())
        for name, content in zip(HUB_LAYOUT, CONTENTS, strict=True)
    ]
    monkeypatch.setattr(models, "TINY_FILES", files)
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    return tmp_path


def fill(folder, layout, contents=CONTENTS):
    for name, content in zip(layout, contents, strict=True):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.replace(b"\n", b"\r\n"))
    return [folder / name for name in layout]


@pytest.mark.parametrize("layout", [HUB_LAYOUT, OTHER_LAYOUT])
def test_the_tiny_models_are_known_by_their_content(folder, layout):
    paths = fill(folder, layout)
    found = draft_models()
    assert [found.detector, found.reader.model, found.reader.settings] == paths


def test_a_named_folder_with_a_wrong_file_is_an_error(folder):
    fill(folder, HUB_LAYOUT, (b"another", *CONTENTS[1:]))
    with pytest.raises(DocumentError, match=f"{FOLDER_VARIABLE} names .* missing or damaged"):
        draft_models()


def test_the_cache_is_used_where_it_is_complete_and_the_installed_models_otherwise(
    folder, monkeypatch
):
    monkeypatch.delenv(FOLDER_VARIABLE)
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))
    assert draft_models().detector == best_models().detector
    detector, *_ = fill(folder / "tokengrid" / "ocr", HUB_LAYOUT)
    assert draft_models().detector == detector


def test_the_installed_recogniser_has_its_ranges():
    assert ranges_file(best_models().reader.model).is_file()


def test_a_draft_of_clean_print_is_right_by_itself():
    words = Ocr("auto", 1, draft=True).read(np.asarray(scan()), 600, 400)
    assert sorted(words.texts) == WORDS
    assert sum(strip.jpeg is not None for strip in words.draft) >= 3
