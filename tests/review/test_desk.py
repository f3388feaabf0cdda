import pytest
from msgspec.structs import replace

from tests.review.invoices import invoice, misread, printed, save
from tokengrid.decoding.review import recheck
from tokengrid.review.actions import Confirm, Enter, RefusedError, RemoveRow
from tokengrid.review.changes import Reject
from tokengrid.review.desk import Desk
from tokengrid.review.export import export
from tokengrid.review.places import Place
from tokengrid.schema import Schema
from tokengrid.writers import Format

TOTAL = Place("total")


def test_a_second_tool_cannot_change_a_row_or_value_that_it_has_not_seen():
    results = save(invoice())
    first, second = Desk(results), Desk(results)
    first.act(0, 0, RemoveRow("line_items", 0))
    first.act(0, 1, Enter(TOTAL, "5", was="1005.55"))
    amount = Enter(Place("amount", "line_items", 0), "7", was="800.00")
    for action in (amount, RemoveRow("line_items", 0), Enter(TOTAL, "7", "1005.55"), Confirm()):
        with pytest.raises(RefusedError, match="another window"):
            second.act(0, 0, action)
    assert second.form(0) == first.form(0)


def test_a_typed_value_keeps_its_box_only_if_it_is_the_one_printed_there():
    desk = Desk(save(invoice()))
    desk.act(0, 0, Enter(TOTAL, "1005,55", was="1005.55"))
    assert desk.reviewed()[0].fields["total"].box == invoice().fields["total"].box
    desk.act(0, 1, Enter(TOTAL, "7", was="1005.55"))
    assert desk.reviewed()[0].fields["total"].box is None


def test_a_change_to_a_confirmed_invoice_has_to_be_confirmed_again():
    desk = Desk(save(invoice()))
    desk.act(0, 0, Confirm())
    desk.act(0, 1, Enter(Place("vendor_tax_id"), "", was="DE136695976"))
    [result] = desk.reviewed()
    assert "vendor_tax_id" not in result.fields
    assert (result.confirmed, desk.form(0).line.state) == (None, "open")


def test_duplicates_are_the_same_file_or_vendor_and_number_until_one_is_rejected():
    unnumbered = replace(invoice("c.pdf"), fields={})
    same_tax_id = invoice("b.pdf", vendor="Nordlicht")
    other_pages = replace(unnumbered, page_range=(2, 2))
    desk = Desk(save(invoice(), same_tax_id, unnumbered, unnumbered, other_pages))
    assert [line.duplicate for line in desk.overview().lines] == [True] * 4 + [False]
    desk.act(0, 0, Confirm())
    assert "confirmed already" in desk.form(1).warning
    desk.act(3, 0, Reject("duplicate"))
    assert [line.duplicate for line in desk.overview().lines] == [True] * 2 + [False] * 3


def test_a_schema_of_ones_own_is_listed_and_doubted_by_its_roles():
    schema = Schema({"gross": "amount", "site": "text"}, likes={"gross": "total"})
    fields = {"gross": printed("7,00", 1, 1), "site": printed("Kiel", 1, 20)}
    own = misread(replace(invoice(), schema=schema, fields=fields), "gross", confidence=0.01)
    form = Desk(save(own)).form(0)
    assert form.line.total == "7.00"
    assert [column.label for group in form.groups for column in group.columns] == ["Site", "Gross"]
    assert [doubt.places for doubt in form.doubts] == [[Place("gross")]]


def test_a_tax_that_does_not_fit_its_rate_is_pointed_at():
    tax = {"rate": "20", "base": "845,00", "amount": "160,55"}
    taxed = replace(invoice(), taxes=[{name: printed(text, 1, 1) for name, text in tax.items()}])
    [doubt] = Desk(save(recheck(taxed))).form(0).doubts
    assert doubt.text == "In tax line 1, the tax is 8.45 less than its rate gives."
    assert doubt.places == [Place("amount", "taxes", 0)]


def test_an_export_replaces_no_earlier_one_and_is_as_private_as_the_results():
    results = save(invoice())
    results.chmod(0o600)
    files = [file for _ in range(2) for file in export(results, Format.CSV, [invoice()])]
    assert len(set(files)) == 6
    assert {file.stat().st_mode & 0o777 for file in files} == {0o600}
