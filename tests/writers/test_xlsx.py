from datetime import datetime

import openpyxl
import pytest

from tests.writers.outcomes import DOUBTFUL, INVOICE, with_fields, write
from tokengrid.writers import Format, xlsx


def sheets(tmp_path, outcomes):
    """By sheet, its rows as cells by column name."""
    book = openpyxl.load_workbook(write(Format.XLSX, tmp_path / "out.xlsx", outcomes))
    return {
        sheet.title: [
            {name.value: cell for name, cell in zip(sheet[1], row, strict=True)}
            for row in sheet.iter_rows(min_row=2)
        ]
        for sheet in book
    }


def test_numbers_and_dates_are_real_and_identifiers_are_text(tmp_path):
    book = sheets(tmp_path, [INVOICE, DOUBTFUL])
    invoice, doubtful = book["Invoices"]
    assert (invoice["total"].value, invoice["total"].number_format) == (-1234.5, "#,##0.00")
    assert invoice["invoice_date"].value == datetime(2024, 3, 1)
    assert invoice["invoice_number"].value == "00123"
    assert doubtful["due_date"].value == "31.02.2024"
    assert book["Line items"][0]["amount"].value == -5
    assert book["Line items"][1]["tax_rate"].value == 19


@pytest.mark.parametrize("text", ["=1+1", "{=1+1}", "mailto:a", "<r><t>a</t></r>", "1e3"])
def test_text_stays_text(text, tmp_path):
    cell = sheets(tmp_path, [with_fields(vendor_name=text)])["Invoices"][0]["vendor_name"]
    assert (cell.value, cell.data_type, cell.hyperlink) == (text, "s", None)


def test_values_that_excel_would_alter_are_kept_as_text(tmp_path):
    values = {"total": "12345678901234567.89", "due_date": "1899-12-31"}
    [row] = sheets(tmp_path, [with_fields(**values)])["Invoices"]
    assert {name: row[name].value for name in values} == values


def test_rows_past_the_end_of_a_sheet_go_on_in_another(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_ROWS", 4)
    book = sheets(tmp_path, [INVOICE, INVOICE])
    assert {name: len(rows) for name, rows in book.items()} == {
        "Invoices": 2,
        "Line items": 3,
        "Line items 2": 1,
        "Taxes": 0,
    }
    assert book["Line items 2"][0]["description"].value == "Bolt"
