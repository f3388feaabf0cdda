"""From results and a clerk's corrections to placed labels."""

import zipfile
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

from tests.printed import ENCODER, decode, typeset
from tests.training.labelled import words_of
from tokengrid.readers import File
from tokengrid.result import Field
from tokengrid.review.changes import Confirm, Reject, SetField
from tokengrid.review.corrections import Corrections
from tokengrid.review.keys import key_of
from tokengrid.schema import DEFAULT_SCHEMA
from tokengrid.training.labels.dataset import Source, find_labels, read_dataset
from tokengrid.training.labels.label import LabelError
from tokengrid.training.labels.schema_file import SchemaFile

PAGE = "No. A-1{invoice_number} | Ref 77{purchase_order}\nNets 5.00{total}\nSums 7.00\nPaid 7.00"
PICKED = Field("7.00", "7.00", 1.0, "corrected", 2, (30, 47, 90, 59))


@pytest.fixture(autouse=True)
def archive(tmp_path, monkeypatch):
    """Its member holds four invoices, a page each."""
    monkeypatch.chdir(tmp_path)
    with zipfile.ZipFile("post.zip", "w") as file:
        file.writestr("batch.json", msgspec.json.encode(typeset("\n---\n".join([PAGE] * 4))[0]))


def reviewed(*changes_by_page):
    whole = replace(decode(PAGE), source="post.zip", sha256=File(Path("post.zip")).digest())
    results = [
        replace(whole, part="batch.json", pages=whole.pages * 4, page_range=(page, page))
        for page in range(1, 5)
    ]
    path = Path("results.jsonl")
    path.write_bytes(msgspec.json.Encoder().encode_lines(results))
    for result, changes in zip(results, changes_by_page, strict=True):
        for change in changes:
            step = Confirm(result) if change is Confirm else change
            Corrections(path).add(key_of(result), lambda step=step: step)
    return find_labels(Source(path), SchemaFile(DEFAULT_SCHEMA))


def test_a_confirmed_invoice_is_learnt_from_its_own_pages_with_the_words_that_were_picked():
    corrected = [SetField("total", PICKED), SetField("purchase_order", None), Confirm]
    labels = reviewed([Reject("duplicate")], corrected, [SetField("tax", None)], [])
    dataset = read_dataset(labels, DEFAULT_SCHEMA, ENCODER, "never", most_unlabelled=9)
    [one] = dataset.labelled
    assert one.title == "post.zip: batch.json, page 2"
    # What was removed is absent. What nobody gave, such as the due date, is unknown.
    assert one.label.fields == {"invoice_number": ["A-1"], "purchase_order": [], "total": ["7.00"]}
    tags = [(text, tag) for text, tag, _ in words_of(one.placement.example) if tag != "background"]
    assert tags == [("A-1", "invoice_number"), ("7.00", "total"), ("7.00", "?")]
    assert [other.label.page_range for other in dataset.unlabelled] == [(4, 4)]
    assert "1 invoices that are changed but not confirmed" in labels.notes[0]


def test_a_file_that_has_changed_since_it_was_confirmed_is_named_and_left_out():
    labels = reviewed([Confirm], [], [], [])
    with zipfile.ZipFile("post.zip", "a") as file:
        file.writestr("more.txt", "")
    dataset = read_dataset(labels, DEFAULT_SCHEMA, ENCODER, "never", most_unlabelled=9)
    assert not dataset.labelled
    [problem] = dataset.problems
    assert problem.startswith("post.zip: batch.json, page 1: the file has changed")


def test_results_that_nobody_has_confirmed_teach_nothing():
    with pytest.raises(LabelError, match="no confirmed invoice"):
        reviewed([], [], [], [])
