"""The tool as a clerk uses it: the real command, in real Chromium."""

import itertools
import json
import re
from contextlib import ExitStack
from pathlib import Path

import pytest
from msgspec.structs import replace
from openpyxl import load_workbook
from playwright.sync_api import expect

from benchmarks.review_process import Tool, chromium
from tests.review.invoices import WIDTH, digest, invoice, misread, on_paper, printed, save, values
from tests.writers.outcomes import FAILED
from tokengrid.decoding.review import recheck
from tokengrid.review import read_reviewed

MARKUP = '<img src=x onerror="document.title=1"></script>'

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def clerk(browser):
    with ExitStack() as stack:
        yield (one := Clerk(stack.enter_context(browser.new_context()), stack))
    assert one.errors == []


class Clerk:
    def __init__(self, context, stack):
        self._context, self._stack = context, stack
        self._seconds = itertools.count(10**9)
        self.errors = []

    def start(self, *outcomes, at=""):
        if outcomes:
            save(*outcomes)
        self.tool = self._stack.enter_context(Tool(Path("r.jsonl")))
        return self.new_tab(at)

    def new_tab(self, at=""):
        self.page = page = self._context.new_page()
        page.set_viewport_size({"width": 1280, "height": 800})
        page.on("pageerror", self.errors.append)
        page.on("console", lambda line: "Policy" in line.text and self.errors.append(line.text))
        page.goto(self.tool.url + at)
        expect(page.locator("#form :focus, #search:focus")).to_be_visible()
        return page

    def value(self, label):
        return self.page.get_by_label(label, exact=True)

    def type(self, label, text, said="Saved"):
        self.value(label).fill(text)
        self.press("Enter", said)

    def press(self, key, said):
        self.page.evaluate("document.getElementById('status').textContent = ''")
        self.page.keyboard.press(key)
        expect(self.page.get_by_role("status")).to_contain_text(said)

    def confirm(self, number):
        self.page.clock.set_fixed_time(next(self._seconds))
        self.press("Enter", f"Confirmed: {number}")

    def choose(self, words):
        self.page.get_by_role("dialog").get_by_role("button", name=words).click()

    def on_screen(self, x, y):
        """A point of the first page."""
        sheet = self.page.locator(".sheet").first.bounding_box()
        return sheet["x"] + x * sheet["width"] / WIDTH, sheet["y"] + y * sheet["width"] / WIDTH


def saved():
    return list(read_reviewed("r.jsonl"))


def doubtful(source="a.pdf", number="R-1", name="total"):
    return misread(on_paper(invoice(source, number)), name, confidence=0.01)


def test_a_correction_is_in_the_exported_workbook_after_a_kill_and_a_restart(clerk):
    january = misread(on_paper(invoice("jan/invoice.pdf")), "total", value="1.55")
    clerk.start(january, doubtful("feb/invoice.pdf", "R-2"), at="#1")
    clerk.type("Total", "1.005,55")
    clerk.confirm("R-1")
    clerk.type("Vendor", "Südwind AG")
    clerk.tool.process.kill()
    clerk.tool.process.wait()
    clerk.type("Tax", "1", said="Not saved: The review tool has stopped")

    page = clerk.start()
    page.get_by_role("button", name="Export").click()
    clerk.choose("Excel workbook")
    expect(page.get_by_role("dialog")).to_contain_text("r.reviewed-1.xlsx")
    with page.expect_download() as download:
        clerk.choose("Download a copy")
    assert download.value.path().read_bytes() == Path("r.reviewed-1.xlsx").read_bytes()
    header, *rows = load_workbook("r.reviewed-1.xlsx")["Invoices"].values
    columns = [header.index(name) for name in ("source", "vendor_name", "total", "confirmed")]
    assert [[row[at] for at in columns] for row in rows] == [
        ["jan/invoice.pdf", "Nordlicht Werkzeug GmbH", 1005.55, "yes"],
        ["feb/invoice.pdf", "Südwind AG", 1005.55, "no"],
    ]


def test_a_double_click_on_a_value_whose_box_is_off_screen_edits_that_value(clerk):
    page = clerk.start(doubtful(), at="#1")
    page.set_viewport_size({"width": 853, "height": 533})  # 1280 x 800 at 150%
    # Saving this as the first click leaves it adds reasons above the form.
    clerk.value("Subtotal").fill("1")
    target = clerk.value("Vendor tax ID")
    target.evaluate("input => input.scrollIntoView({block: 'center'})")
    place = target.bounding_box()
    page.mouse.click(place["x"] + 20, place["y"] + 10)
    expect(page.locator("#doubts")).to_contain_text("844.00 more")
    expect(page.get_by_label("Page 2").locator(".focus rect")).to_be_in_viewport()
    page.mouse.click(place["x"] + 20, place["y"] + 10, click_count=2)
    page.keyboard.type("DE123")
    clerk.press("Enter", "Saved")
    assert target.bounding_box() == place
    changed = {"vendor_tax_id": "DE123", "subtotal": "1"}
    assert values(saved()[0].fields) == values(invoice().fields) | changed
    target.evaluate("input => input.parentNode.scrollIntoView({block: 'end'})")
    page.locator("#form").evaluate("form => form.scrollBy(0, -45)")
    at_the_edge = target.bounding_box()
    for x in (-50, 20):  # on its name, and on itself
        target.blur()
        page.mouse.click(at_the_edge["x"] + x, at_the_edge["y"] + 12)
        expect(target).to_be_focused()
        assert target.bounding_box() == at_the_edge
    assert page.evaluate("document.body.scrollWidth <= innerWidth")
    expect(page.get_by_role("button", name="Confirm")).to_be_in_viewport(ratio=1)


def test_work_survives_a_reload_and_two_tabs_and_can_be_undone(clerk):
    first = clerk.start(doubtful(), at="#1")
    clerk.type("Invoice number", "PO#7")
    first.reload()
    expect(clerk.value("Invoice number")).to_have_value("PO#7")
    second = clerk.new_tab("#1")
    clerk.type("Vendor", "Südwind AG")
    clerk.page = first
    clerk.type("Due date", "1 April 2025")
    expect(clerk.value("Vendor")).to_have_value("Südwind AG")
    expected = {"invoice_number": "PO#7", "vendor_name": "Südwind AG", "due_date": "2025-04-01"}
    assert values(saved()[0].fields).items() >= expected.items()

    clerk.page = second
    clerk.press("Enter", "Not saved: This invoice was changed in another window")
    expect(clerk.value("Due date")).to_have_value("2025-04-01")
    for _ in expected:
        clerk.press("Control+z", "Undone")
    assert saved() == [doubtful()]


def test_nothing_shows_as_saved_or_exported_unless_it_is_on_disk(clerk):
    page = clerk.start(doubtful(), at="#1")
    Path("r.corrections.jsonl").mkdir()
    clerk.type("Total", "7", said="Not saved: cannot write r.corrections.jsonl")
    expect(clerk.value("Total")).to_have_attribute("aria-invalid", "true")
    Path("r.corrections.jsonl").rmdir()
    clerk.press("Enter", "Saved")
    Path(".r.reviewed-1.csv.unfinished").mkdir()
    page.keyboard.press("Alt+s")
    clerk.choose("CSV files")
    expect(page.get_by_role("status")).to_contain_text("Not exported: cannot write")
    assert not list(Path().glob("*.csv"))


def test_a_right_invoice_takes_one_key_and_opens_at_its_doubt(clerk):
    doubts = {"total": "Total", "invoice_date": "Invoice date", "vendor_tax_id": "Vendor tax ID"}
    page = clerk.start(*(doubtful(f"{at}.pdf", f"R-{at}", name) for at, name in enumerate(doubts)))
    page.keyboard.press("Enter")
    for at, label in enumerate(doubts.values()):
        expect(page.locator("#progress")).to_have_text(f"{at} done, {3 - at} to review")
        expect(clerk.value(label)).to_be_focused()
        expect(page.locator("#doubts")).to_have_text(f"The {label.lower()} is uncertain.")
        expect(page.locator(".focus rect")).to_be_in_viewport()
        clerk.confirm(f"R-{at}")
        if at == 0:
            page.keyboard.press("Enter")  # At the same instant, this is a slip of the finger.
            clerk.press("Control+z", "Undone")
            assert not any(result.confirmed for result in saved())
            clerk.confirm("R-0")
    expect(page.get_by_text("Nothing is left to review")).to_be_visible()
    assert all(result.confirmed for result in saved())


def test_values_are_read_in_any_spelling_and_checked_at_once(clerk):
    page = clerk.start(doubtful(), at="#1")
    clerk.type("Invoice date", "2014-02-30", said="Not saved: There is no such date")
    page.get_by_role("button", name="Confirm").click()
    expect(page.get_by_role("status")).to_contain_text("Correct this value first")
    page.keyboard.press("Escape")
    expect(clerk.value("Invoice date")).to_have_value("2025-03-14")

    clerk.type("Due date", "04/05/2025", said="two ways")
    clerk.choose("4 May 2025")
    expect(clerk.value("Due date")).to_have_value("2025-05-04")

    clerk.type("Total", "1.050,55")
    expect(page.locator("#doubts")).to_have_text(
        "The total is 45.00 more than the other amounts give (subtotal, tax)."
    )
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("A check still fails")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_be_hidden()
    clerk.type("Total", "1 005.55 €")
    expect(page.locator("#doubts")).to_contain_text("No check fails")
    assert not saved()[0].confirmed


def test_rows_columns_taxes_and_the_type_are_changed_by_keyboard(clerk):
    right = on_paper(invoice())
    stray = {name: printed("3", 300, 260) for name in ("quantity", "unit_price", "amount")}
    page = clerk.start(recheck(replace(right, line_items=[stray, *right.line_items])), at="#1")
    expect(page.locator("#doubts li")).to_have_text(
        [
            "The subtotal is 3.00 less than the sum of the line items.",
            "In line 1, the amount is 6.00 less than quantity times price.",
        ]
    )
    assert "_" not in page.locator("body").inner_text()
    page.keyboard.press("Alt+n")
    expect(clerk.value("Amount, line 1")).to_be_focused()
    clerk.press("Alt+x", "Saved")
    expect(page.locator("#doubts")).to_contain_text("No check fails")
    page.keyboard.press("Alt+m")
    clerk.choose("Tax %")
    expect(clerk.value("Tax %, line 1")).to_be_focused()
    page.keyboard.type("19%")
    clerk.press("ArrowDown", "Saved")
    expect(clerk.value("Tax %, line 2")).to_be_focused()
    clerk.press("Alt+a", "Saved")
    expect(clerk.value("Description, line 3")).to_be_focused()
    page.keyboard.type("Washers")
    page.get_by_role("button", name="+ Tax line").press("Enter")
    expect(clerk.value("Rate %, tax line 1")).to_be_focused()
    for text in ("19", "845", "160,55"):
        page.keyboard.type(text)
        page.keyboard.press("Tab")
    clerk.value("Document type").press("c")
    clerk.confirm("R-1")

    [result] = saved()
    assert [values(row) for row in result.line_items] == [
        values(right.line_items[0]) | {"tax_rate": "19"},
        values(right.line_items[1]),
        {"description": "Washers"},
    ]
    assert list(map(values, result.taxes)) == [{"rate": "19", "base": "845", "amount": "160.55"}]
    assert result.document_type == "credit_note"


def test_small_print_is_enlarged_and_words_are_taken_from_the_page(clerk):
    page = clerk.start(doubtful(name="vendor_name"), at="#1")
    page.mouse.move(*clerk.on_screen(52, 55))
    page.mouse.down()
    page.mouse.move(*clerk.on_screen(110, 55))
    page.mouse.up()
    expect(page.get_by_role("status")).to_have_text("Saved")
    expect(clerk.value("Vendor")).to_have_value("Nordlicht Werkzeug")
    clerk.value("Due date").click()
    page.mouse.dblclick(*clerk.on_screen(420, 145))
    expect(clerk.value("Due date")).to_have_value("2025-03-14")
    assert saved()[0].fields["due_date"].box == pytest.approx((400, 140, 450, 150), abs=3)

    clerk.value("Vendor").focus()
    clerk.press("Alt+w", "Nordlicht")
    clerk.press("ArrowRight", "Werkzeug")
    clerk.press("Shift+ArrowRight", "Werkzeug GmbH")
    clerk.press("Enter", "Saved")
    assert saved()[0].fields["vendor_name"].value == "Werkzeug GmbH"

    picture = page.locator(".sheet img").first
    expect(picture).to_have_js_property("naturalHeight", 2000)
    page.keyboard.press("Alt+t")
    clerk.value("Invoice number").focus()
    sideways = page.locator(".focus rect").bounding_box()
    assert sideways["height"] > sideways["width"]
    clerk.value("Tax").focus()
    page.locator(".focus rect").dblclick(force=True)
    expect(clerk.value("Tax")).to_have_class(re.compile("corrected"))
    assert saved()[0].fields["tax"].text == "160,55"
    width = picture.bounding_box()["width"]
    for _ in range(3):
        page.keyboard.press("Alt+=")
    assert picture.bounding_box()["width"] > 2.9 * width
    expect(picture).to_have_js_property("naturalHeight", 4000)
    expect(page.locator(".focus rect")).to_be_in_viewport()


def test_on_a_mac_the_option_key_is_left_for_typing(clerk):
    page = clerk.start(doubtful(), at="#1")
    page.add_init_script("Object.defineProperty(navigator, 'platform', {value: 'MacIntel'})")
    page.reload()
    clerk.value("Description, line 2").focus()
    page.keyboard.press("Alt+x")  # On a Polish keyboard, this is a letter.
    page.keyboard.press("ArrowUp")
    clerk.press("Control+x", "Saved")
    assert [row["description"].value for row in saved()[0].line_items] == ["Nuts"]
    clerk.press("Meta+z", "Undone")


def test_the_list_is_searched_and_filtered_and_a_duplicate_is_rejected(clerk):
    again = invoice("again.pdf", "r 1", "NORDLICHT Werkzeug GmbH.")
    others = [invoice(f"{at}.pdf", f"X-{at}") for at in range(250)]
    page = clerk.start(invoice(), again, *others)
    rows = page.locator("#list tbody tr")
    expect(rows).to_contain_text(["Likely a duplicate"] * 2)
    page.get_by_role("button", name="All 252").click()
    rows.last.scroll_into_view_if_needed()
    expect(rows).to_have_count(200)
    page.get_by_role("searchbox").fill("nordlicht x-249")
    expect(rows).to_contain_text(["249.pdf"])
    page.get_by_role("searchbox").fill("again")
    page.keyboard.press("Enter")
    expect(page.locator("#doubts")).to_contain_text("Likely a duplicate of a.pdf")
    page.keyboard.press("Alt+r")
    clerk.press("Enter", "Rejected: r 1")
    expect(page.locator("#progress")).to_have_text("1 done, 0 to review")
    assert "rejected as a duplicate" in saved()[1].error.message


def test_text_that_looks_like_markup_stays_text(clerk):
    odd = invoice(f"{MARKUP}.pdf", MARKUP, MARKUP, **{MARKUP: printed(MARKUP, 50, 400, MARKUP)})
    odd = replace(odd, needs_review=True, review_reasons=[MARKUP])
    page = clerk.start(odd, odd)
    expect(page.locator("#list tbody a")).to_have_text([MARKUP] * 2)
    page.keyboard.press("Enter")
    expect(clerk.value("Vendor")).to_have_value(MARKUP)
    expect(page.get_by_role("heading", level=1)).to_have_text(f"{MARKUP}.pdf")
    expect(page.locator("#doubts li")).to_contain_text([MARKUP] * 2)
    expect(page.locator(".print text").first).to_have_text(MARKUP)
    clerk.type("Description, line 1", MARKUP)
    assert saved()[0].line_items[0]["description"].value == MARKUP
    assert (page.locator("img[onerror]").count(), page.title()) == (0, "Invoice review")


def test_files_that_are_gone_changed_pictureless_or_unread_can_still_be_reviewed(clerk):
    gone, changed = doubtful("gone.pdf"), doubtful("changed.pdf", "R-2")
    Path("gone.pdf").unlink()
    Path("changed.pdf").write_bytes(b"%PDF-1.4 another")
    word = {"text": "Rechnung", "box": [50, 50, 110, 60]}
    document = json.dumps({"pages": [{"width": 595, "height": 842, "words": [word]}]})
    Path("w.json").write_text(document)
    words = replace(doubtful("w.pdf", "R-3"), source="w.json", sha256=digest("w.json"))
    unread = replace(FAILED, source="w.pdf", sha256=digest("w.pdf"))
    page = clerk.start(gone, changed, words, unread, at="#1")
    for cause, drawn in [("not there", "R-1"), ("has changed", "R-2"), ("no picture", "Rechnung")]:
        expect(page.locator("figcaption").first).to_contain_text(cause)
        expect(page.locator(".print").first).to_contain_text(drawn)
        page.keyboard.press("PageDown")
    expect(page.locator("#doubts")).to_contain_text("It needs a password")
    page.get_by_label("Page 2").scroll_into_view_if_needed()
    expect(page.locator(".sheet img:visible")).to_have_count(2)
    clerk.press("Enter", "There is nothing to confirm")
    clerk.type("Invoice number", "R-4")
    clerk.confirm("R-4")
    assert (values(saved()[3].fields), saved()[3].source) == ({"invoice_number": "R-4"}, "w.pdf")
