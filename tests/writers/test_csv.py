import csv

import pytest
from msgspec.structs import replace

from tests.writers.outcomes import DOUBTFUL, FAILED, INVOICE, field, with_fields, write
from tokengrid.schema import Schema
from tokengrid.writers import Format


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return [{k: v for k, v in row.items() if v} for row in csv.DictReader(stream)]


def test_each_document_and_each_line_item_has_a_row(tmp_path):
    documents = rows(write(Format.CSV, tmp_path / "out.csv", [INVOICE, DOUBTFUL, FAILED]))
    assert [row["status"] for row in documents] == ["ok", "needs_review", "failed"]
    assert (documents[0]["invoice_date"], documents[0]["total"]) == ("2024-03-01", "-1234.50")
    assert documents[1]["failed_checks"] == "totals_add_up"
    assert documents[2]["error_code"] == "encrypted_pdf"
    assert rows(tmp_path / "out.line_items.csv")[:2] == [
        {"source": "invoice.pdf", "line": "1", "description": "'=1+1", "amount": "-5.00"},
        {"source": "invoice.pdf", "line": "2", "description": "Bolt", "tax_rate": "19"},
    ]


@pytest.mark.parametrize("text", ["=1+1", "+1+1", "-1+1", "@SUM(A1)", " =1"])
def test_text_cannot_start_a_formula(text, tmp_path):
    [row] = rows(write(Format.CSV, tmp_path / "out.csv", [with_fields(vendor_name=text)]))
    assert row["vendor_name"] == f"'{text}"


def test_columns_follow_a_users_schema_even_where_names_clash(tmp_path):
    schema = Schema({"weight": "amount", "status": "text"})
    outcome = with_fields(weight="0.0000001", status='paid, "in full"')
    [row] = rows(write(Format.CSV, tmp_path / "out.csv", [outcome], schema))
    assert (row["weight"], row["status"]) == ("0.0000001", "ok")
    assert row["field.status"] == 'paid, "in full"'


def test_results_of_the_default_model_give_the_same_file_without_its_schema(tmp_path):
    known = write(Format.CSV, tmp_path / "known.csv", [INVOICE, FAILED])
    unknown = write(Format.CSV, tmp_path / "unknown.csv", [INVOICE, FAILED], schema=None)
    assert known.read_bytes() == unknown.read_bytes()


def test_control_characters_do_not_reach_a_cell(tmp_path):
    outcome = replace(with_fields(vendor_name="\t=1\0\x1b[2J\u202e"), source="a\nb\x07.pdf")
    [row] = rows(write(Format.CSV, tmp_path / "out.csv", [outcome]))
    assert (row["source"], row["vendor_name"]) == ("a b\ufffd.pdf", "' =1\ufffd\ufffd[2J\ufffd")


@pytest.mark.parametrize(
    ("kind", "sign", "signed"),
    [
        ("credit_note", "", "-"),
        ("credit_note", "-", "-"),
        ("invoice", "", ""),
        ("invoice", "-", "-"),
    ],
)
def test_a_credit_note_counts_as_negative_however_it_was_printed(kind, sign, signed, tmp_path):
    tax = {"rate": field("19"), "base": field(f"{sign}100.00"), "amount": field(f"{sign}19.00")}
    outcome = replace(with_fields(total=f"{sign}119.00"), document_type=kind, taxes=[tax])
    [row] = rows(write(Format.CSV, tmp_path / "out.csv", [outcome]))
    assert (row["total"], row["signed_total"]) == (f"{sign}119.00", f"{signed}119.00")
    [row] = rows(tmp_path / "out.taxes.csv")
    assert (row["rate"], row["amount"]) == ("19", f"{sign}19.00")
    assert (row["signed_base"], row["signed_amount"]) == (f"{signed}100.00", f"{signed}19.00")


def test_part_and_pages_join_the_sheets(tmp_path):
    outcome = replace(INVOICE, part="a.pdf", page_range=(3, 4), taxes=[{"rate": field("7")}])
    write(Format.CSV, tmp_path / "out.csv", [outcome])
    for path in tmp_path.iterdir():
        assert {(r["part"], r["first_page"], r["last_page"]) for r in rows(path)} == {
            ("a.pdf", "3", "4")
        }


def test_a_renamed_total_is_signed_by_the_schema_in_the_result(tmp_path):
    schema = Schema({"gross": "amount"}, likes={"gross": "total"})
    outcome = replace(with_fields(gross="5.00"), document_type="credit_note", schema=schema)
    [row] = rows(write(Format.CSV, tmp_path / "out.csv", [outcome], schema=None))
    assert row["signed_total"] == "-5.00"
