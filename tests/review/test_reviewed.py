import csv
from pathlib import Path

import pytest
from msgspec.structs import replace

from tests.cli.test_convert import convert
from tests.review.invoices import invoice, misread, save, values
from tokengrid.errors import TokengridError
from tokengrid.result import Failure, Field
from tokengrid.review import read_reviewed
from tokengrid.review.changes import Confirm, Reject, SetField, SetRows
from tokengrid.review.corrections import Corrections
from tokengrid.review.keys import key_of

WRONG = misread(invoice(), "total", value="1.55")
TOTAL = SetField("total", Field("1005,55", "1005.55", 1, "corrected", None, None))


def work(outcome, *changes):
    corrections = Corrections(Path("r.jsonl"))
    for change in changes:
        corrections.add(key_of(outcome), lambda change=change: change)


def read(*outcomes):
    return list(read_reviewed(save(*outcomes)))


def rows(name):
    with Path(name).open(encoding="utf-8-sig") as lines:
        return list(csv.DictReader(lines))


def test_a_changed_invoice_is_checked_again_and_waits_to_be_confirmed():
    work(WRONG, TOTAL)
    [result] = read(WRONG)
    assert "check_failed:totals" in WRONG.review_reasons
    assert (result.review_reasons, result.confirmed) == (["unconfirmed"], None)
    work(WRONG, Confirm(WRONG))
    [result] = read(WRONG)
    assert (result.needs_review, result.confirmed.by) == (False, "clerk")


def test_a_new_extraction_changes_only_what_no_person_has_touched_or_confirmed():
    again = misread(misread(WRONG, "total", value="7"), "invoice_number", value="R-7")
    work(WRONG, TOTAL)
    assert values(read(again)[0].fields).items() >= {
        ("total", "1005.55"),
        ("invoice_number", "R-7"),
    }
    work(WRONG, Confirm(WRONG))
    assert values(read(again)[0].fields) == values(invoice().fields)


def test_a_new_extraction_with_other_rows_cannot_move_a_correction_to_another():
    bolts, nuts = WRONG.line_items
    work(WRONG, SetRows("line_items", 0, 1, [], seen=[bolts, nuts]))
    [result] = read(replace(WRONG, line_items=[nuts, bolts, bolts]))
    assert result.line_items == [nuts]


def test_work_follows_a_file_to_its_new_name_and_not_a_name_to_another_file():
    work(WRONG, TOTAL, Confirm(WRONG))
    other, moved = read(replace(WRONG, sha256="0" * 64), replace(WRONG, source="/new/b.pdf"))
    assert (other.fields["total"].value, other.confirmed) == ("1.55", None)
    assert (moved.fields["total"].value, moved.source) == ("1005.55", "/new/b.pdf")


@pytest.mark.parametrize("place", [{"part": "b.pdf"}, {"page_range": (2, 2)}])
def test_work_that_fits_no_invoice_is_reported(place):
    work(WRONG, TOTAL)
    with pytest.warns(UserWarning, match=r"corrections to a\.pdf are kept but not used"):
        assert read(replace(WRONG, **place)) == [replace(WRONG, **place)]


def test_of_two_identical_files_one_is_booked_however_they_are_moved():
    copy = replace(WRONG, source="copy.pdf")
    work(copy, Reject("duplicate"))
    work(WRONG, Confirm(WRONG))
    assert [isinstance(outcome, Failure) for outcome in read(copy, WRONG)] == [True, False]
    moved = [replace(WRONG, source=name) for name in ("x.pdf", "y.pdf")]
    assert [isinstance(outcome, Failure) for outcome in read(*moved)] == [False, True]
    with pytest.warns(UserWarning, match="copy.pdf"):
        assert read(moved[1])[0].confirmed


def test_convert_says_who_confirmed_and_books_nothing_of_a_rejected_invoice():
    duplicate, untouched = invoice("b.pdf"), invoice("c.pdf")
    save(WRONG, duplicate, untouched)
    work(WRONG, TOTAL, Confirm(WRONG))
    work(duplicate, Reject("duplicate"))
    assert convert("--out", "o.csv").exit_code == 0
    columns = ("status", "total", "signed_total", "confirmed", "confirmed_by")
    assert [[row[name] for name in columns] for row in rows("o.csv")] == [
        ["ok", "1005.55", "1005.55", "yes", "clerk"],
        ["rejected", "", "", "no", ""],
        ["ok", "1005.55", "1005.55", "no", ""],
    ]
    assert {row["source"] for row in rows("o.line_items.csv")} == {"a.pdf", "c.pdf"}


def test_convert_does_not_overwrite_the_corrections():
    save(WRONG)
    work(WRONG, TOTAL)
    with pytest.raises(TokengridError, match="is an input"):
        convert("--out", "r.corrections.jsonl", "--overwrite")
