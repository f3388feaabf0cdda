import json

import pytest

from benchmarks.ocr_files import textract
from tests.readers.formats.samples import PAGE, read, refusal, words


def field(text, left, top, width, height=0.02, page=1):
    box = {"Left": left, "Top": top, "Width": width, "Height": height}
    return {"PageNumber": page, "ValueDetection": {"Text": text, "Geometry": {"BoundingBox": box}}}


def expense(*fields):
    return {"ExpenseDocuments": [{"SummaryFields": list(fields)}]}


def test_a_job_saved_as_a_list_of_responses_is_one_document():
    blocks = json.loads(textract([PAGE, PAGE]))["Blocks"]
    responses = [{"Blocks": blocks[:3], "NextToken": "t"}, {"Blocks": blocks[3:]}]
    assert read(responses) == read(textract([PAGE, PAGE]))


def test_the_first_part_of_a_job_is_refused():
    assert "NextToken" in refusal({**json.loads(textract([PAGE])), "NextToken": "t"})


def test_a_response_with_fewer_pages_than_its_job_is_refused():
    response = {**json.loads(textract([PAGE])), "DocumentMetadata": {"Pages": 3}}
    assert "1 of the document's 3 pages" in refusal(response)


def test_a_page_without_the_words_that_its_lines_name_is_refused():
    blocks = json.loads(textract([PAGE]))["Blocks"]
    blocks.append({"BlockType": "LINE", "Relationships": [{"Type": "CHILD", "Ids": ["w"]}]})
    assert "words are missing" in refusal({"Blocks": blocks})
    blocks[1]["Id"] = "w"
    assert words({"Blocks": blocks}) == words(textract([PAGE]))


def test_an_unfinished_job_is_refused():
    assert "not succeeded" in refusal({"JobStatus": "IN_PROGRESS"})


def test_an_expense_response_is_read_from_its_blocks_where_it_has_them():
    document = {**json.loads(textract([PAGE])), "SummaryFields": [field("other", 0, 0, 0.1)]}
    assert read({"ExpenseDocuments": [document]}) == read(textract([PAGE]))


def test_overlapping_expense_fields_give_each_word_once():
    cells = [field("2", 0.5, 0.5, 0.02), field("Bolt", 0.2, 0.5, 0.1), field("2", 0.5, 0.6, 0.02)]
    row = field("X7 Bolt 2 2", 0.1, 0.5, 0.6)
    items = [{"LineItems": [{"LineItemExpenseFields": [row, *cells, cells[1]]}]}]
    found = words({"ExpenseDocuments": [{"LineItemGroups": items}]})
    assert sorted(text for text, _ in found) == ["2", "2", "2", "Bolt", "X7"]
    assert dict(found)["Bolt"][0] == pytest.approx(0.2 * 595)


def test_an_expense_field_of_two_lines_is_set_on_two_lines():
    found = dict(words(expense(field("Main Street\nLeeds", 0.1, 0.1, 0.2, height=0.04))))
    assert found["Main"][2] < found["Street"][0]
    assert found["Leeds"][:2] == pytest.approx((found["Main"][0], found["Main"][3]))


def test_expense_fields_keep_their_pages():
    pages = read(expense({"ValueDetection": {"Text": ""}}, field("Total", 0.1, 0.1, 0.1, page=3)))
    assert [len(page.words) for page, _ in pages] == [0, 0, 1]


def test_an_absurd_page_number_is_refused():
    assert "page number" in refusal(expense(field("Total", 0.1, 0.1, 0.1, page=10**9)))


@pytest.mark.parametrize("damage", [("WORD", "word"), ('"Text"', '"text"')])
def test_a_damaged_word_is_refused_not_skipped(damage):
    assert "Textract" in refusal(textract([PAGE]).replace(*damage, 1))
