import gc
import resource
import tempfile
import tracemalloc
import zipfile
from contextlib import contextmanager

import pytest
from msgspec.structs import replace

from tests.writers.outcomes import DOUBTFUL, FAILED, INVOICE, field, with_fields, write
from tokengrid.result import Field, parse_outcome
from tokengrid.schema import DEFAULT_SCHEMA
from tokengrid.writers import Format, OutputError, open_writer, output_paths, write_all

every_format = pytest.mark.parametrize("format", Format)
with_and_without_schema = pytest.mark.parametrize("schema", [DEFAULT_SCHEMA, None])


@contextmanager
def room_for(size):
    """No file can grow past `size` bytes."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def written_text(format, path):
    if format == Format.XLSX:
        with zipfile.ZipFile(path) as archive:
            return "".join(archive.read(name).decode() for name in archive.namelist())
    return "".join(file.read_text(encoding="utf-8") for file in output_paths(format, path))


@every_format
def test_the_files_written_are_the_files_announced(format, tmp_path):
    path = write(format, tmp_path / "out.x", [])
    assert set(tmp_path.iterdir()) == set(output_paths(format, path))


@every_format
@with_and_without_schema
def test_an_interrupted_run_keeps_its_results_doubts_and_failures(format, schema, tmp_path):
    def interrupted():
        yield from (INVOICE, DOUBTFUL, FAILED)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write(format, tmp_path / "out", interrupted(), schema)
    text = written_text(format, tmp_path / "out")
    results, doubts = ["00123", "Söhne", "Bolt"], ["31.02.2024", "totals_add_up", "no total"]
    for expected in [*results, *doubts, "locked.pdf", "encrypted_pdf", "it needs a password"]:
        assert expected in text


@every_format
def test_without_a_schema_a_field_that_appears_late_is_kept(format, tmp_path):
    late = replace(with_fields(vessel="Aurora"), line_items=[{"container": field("MSKU1")}])
    text = written_text(format, write(format, tmp_path / "out", [INVOICE, late], schema=None))
    for expected in ["00123", "vessel", "Aurora", "container", "MSKU1"]:
        assert expected in text


@pytest.mark.parametrize("format", [Format.JSONL, Format.CSV, Format.XLSX, Format.HTML])
@with_and_without_schema
def test_a_writer_keeps_no_documents_in_memory(format, schema, tmp_path):
    with open_writer(format, tmp_path / "out", schema) as writer:
        writer.write(INVOICE)
        tracemalloc.start()
        for number in range(50):
            writer.write(with_fields(vendor_name=f"{number:020000}"))
        gc.collect(0)
        held, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert held < 10 * 20_000


@every_format
def test_a_path_that_cannot_be_written_is_named_before_any_work(format, tmp_path):
    with pytest.raises(OutputError, match="missing"), open_writer(format, tmp_path / "missing/out"):
        pytest.fail("the writer opened")


@pytest.mark.parametrize("format", [Format.CSV, Format.XLSX, Format.HTML])
def test_a_file_format_asks_for_a_path(format):
    with pytest.raises(OutputError, match="--out"):
        output_paths(format, None)


def test_json_lines_are_appended_and_on_disk_at_once(tmp_path):
    path = write(Format.JSONL, tmp_path / "out", [INVOICE])
    with open_writer(Format.JSONL, path) as writer:
        writer.write(FAILED)
        assert [*map(parse_outcome, path.read_bytes().splitlines())] == [INVOICE, FAILED]


def test_json_lines_go_to_standard_output_without_a_path(capsysbinary):
    write(Format.JSONL, None, [INVOICE])
    assert parse_outcome(capsysbinary.readouterr().out) == INVOICE


@every_format
def test_values_with_no_box_and_taxes_are_written(format, tmp_path):
    def embedded(value):
        return Field(value, value, 1.0, "embedded", None, None)

    result = replace(
        INVOICE,
        part="mail/xrechnung.xml",
        pages=[],
        fields={"total": embedded("119.07")},
        line_items=[{"description": embedded("Bolt")}],
        taxes=[{"rate": embedded("19"), "amount": embedded("19.07")}],
    )
    text = written_text(format, write(format, tmp_path / "out", [result]))
    for expected in ["xrechnung.xml", "119.07", "Bolt"]:
        assert expected in text
    assert text.count("19.07") > text.count("119.07")


@every_format
@pytest.mark.parametrize("room", [200, 3000])
def test_a_full_disk_leaves_the_earlier_files_and_no_other(format, room, tmp_path):
    write(format, out := tmp_path / "out", [FAILED])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises((OutputError, OSError), match="too large"), room_for(room):
        write_all(format, out, [INVOICE] * 50)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_disk_that_fills_while_a_workbook_is_packed_leaves_the_earlier_one(tmp_path):
    before = write(Format.XLSX, out := tmp_path / "out", [FAILED]).read_bytes()
    for room in (2000, 5000, len(before)):
        with pytest.raises(OutputError, match="cannot write"), room_for(room):
            write_all(Format.XLSX, out, [INVOICE])
        assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_a_full_disk_leaves_no_torn_line(tmp_path):
    with pytest.raises(OSError, match="too large"), room_for(3000):
        write(Format.JSONL, tmp_path / "out", [INVOICE] * 50)
    lines = (tmp_path / "out").read_bytes().splitlines()
    assert [*map(parse_outcome, lines)] == [INVOICE] * len(lines) != []


@every_format
def test_nothing_goes_through_the_folder_for_temporary_files(format, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    assert "00123" in written_text(format, write(format, tmp_path / "out", [INVOICE]))
