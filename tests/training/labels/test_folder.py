import json
from datetime import datetime

import openpyxl
import pytest

from tokengrid.document import Hints
from tokengrid.schema import DEFAULT_SCHEMA
from tokengrid.training.labels.folder import read_folder
from tokengrid.training.labels.label import LabelError
from tokengrid.training.labels.schema_file import SchemaFile

CLEAN = """document,invoice_number,invoice_date,total,due_date,description,amount
a.pdf,007,2024-03-04,1234.50,-,"Bolts, long",1200.00
a.pdf,007,2024-03-04,1234.50,-,Nuts,34.50
b.pdf,R-2,2024-03-25,-5.00,,,
"""
EXPECTED = {
    "a.pdf": (
        {
            "invoice_number": ["007"],
            "invoice_date": ["2024-03-04"],
            "total": ["1234.50"],
            "due_date": [],
        },
        [
            {"description": ["Bolts, long"], "amount": ["1200.00"]},
            {"description": ["Nuts"], "amount": ["34.50"]},
        ],
    ),
    "b.pdf": (
        {"invoice_number": ["R-2"], "invoice_date": ["2024-03-25"], "total": ["-5.00"]},
        None,
    ),
}


@pytest.fixture(autouse=True)
def documents(tmp_path):
    (tmp_path / "documents").mkdir()
    (tmp_path / "labels").mkdir()
    for name in ("a.pdf", "b.pdf", ".DS_Store"):
        (tmp_path / "documents" / name).touch()


def read(data, sheet=None, hints=None, **labels):
    if sheet:
        (data / "booked.csv").write_text(sheet, "utf-8")
    for name, label in labels.items():
        (data / "labels" / f"{name}.json").write_text(json.dumps(label))
    folder = read_folder(data, SchemaFile(DEFAULT_SCHEMA), None, hints or Hints())
    found = {file.content.name: (one.fields, one.line_items) for file, one in folder.labelled}
    return found, "\n".join(folder.problems)


@pytest.mark.parametrize(
    "sheet",
    [
        CLEAN,
        "\ufeffBooked, in total;;\r\n\r\n"
        "Beleg;Invoice Number;INVOICE DATE;Total ;Due-date;Description;Amount\r\n"
        "C:\\scans\\A.PDF;007;04.03.2024;1.234,50 €;-;Bolts, long;1.200,00\r\n"
        ";;;;;Nuts;34,50\r\n;;;;;;\r\nb;R-2;25.03.24;5,00-;;;\r\n",
        CLEAN.replace("2024-03-04", "3/4/2024").replace("2024-03-25", "3/25/2024"),
        CLEAN.replace(",", "\t").replace('"Bolts\t long"', "Bolts, long"),
        CLEAN.replace("2024-03-04", "45355").replace("1234.50", "1.23450E+03"),
        CLEAN.replace("\n", ",4711\n").replace("amount,4711", "amount,Cost centre"),
        CLEAN + "Total,,,1229.50,,,1234.50\n",
        CLEAN + ",,Summe März,1229.50,,,\n",
        CLEAN + ",,,1229.50,,,\n,,,,,,\n",
        CLEAN.replace("b.pdf", ",,,,,Subtotal,1234.50\nb.pdf"),
    ],
    ids=[
        *("clean", "german", "american", "tabs", "unformatted", "extra column"),
        *("totals", "totals with a caption", "bare totals", "subtotals"),
    ],
)
def test_a_spreadsheet_as_people_save_it_reads_like_a_clean_one(tmp_path, sheet):
    assert read(tmp_path, sheet) == (EXPECTED, "")


def test_a_workbook_gives_its_typed_cells_from_all_sheets(tmp_path):
    book = openpyxl.Workbook()
    for row in (["March"], ["File", "Invoice date", "Total", "Invoice number"]):
        book.active.append(row)
    book.active.append(["a.pdf", datetime(2024, 3, 4), 0.1 + 0.2, 20240017])
    items = book.create_sheet()
    items.append(["File", "Tax rate", "Quantity"])
    items.append(["a.pdf", 0.19, 1.234])
    items["B2"].number_format = "0%"
    book.save(tmp_path / "labels" / "booked.xlsx")
    fields = {"invoice_date": ["2024-03-04"], "total": ["0.3"], "invoice_number": ["20240017"]}
    rows = [{"tax_rate": ["19"], "quantity": ["1.234"]}]
    assert read(tmp_path) == ({"a.pdf": (fields, rows)}, "")


@pytest.mark.parametrize(
    ("column", "cell", "option", "hints", "value"),
    [
        ("due_date", "03/04/2024", "--date-order", Hints(date_order="MDY"), "2024-03-04"),
        ("total", "1.234", "--decimal-mark", Hints(decimal_mark=","), "1234"),
    ],
)
def test_an_ambiguous_cell_is_never_guessed(tmp_path, column, cell, option, hints, value):
    with pytest.raises(LabelError, match=f"row 2: {column} can be read in two ways; give {option}"):
        read(tmp_path, f"file,{column}\na,{cell}\n")
    assert read(tmp_path, hints=hints)[0] == {"a.pdf": ({column: [value]}, None)}


def test_what_a_spreadsheet_loses_is_reported_and_the_rest_is_kept(tmp_path):
    found, problems = read(
        tmp_path,
        "file,total,invoice_nr,iban,tax\na,#DIV/0!,1,1.23E+11,2\nc,1,1,,\n,9,,,\nb,1,50,7,,3\n",
    )
    assert found == {"a.pdf": ({"tax": ["2"]}, None)}
    for cause in (
        "row 2: total is the error of a formula",
        "row 2: iban was rounded",
        "row 3: there is no document 'c'",
        "row 4 names no document",
        "row 5 has more cells",
    ):
        assert cause in problems


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("x.csv", "file,vendor_name\na,Müller".encode("cp1252"), "not UTF-8"),
        ("x.csv", b"a,1\nb,2", "no header row"),
        ("x.csv", b"total,tax\n1,2", "no column with the file names"),
        ("x.csv", b"file,total,Total\na,1,2", "two columns for total"),
        ("x.csv", b"file,total\na,1\na,2", "row 3: total differs"),
        ("x.xlsx", b"PK\x03\x04", "damaged"),
        ("x.txt", b"", "holds neither"),
        ("labels/a.json", b'{"format_version": 2}', "format version 2"),
    ],
)
def test_labels_that_cannot_be_used_are_refused_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(LabelError, match=cause):
        read(tmp_path)


def test_a_label_file_tells_absent_from_unknown_and_may_have_other_keys(tmp_path):
    fields = {"total": ["1.234", "2"], "tax": [], "iban": None, "freight": "", "discount": 1.5}
    found, problems = read(tmp_path, a={"fields": fields, "origin": {}}, b={"line_items": []})
    assert found == {
        "a.pdf": ({"total": ["1.234", "2"], "tax": [], "discount": ["1.5"]}, None),
        "b.pdf": ({}, []),
    }
    assert not problems


def test_a_stray_label_an_unknown_field_and_a_broken_file_are_reported(tmp_path):
    label = {"fields": {"totl": ["1"], "tax": ["2"]}}
    found, problems = read(tmp_path, a=label, b=[1], c=label)
    assert found == {"a.pdf": ({"tax": ["2"]}, None)}
    assert "a.json: unknown field 'totl', which the schema lacks (did you mean total?)" in problems
    assert "b.json is no label" in problems
    assert "c.json: there is no document" in problems


def test_numbers_that_happen_to_be_file_names_are_not_taken_for_them(tmp_path):
    for name in ("1.pdf", "2.pdf"):
        (tmp_path / "documents" / name).touch()
    found, _ = read(tmp_path, "total,scan\n1,a\n2,lost\n")
    assert found == {"a.pdf": ({"total": ["1"]}, None)}


def test_a_label_that_fits_two_documents_goes_to_neither(tmp_path):
    (tmp_path / "documents" / "a.png").touch()
    found, problems = read(tmp_path, a={"fields": {"tax": []}})
    assert not found
    assert "fits both" in problems


def test_a_column_that_is_passed_over_is_named_with_what_it_may_mean(tmp_path):
    (tmp_path / "booked.csv").write_text("file,total,invoice_nr\na,1,7\nb,2,8\n")
    [note] = read_folder(tmp_path, SchemaFile(DEFAULT_SCHEMA), None, Hints()).notes
    assert "'invoice_nr', which the schema lacks (did you mean invoice_number?)" in note


def test_an_item_that_is_named_like_a_total_is_kept(tmp_path):
    found, _ = read(tmp_path, "file,description,amount\na,Oil,1\n,Total Diesel,2\n")
    assert [row["amount"] for row in found["a.pdf"][1]] == [["1"], ["2"]]


@pytest.mark.parametrize("error", ["#N/A", "#REF!", "#GETTING_DATA"])
def test_an_error_cell_of_a_workbook_is_named(tmp_path, error):
    book = openpyxl.Workbook()
    book.active.append(["File", "Vendor name", "Total"])
    book.active.append(["a.pdf", error, 5])
    book.active["B2"].data_type = "e"
    book.save(tmp_path / "booked.xlsx")
    found, problems = read(tmp_path)
    assert found == {"a.pdf": ({"total": ["5"]}, None)}
    assert "row 2: vendor_name is the error of a formula" in problems


def test_a_period_is_read_in_any_spelling(tmp_path):
    sheet = "file,service_period\na,01.03.2024 - 31.03.2024\nb,2024-03-01/2024-03-31\n"
    march = ({"service_period": ["2024-03-01/2024-03-31"]}, None)
    assert read(tmp_path, sheet) == ({"a.pdf": march, "b.pdf": march}, "")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("booked.csv", "file,part,first_page,last_page,total\na,x.pdf,1,2,5\na,x.pdf,3.0,,7\n"),
        (
            "labels/a.json",
            '[{"part": "x.pdf", "page_range": [1, 2], "fields": {"total": "5"}},'
            ' {"part": "x.pdf", "page_range": [3, 3], "fields": {"total": "7"}}]',
        ),
    ],
)
def test_each_invoice_of_a_file_has_a_label_of_its_own(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    labels = read_folder(tmp_path, SchemaFile(DEFAULT_SCHEMA), None, Hints())
    assert [(file.part, one.page_range, one.fields) for file, one in labels.labelled] == [
        ("x.pdf", (1, 2), {"total": ["5"]}),
        ("x.pdf", (3, 3), {"total": ["7"]}),
    ]
    assert [file.content.name for file, _ in labels.unlabelled] == ["b.pdf"]
