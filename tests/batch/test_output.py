"""Overwriting and resuming, with made-up outcomes in the place of a model's."""

import csv
import hashlib
from contextlib import suppress
from pathlib import Path

import pytest
from msgspec.structs import replace

from tokengrid.batch.output import Output
from tokengrid.errors import ErrorCode
from tokengrid.result import Producer, Result, failure, parse_outcome
from tokengrid.writers import Format, OutputError

NAMES = ["a", "b", "c", "d"]
OUT = Path("out.jsonl")


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in NAMES:
        Path(name).write_text(name)


def result(path):
    return Result(
        format_version=1,
        source=str(path),
        sha256=hashlib.sha256(path.read_bytes()).hexdigest(),
        producer=Producer("1", "model", "runtime"),
        pages=[],
        document_type="other",
        fields={},
        line_items=[],
        checks=[],
        needs_review=False,
        review_reasons=[],
    )


def run(out=OUT, names=NAMES, lost="", stop_at=None, resume=False, overwrite=False):
    """Return the names that were read."""
    output = Output(None, out, resume=resume, overwrite=overwrite)
    output.plan(map(Path, names))
    read = []
    with suppress(KeyboardInterrupt), output.open(None) as write:
        for path in output.remaining(map(Path, names)):
            if path.name == stop_at:
                raise KeyboardInterrupt
            unsent = replace(failure(ErrorCode.UNAVAILABLE, "down"), source=str(path))
            write(unsent if path.name in lost else result(path))
            read.append(path.name)
    return read


def sources():
    return [parse_outcome(line).source for line in OUT.read_bytes().splitlines()]


@pytest.mark.parametrize(
    ("name", "format"),
    [("o.CSV", Format.CSV), ("o.xlsx", Format.XLSX), ("o.html", Format.HTML), ("o", Format.JSONL)],
)
def test_the_format_follows_the_suffix(name, format):
    assert Output(None, Path(name), resume=False, overwrite=False).format == format


@pytest.mark.parametrize(("out", "there"), [("o.jsonl", "o.jsonl"), ("o.csv", "o.line_items.csv")])
def test_an_existing_file_is_replaced_only_on_request(out, there):
    Path(there).write_text("precious\n")
    with pytest.raises(OutputError, match=f"{there} exists"):
        run(Path(out))
    assert Path(there).read_text() == "precious\n"
    run(Path(out), overwrite=True)
    assert "precious" not in Path(there).read_text()


@pytest.mark.parametrize("padding", [b"", b"\0" * 9])
def test_a_run_cut_off_anywhere_resumes_to_the_same_file(padding):
    run()
    whole = OUT.read_bytes()
    for length in [*range(0, len(whole), 41), len(whole) - 1, len(whole)]:
        OUT.write_bytes(whole[:length] + padding)
        # A line that lacks only its newline is whole.
        intact = whole[: length if padding else length + 1].count(b"\n")
        assert run(resume=True) == NAMES[intact:]
        assert OUT.read_bytes() == whole


def test_failures_and_changed_files_are_read_again_and_keep_their_place():
    run(lost="b")
    Path("a").write_text("corrected")
    OUT.chmod(0o640)
    assert run(resume=True) == ["a", "b"]
    assert list(map(parse_outcome, OUT.read_bytes().splitlines())) == [
        result(Path(name)) for name in NAMES
    ]
    assert OUT.stat().st_mode & 0o777 == 0o640


def test_a_resumed_run_can_itself_be_resumed():
    run(lost="ac")
    run(resume=True, stop_at="c")
    assert run(resume=True) == ["c"]
    assert sources() == NAMES


def test_results_of_files_that_are_gone_stay_and_absolute_paths_match():
    run(stop_at="d")
    assert run(names=[Path("c").absolute(), "d"], resume=True) == ["d"]
    assert sources() == NAMES


def test_the_output_of_other_inputs_is_not_resumed():
    run(names=["a"])
    with pytest.raises(OutputError, match="none of these inputs"):
        run(names=["b"], resume=True)


@pytest.mark.parametrize(
    "content", [b"my notes", b'{"pages": []}\n', b"\xff\xfe{\0\n", b'{"format_version":1}\r' * 2]
)
def test_a_file_that_is_not_ours_is_left_alone(content):
    OUT.write_bytes(content)
    with pytest.raises(OutputError, match="line 1 is not"):
        run(resume=True)
    assert OUT.read_bytes() == content


def test_a_spreadsheet_resumes_from_a_journal_that_goes_when_nothing_is_left():
    out, journal = Path("o.csv"), Path("o.csv.partial.jsonl")
    run(out, stop_at="c")
    assert run(out, resume=True, lost="c") == ["c", "d"]
    assert journal.exists()
    assert run(out, resume=True) == ["c"]
    rows = csv.DictReader(out.read_text("utf-8-sig").splitlines())
    assert [(row["source"], row["status"]) for row in rows] == [(name, "ok") for name in NAMES]
    assert not journal.exists()
