import tracemalloc
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.containers import attached, mail, portfolio, zipped
from tests.readers.drawing import invoice, pdf
from tokengrid.errors import DocumentError
from tokengrid.readers.containers import PartFinder, parts

pytestmark = pytest.mark.filterwarnings("ignore:Duplicate name")

PDF = pdf(invoice)
COVER = pdf(lambda canvas: canvas.drawString(50, 50, "Open this portfolio in another viewer"))


def unpacked(data):
    return {
        name: content if isinstance(content, bytes) else f"{content.code}: {content}"
        for name, content in parts(data)
    }


@pytest.mark.parametrize("data", [PDF, b"", b"{}", attached(PDF, [("terms.pdf", COVER)])])
def test_a_file_that_is_no_container_is_its_own_part(data):
    assert list(parts(data)) == [(None, data)]
    assert PartFinder(data).find(None) == data


def test_containers_nest_and_each_part_is_found_again():
    inner = zipped([("may/a.pdf", PDF), ("all.pdf", portfolio(COVER, [("b.xml", b"<b/>")]))])
    data = zipped([("in.eml", mail([("bills.zip", inner)]).as_bytes()), ("c.json", b"{}")])
    expected = {
        "in.eml/bills.zip/may/a.pdf": PDF,
        "in.eml/bills.zip/all.pdf/b.xml": b"<b/>",
        "c.json": b"{}",
    }
    assert unpacked(data) == expected
    finder, names = PartFinder(data), list(expected)
    for name in [*names, *reversed(names), names[0]]:
        assert finder.find(name) == expected[name]
    with pytest.raises(DocumentError, match="no longer holds"):
        finder.find("in.eml/other.pdf")
    assert finder.find("c.json") == b"{}"


def test_parts_that_are_wanted_in_order_list_their_archive_once(monkeypatch):
    data, opened = zipped([(f"{at}.json", b"{}") for at in range(9)]), []
    open_archive = zipfile.ZipFile
    monkeypatch.setattr(zipfile, "ZipFile", lambda file: opened.append(file) or open_archive(file))
    finder = PartFinder(data)
    assert [finder.find(f"{at}.json") for at in (0, 3, 3, 8)] == [b"{}"] * 4
    assert len(opened) == 1


def test_a_cover_that_shows_an_amount_is_a_part_too():
    cover = pdf(lambda canvas: canvas.drawString(50, 50, "Total 12.50"))
    assert list(unpacked(portfolio(cover, [("a.pdf", PDF)]))) == ["cover.pdf", "a.pdf"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["a", "a/a", "a/a/a", "a (2)", "a_a"]), st.booleans())))
def test_names_are_unique_however_they_clash(entries):
    files = [
        (name, zipped([("a", b"%d" % at)]) if nested else b"%d" % at)
        for at, (name, nested) in enumerate([("a", True), *entries])
    ]
    data = zipped(files)
    found = [PartFinder(data).find(name) for name in unpacked(data)]
    assert found == [b"%d" % at for at in range(len(files))]


def test_what_archivers_add_is_skipped():
    added = ["__MACOSX/x/._a.pdf", "._a.pdf", "x/.DS_Store", "x\\Thumbs.db", "x/"]
    assert list(unpacked(zipped((name, b"1") for name in [*added, "x/a.pdf"]))) == ["x/a.pdf"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped([]), "holds no files"),
        (zipped([(".DS_Store", b"1")]), "holds no files"),
        (zipped([("a.pdf", PDF)])[:-30], "damaged or truncated"),
        (zipped([("[Content_Types].xml", b""), ("_rels/.rels", b"")]), "office document"),
        (zipped([("mimetype", b""), ("content.xml", b"")]), "office document"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "office document"),
        (b"\xd0\xcf\x11\xe0" + "__substg1.0_0037".encode("utf-16-le"), "Outlook .msg"),
        (b"Rar!\x1a\x07\x00", "RAR"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_unpacked_names_its_cause(data, cause):
    assert cause in unpacked(data)[None]
    assert cause in unpacked(zipped([("inner", data)]))["inner"]


def test_a_bad_member_spoils_no_other():
    files = [("locked", b"1"), ("damaged", b"original"), ("good", b"3")]
    data = bytearray(zipped(files, zipfile.ZIP_STORED).replace(b"original", b"replaced"))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    found = unpacked(bytes(data))
    assert "encrypted" in found["locked"]
    assert "damaged" in found["damaged"]
    assert found["good"] == b"3"
    assert "Deflate" in unpacked(zipped(files, zipfile.ZIP_BZIP2))["good"]


def test_any_damaged_byte_gives_parts_and_no_exception():
    data = zipped([("a", b"first" * 9), ("ü", b"second")])
    for at in range(len(data)):
        assert unpacked(data[:at] + bytes([data[at] ^ 0xFF]) + data[at + 1 :])


def test_depth_is_limited():
    data = b"1"
    for _ in range(8):
        data = zipped([("z", data)])
    assert list(unpacked(data).values()) == [b"1"]
    assert "more than 8 deep" in unpacked(zipped([("z", data)]))["/".join("z" * 8)]


@pytest.mark.parametrize(("limit", "value"), [("MAX_MEMBERS", 3), ("MAX_UNPACKED_BYTES", 2900)])
def test_the_limits_count_all_nested_containers_together(monkeypatch, limit, value):
    monkeypatch.setattr(f"tokengrid.readers.containers.unpacking.{limit}", value)
    inner = zipped([("a", bytes(1000)), ("b", bytes(1000))])
    found = unpacked(zipped([("1", inner), ("2", inner), ("3", inner)]))
    assert list(found) == ["1/a", "1/b", None]
    assert found[None].startswith("limit_exceeded")


def test_a_member_that_unpacks_too_far_is_dropped_early(monkeypatch):
    monkeypatch.setattr("tokengrid.readers.containers.unpacking.MAX_FILE_BYTES", 100_000)
    data = zipped([("large", bytes(20_000_000)), ("small", b"1")])
    tracemalloc.start()
    found = unpacked(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "unpacks to more than 100,000 bytes" in found["large"]
    assert found["small"] == b"1"
    assert peak < 2_000_000
