import asyncio
import hashlib
import io
import os
import signal
from itertools import islice
from pathlib import Path

import msgspec
import psutil
import pypdfium2
import pytest
from msgspec.structs import replace
from reportlab.pdfgen.canvas import Canvas

from benchmarks import containers
from benchmarks.einvoice_files import cii, ubl
from tests.readers.drawing import edited, encoded, scan
from tests.readers.faults import faulty_files, workers_of
from tokengrid import Document, Extractor, Failure, Hints
from tokengrid.batch.flow import Flow
from tokengrid.readers import File, Pool
from tokengrid_client import AsyncClient, Client

EXAMPLES = Path(__file__).parents[2] / "examples"
INVOICE = (EXAMPLES / "invoice.pdf").read_bytes()
DOCUMENT = (EXAMPLES / "document.json").read_bytes()


@pytest.fixture(scope="module")
def extractor():
    return Extractor(device="cpu")


def zipped(members):
    return containers.zipped(members.items())


@pytest.fixture
def inbox(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    Path("in/a.pdf").write_bytes(INVOICE)
    Path("in/b.zip").write_bytes(zipped({"1.pdf": INVOICE, "2.pdf": b"?", "3.json": DOCUMENT}))
    Path("in/c.pdf").touch()


def codes(outcomes):
    return [outcome.error.code if isinstance(outcome, Failure) else None for outcome in outcomes]


def test_a_folder_gives_an_outcome_for_each_invoice_in_order(extractor, inbox):
    outcomes = list(extractor.extract_files("in"))
    assert [(outcome.source, outcome.part) for outcome in outcomes] == [
        ("in/a.pdf", None),
        ("in/b.zip", "1.pdf"),
        ("in/b.zip", "2.pdf"),
        ("in/b.zip", "3.json"),
        ("in/c.pdf", None),
    ]
    assert codes(outcomes) == [None, None, "unsupported_format", None, "empty_file"]
    for outcome in outcomes:
        assert outcome.sha256 == hashlib.sha256(Path(outcome.source).read_bytes()).hexdigest()
    assert outcomes[0].page_range == outcomes[1].page_range == (1, 1)
    assert outcomes[0].fields == outcomes[1].fields


def test_both_clients_give_what_the_extractor_gives(extractor, inbox, server):
    async def archive():
        async with AsyncClient(server.grpc_address) as client:
            return await client.extract_file("in/b.zip")

    expected = list(extractor.extract_files([Path("in")]))
    with Client(server.grpc_address) as client:
        assert list(client.extract_files(["in"])) == expected
    assert asyncio.run(archive()) == expected[1:4]


def test_boxes_are_those_of_the_turned_page(extractor):
    [upright] = extractor.extract_file(INVOICE)
    [turned] = extractor.extract_file(edited(INVOICE, lambda page: page.set_rotation(90)), name="t")
    x0, y0, x1, y1 = upright.fields["total"].box
    height = upright.pages[0].height
    assert turned.fields["total"].box == pytest.approx((height - y1, x0, height - y0, x1), abs=1)
    assert (upright.source, turned.source) == (None, "t")


def scanned_batch():
    """Three invoices in one PDF, of which the second is turned."""
    batch, content = pypdfium2.PdfDocument.new(), io.BytesIO()
    for seed in (1, 2, 3):
        batch.import_pages(pypdfium2.PdfDocument(printed_invoice(seed)))
    batch[1].set_rotation(90)
    batch.save(content)
    return content.getvalue()


def printed_invoice(number):
    lines = [
        ["Alder Tools Ltd", "Birch Paper Ltd", "Cedar Freight Ltd"][number - 1],
        "INVOICE",
        f"Invoice no: HP-20{number}1",
        f"Invoice date: 2025-04-0{number}",
        "Bill to: Oak Bakery Ltd",
        f"Total GBP {number}98.00",
    ]
    content = io.BytesIO()
    canvas = Canvas(content)
    for row, text in enumerate(lines):
        canvas.drawString(56, 780 - 40 * row, text)
    canvas.save()
    return content.getvalue()


def test_each_invoice_of_a_batch_is_read_as_if_alone_and_keeps_its_pages(extractor):
    results = extractor.extract_file(scanned_batch())
    assert [result.page_range for result in results] == [(1, 1), (2, 2), (3, 3)]
    for page, result in enumerate(results, 1):
        turned = edited(
            printed_invoice(page), lambda one, page=page: one.set_rotation(90 * (page == 2))
        )
        [alone] = extractor.extract_file(turned)
        assert result.fields == {name: replace(f, page=page) for name, f in alone.fields.items()}
        assert result.pages[page - 1] == alone.pages[0]
        assert result.review_reasons == alone.review_reasons


@pytest.mark.parametrize("embedded", ["auto", "never"])
def test_xml_alone_gives_its_values_and_no_pages(extractor, embedded):
    [result] = extractor.extract_file(ubl(number="HF-7"), embedded=embedded)
    number = result.fields["invoice_number"]
    assert (number.value, number.origin, number.box) == ("HF-7", "embedded", None)
    assert (result.pages, result.page_range, result.needs_review) == ([], None, False)


def test_attached_xml_wins_unless_it_is_switched_off(extractor):
    archive = zipped({"a.pdf": containers.attached(INVOICE, [("factur-x.xml", cii())])})
    [merged] = extractor.extract_file(archive)
    assert merged.fields["invoice_number"].origin == "embedded"
    assert "embedded_differs:total" in merged.review_reasons
    [plain] = extractor.extract_file(archive, embedded="never")
    assert plain.fields == extractor.extract_file(INVOICE)[0].fields


def test_attached_xml_is_kept_where_the_pages_need_ocr_that_is_off(extractor):
    hybrid = containers.attached(encoded(scan(), "PDF"), [("factur-x.xml", cii())])
    [result] = extractor.extract_file(hybrid, ocr="never")
    assert result.fields["total"].origin == "embedded"
    assert "embedded_unchecked" in result.review_reasons


def test_calls_in_a_loop_start_no_process(extractor):
    extractor.extract_file(DOCUMENT)
    before = set(workers_of(psutil.Process()))
    for _ in range(3):
        extractor.extract_file(DOCUMENT)
    assert before >= set(workers_of(psutil.Process())) != set()


def test_a_large_archive_is_given_in_order_and_can_be_left_early(extractor, tmp_path):
    members = {f"{number:03}.json": DOCUMENT if number % 9 else b"" for number in range(90)}
    (tmp_path / "a.zip").write_bytes(zipped(members))
    with Pool(1) as pool, Flow(extractor, pool=pool) as flow:
        outcomes = flow.submit(File.at(tmp_path / "a.zip")).result()
        assert [outcome.part for outcome in outcomes] == list(members)
        assert codes(outcomes) == [None if data else "empty_file" for data in members.values()]
        before = set(workers_of(psutil.Process()))
        files = flow.by_file([File.at(tmp_path / "a.zip")])
        assert list(islice(next(files), 3)) == outcomes[:3]
        files.close()
        assert set(workers_of(psutil.Process())) <= before


def test_an_archive_whose_unpacking_is_killed_ends_in_a_failure(extractor):
    archive = File(zipped({f"{number}.json": DOCUMENT for number in range(90)}))
    with Pool(1) as pool, Flow(extractor, pool=pool) as flow:
        pool.submit(int).result()
        others = set(workers_of(psutil.Process()))
        files = flow.by_file([archive])
        outcomes = next(files)
        next(outcomes)
        [unpacker] = set(workers_of(psutil.Process())) - others
        unpacker.kill()
        os.waitid(os.P_PID, unpacker.pid, os.WEXITED | os.WNOWAIT)
        *results, last = outcomes
    assert (set(codes(results)), codes([last]), last.part) == ({None}, ["reader_crashed"], None)


def test_a_member_that_crashes_its_worker_spoils_no_other(extractor, tmp_path, monkeypatch):
    paths = faulty_files(tmp_path, monkeypatch)("good", "crash", "good")
    archive = zipped({f"{index}.pdf": path.read_bytes() for index, path in enumerate(paths)})
    with Pool(1) as pool, Flow(extractor, pool=pool) as flow:
        assert codes(flow.submit(File(archive)).result()) == [None, "reader_crashed", None]


def test_cancelling_a_file_frees_its_worker(extractor, tmp_path, monkeypatch):
    [hang] = faulty_files(tmp_path, monkeypatch)("hang")
    with Pool(1) as pool, Flow(extractor, pool=pool) as flow:
        stuck, behind = flow.submit(File.at(hang)), flow.submit(File(DOCUMENT))
        assert stuck.cancel()
        assert codes(behind.result(60)) == [None]


def test_text_passes_a_scan_that_waits_in_its_own_lane(extractor):
    readings = []
    with (
        Pool(1) as pool,
        Pool(1) as ocr_pool,
        Flow(extractor, pool=pool, ocr_pool=ocr_pool, on_reading=readings.append) as flow,
    ):
        blocker = ocr_pool.submit(signal.pause)
        picture, text = flow.submit(File(encoded(scan()))), flow.submit(File(INVOICE))
        assert (codes(text.result(60)), picture.done()) == ([None], False)
        blocker.cancel()
        assert codes(picture.result(60)) == [None]
    assert [reading.ocr_pages for reading in readings] == [0, 1]


def test_hints_reach_the_model(extractor):
    bare = msgspec.json.decode(DOCUMENT, type=Document)
    bare = msgspec.json.encode(Document(bare.pages))
    [result] = extractor.extract_file(bare, hints=Hints(date_order="MDY"))
    assert result.fields["invoice_date"].value == "2025-03-04"


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda e: e.extract(["a.pdf"]), TypeError, "give paths to extract_files"),
        (lambda e: e.extract(Path("a.pdf")), TypeError, "give paths to extract_files"),
        (lambda e: e.extract_many(DOCUMENT), TypeError, "iterable of documents, not bytes"),
        (lambda e: e.extract([{"pages": []}]), TypeError, "not dict"),
        (lambda e: e.extract_files(INVOICE), TypeError, "content to extract_file"),
        (lambda e: list(e.extract_files([3])), TypeError, "not int"),
        (lambda e: e.extract_file(["a.pdf"]), TypeError, "not list"),
        (lambda e: e.extract_file(INVOICE, hints={}), TypeError, "not dict"),
        (lambda e: e.extract_files("a", ocr="yes"), ValueError, "auto, always, never"),
        (lambda e: e.extract_files("a", hints=Hints(currency="$")), ValueError, "currency"),
        (lambda e: e.extract_files(""), ValueError, "empty"),
    ],
)
def test_a_wrong_argument_is_a_plain_error(extractor, call, error, words):
    with pytest.raises(error, match=words):
        call(extractor)
    with pytest.raises(error, match=words):
        call(Client("127.0.0.1:1"))
