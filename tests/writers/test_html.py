import base64
import html
import io
import json
import os
import re
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace
from PIL import Image

from benchmarks.containers import zipped
from tests.readers.faults import faulty_files
from tests.writers.chromium import CHROMIUM, run_chromium
from tests.writers.outcomes import DOUBTFUL, FAILED, INVOICE, with_fields, write
from tokengrid.readers import limits
from tokengrid.writers import Format

MARKUP = "\"'></td></svg><img src=x onerror=alert(1)>{{ 1 + 1 }}"


def scanned(folder):
    Image.new("RGB", (200, 100), "red").save(folder / "scan.png")
    return replace(INVOICE, source=str(folder / "scan.png"))


def probed(name, folder, outcomes):
    """What the page `name` notes while it uses the review page of `outcomes` in a browser."""
    if not CHROMIUM and os.environ.get("CI") != "true":
        pytest.skip("chromium is not on PATH")
    write(Format.HTML, folder / "review.html", outcomes)
    probe = Path(shutil.copy(Path(__file__).with_name(name), folder))
    dom = run_chromium(probe, "--allow-file-access-from-files", "--dump-dom")
    return json.loads(html.unescape(re.search("<pre>(.*?)</pre>", dom)[1]))


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    hostile = replace(with_fields(vendor_name=MARKUP), source=MARKUP)
    return probed("probe.html", folder, [hostile, FAILED, scanned(folder), DOUBTFUL])


def test_documents_that_need_review_come_first_then_failures(seen):
    assert seen["titles"][:3] == ["doubtful.pdf", "locked.pdf", MARKUP]
    assert seen["counts"] == ["1 to review", "1 failed", "2 ok"]


def test_invoice_text_stays_text(seen):
    assert MARKUP in seen["cells"]
    assert seen["injected"] == 0


def test_the_page_requests_nothing_and_runs_no_script_but_its_own(seen):
    assert seen["requests"] == 0
    assert not seen["foreignScriptRan"]


def test_pointing_at_a_value_lights_its_box_on_the_picture_beside_it(seen):
    assert seen["valuesBesidePage"]
    assert seen["litName"] == "total"
    assert seen["litCentre"] == pytest.approx([125 / 200, 62.5 / 100], abs=0.01)


def test_each_line_item_has_a_band(seen):
    assert seen["bands"] == 2


def test_the_picture_is_the_source_file(tmp_path):
    page = write(Format.HTML, tmp_path / "out.html", [scanned(tmp_path)]).read_text("utf-8")
    picture = Image.open(io.BytesIO(base64.b64decode(re.search('base64,([^"]+)', page)[1])))
    assert picture.getpixel((100, 50)) == pytest.approx((255, 0, 0), abs=8)


def test_a_file_damaged_since_it_was_read_costs_only_its_picture(tmp_path):
    result = scanned(tmp_path)
    Path(result.source).write_bytes(b"\x89PNG")
    page = write(Format.HTML, tmp_path / "out.html", [result]).read_text("utf-8")
    assert "no picture" in page
    assert "-1.234,50</text>" in page


def test_an_invoice_inside_an_archive_shows_its_own_pages(tmp_path):
    pages, scans = (
        [Image.new("RGB", (200, 100), colour) for colour in ("red", "blue")],
        io.BytesIO(),
    )
    pages[0].save(scans, "TIFF", save_all=True, append_images=pages[1:])
    (tmp_path / "a.zip").write_bytes(zipped([("scans.tif", scans.getvalue())]))
    place = {"part": "scans.tif", "pages": INVOICE.pages * 2, "page_range": (2, 2)}
    result = replace(INVOICE, source=str(tmp_path / "a.zip"), **place)
    page = write(Format.HTML, tmp_path / "out.html", [result]).read_text("utf-8")
    [picture] = re.findall('base64,([^"]+)', page)
    colour = Image.open(io.BytesIO(base64.b64decode(picture))).getpixel((100, 50))
    assert colour == pytest.approx((0, 0, 255), abs=8)
    assert "a.zip: scans.tif" in page
    assert "page 2 of 2" in page


def test_a_page_that_takes_too_long_to_draw_costs_only_its_picture(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DRAWING_SECONDS", 1)
    [hang] = faulty_files(tmp_path, monkeypatch)("hang")
    path = write(Format.HTML, tmp_path / "out.html", [replace(INVOICE, source=str(hang))])
    assert "spent over 1 s on one page" in path.read_text("utf-8")
