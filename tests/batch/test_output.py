"""Overwriting and resuming, with made-up outcomes in the place of a model's."""

import csv
import hashlib
import os
from contextlib import suppress
from pathlib import Path

import pytest
from msgspec.structs import replace

from tests.serving.calls import wait_until
from tokengrid.batch.inputs import Read, revision_of
from tokengrid.batch.output import Output
from tokengrid.errors import ErrorCode
from tokengrid.readers import File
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


def run(out=OUT, names=NAMES, lost="", stop_at=None, model="model", **call):
    """Return the names that were read. Those that end in .zip have three members, one empty."""
    read = []
    with Output(None, out, **{"resume": False, "overwrite": False, **call}) as output:
        output.protect(map(Path, names))
        output.plan(map(Path, names), lambda: model)
        with suppress(KeyboardInterrupt), output.open(None) as write:
            for path in output.remaining(map(Path, names)):
                revision = revision_of(path)
                for outcome in outcomes(path, path.name in lost):
                    if (outcome.part or path.name) == stop_at:
                        raise KeyboardInterrupt
                    write(outcome)
                output.finish(Read(str(path), revision, []))
                read.append(path.name)
    return read


def outcomes(path, lost):
    whole = result(path)
    if lost:
        return [replace(failure(ErrorCode.UNAVAILABLE, "down"), source=str(path))]
    if path.suffix != ".zip":
        return [whole]
    empty = replace(failure(ErrorCode.EMPTY_FILE, "empty"), source=str(path), sha256=whole.sha256)
    return [replace(whole, part="1"), replace(empty, part="2"), replace(whole, part="3")]


def rows(out):
    return [row["source"] for row in csv.DictReader(out.read_text("utf-8-sig").splitlines())]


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


def test_resuming_hashes_only_files_that_were_touched_and_those_only_once(monkeypatch):
    def settle():
        wait_until(lambda: not any("unsettled" in revision_of(Path(name)) for name in NAMES))

    hashed, digest = [], File.digest
    monkeypatch.setattr(File, "digest", lambda f: hashed.append(f.content.name) or digest(f))
    settle()
    run()
    before = Path("a").stat()
    Path("a").write_text("A")
    os.utime("a", ns=(before.st_atime_ns, before.st_mtime_ns))
    Path("b").touch()
    settle()
    assert (run(resume=True), run(resume=True), hashed) == (["a"], [], ["a", "b"])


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


def test_a_spreadsheet_resumes_and_then_takes_up_files_added_since():
    out, partial = Path("o.csv"), Path("o.csv.partial.jsonl")
    run(out, names="abc", stop_at="b")
    assert rows(out) == ["a"]
    assert run(out, names="abc", resume=True, lost="b") == ["b", "c"]
    assert partial.exists()
    assert run(out, names="abc", resume=True) == ["b"]
    assert not partial.exists()
    assert run(out, resume=True) == ["d"]
    assert rows(out) == NAMES


def test_a_folder_that_was_cleared_and_filled_again_is_resumed():
    run(names="ab")
    Path("a").unlink(), Path("b").unlink()
    assert run(names="cd", resume=True) == ["c", "d"]
    assert sources() == NAMES


def test_an_interrupted_run_loses_no_row_of_the_earlier_output():
    out = Path("o.csv")
    run(out, names="bcd")
    run(out, stop_at="a", resume=True)
    assert rows(out) == ["b", "c", "d"]
    run(out, stop_at="b", overwrite=True)
    assert rows(out) == ["b", "c", "d"]


def test_a_spreadsheet_that_a_person_has_edited_is_not_made_again():
    run(out := Path("o.csv"))
    out.write_text("corrected")
    with pytest.raises(OutputError, match="was changed since"):
        run(out, resume=True)
    out.rename("kept.csv")
    assert (run(out, resume=True), rows(out)) == ([], NAMES)


def test_an_archive_is_read_again_only_if_it_was_cut_short():
    Path("z.zip").write_text("members")
    run(names=["z.zip", "a"], stop_at="3")
    assert run(names=["z.zip"], resume=True) == ["z.zip"]
    assert run(names=["z.zip", "a"], resume=True) == ["a"]
    assert sources() == ["z.zip"] * 3 + ["a"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"options": {"--ocr": "always", "--currency": None}}, "made with --ocr auto"),
        ({"options": {"--ocr": "auto", "--currency": "CAD"}}, "made with no --currency"),
        ({"model": "other"}, "made with another model"),
    ],
)
def test_two_readings_are_not_mixed(change, words):
    same = {"options": {"--ocr": "auto", "--currency": None}}
    run(stop_at="c", **same)
    with pytest.raises(OutputError, match=words):
        run(resume=True, **same | change)
    assert run(resume=True, **same) == ["c", "d"]


@pytest.mark.parametrize(("model", "read"), [("model", ["c", "d"]), ("newer", NAMES)])
def test_output_with_no_record_resumes_with_one_model(model, read):
    run(stop_at="c")
    Path(".out.jsonl.run").unlink()
    assert (run(resume=True, model=model), sources()) == (read, NAMES)


def test_a_second_run_on_one_output_is_refused_by_any_name():
    Path("link.jsonl").symlink_to(OUT)
    with Output(None, OUT, resume=False, overwrite=False):
        for out in (OUT, Path("link.jsonl")):
            with pytest.raises(OutputError, match="another run is writing"):
                run(out, overwrite=True)
    assert run() == NAMES


def test_an_input_is_not_overwritten_but_an_earlier_output_among_them_is():
    with pytest.raises(OutputError, match="b is an input"):
        run(Path("b"), overwrite=True)
    assert sorted(path.name for path in Path().iterdir()) == NAMES
    run()
    with Output(None, OUT, resume=False, overwrite=True) as output:
        output.protect([OUT])


def test_no_side_file_is_more_readable_than_its_output():
    Path("out").mkdir()
    (out := Path("out/o.csv")).touch(0o600)
    run(out)
    assert {path.stat().st_mode & 0o777 for path in Path("out").iterdir()} == {0o600}
