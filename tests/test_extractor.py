import msgspec
import pytest

from tokengrid.decoding import Decoder
from tokengrid.document import Document, Page
from tokengrid.errors import ErrorCode
from tokengrid.extractor import Extractor
from tokengrid.training.evaluation.scoring import f1, judge_example
from tokengrid.training.generator import generate

EXAMPLES = [generate(seed) for seed in range(60)]
DOCUMENTS = [example.document for example in EXAMPLES]


@pytest.fixture(scope="module")
def extractor():
    return Extractor(device="cpu")


def test_the_shipped_model_reads_invoices_that_it_was_not_trained_on(extractor):
    judgements = [
        judgement
        for example, result in zip(EXAMPLES, extractor.extract(DOCUMENTS), strict=True)
        for judgement in judge_example(extractor.schema, result, example)
    ]
    assert f1([one for one in judgements if one.tag in extractor.schema.fields]) > 0.92
    assert f1([one for one in judgements if one.tag not in extractor.schema.fields]) > 0.92


def test_a_result_does_not_depend_on_its_neighbours(extractor):
    alone = [extractor.extract([document])[0] for document in DOCUMENTS[:6]]
    assert extractor.extract(DOCUMENTS[:6]) == alone


def test_bad_documents_fail_in_their_place(extractor):
    good = msgspec.json.encode(DOCUMENTS[0])
    bad = [b"{", b'{"pages": 3}', b'{"id": "x", "pages": []}', b'{"a":' + b"[" * 10**5]
    first, *failures, last = extractor.extract([good, *bad, good])
    assert first == last == extractor.extract(DOCUMENTS[:1])[0]
    assert [(failure.error.code, failure.id) for failure in failures] == [
        (ErrorCode.INVALID_JSON, None),
        (ErrorCode.INVALID_DOCUMENT, None),
        (ErrorCode.INVALID_DOCUMENT, "x"),
        (ErrorCode.INVALID_JSON, None),
    ]


def test_a_blank_page_is_no_error_and_no_invoice(extractor):
    [result] = extractor.extract([Document([Page(595, 842)])])
    assert (result.document_type, result.fields, result.needs_review) == ("other", {}, True)


def test_blank_pages_count_in_page_numbers(extractor):
    [result] = extractor.extract([Document([Page(595, 842), DOCUMENTS[0].pages[0]])])
    assert {field.page for field in result.fields.values()} == {2}


def test_a_defect_is_reported_without_the_text_that_it_quotes(extractor, monkeypatch, caplog):
    def broken(self, transcript, prediction):
        raise KeyError(" ".join(transcript.texts))

    monkeypatch.setattr(Decoder, "decode", broken)
    [outcome] = extractor.extract(DOCUMENTS[:1])
    assert outcome.error.code == ErrorCode.INTERNAL
    assert "KeyError" in caplog.text
    assert EXAMPLES[0].fields["invoice_number"] not in caplog.text + outcome.error.message
