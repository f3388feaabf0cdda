import codecs
import multiprocessing
import os
import stat

import pytest

from tests.review.invoices import invoice, save
from tokengrid.review.changes import Reject, SetType, Undo
from tokengrid.review.corrections import Corrections, CorrectionsError
from tokengrid.review.keys import key_of

KEY = key_of(invoice())
FIRST, SECOND, THIRD = SetType("receipt"), Reject("duplicate"), SetType("other")


@pytest.fixture
def results():
    return save(invoice())


@pytest.fixture
def file(results):
    corrections = Corrections(results)
    corrections.add(KEY, lambda: FIRST)
    corrections.add(KEY, lambda: SECOND)
    return corrections.path


def changes(results):
    return [step.change for step in Corrections(results).steps(KEY)]


def test_an_undo_is_a_further_line(results, file):
    before = file.read_bytes()
    Corrections(results).add(KEY, Undo)
    assert changes(results) == [FIRST]
    assert file.read_bytes().startswith(before)


def test_a_line_torn_at_any_byte_costs_only_itself(results, file):
    first, second = file.read_bytes().splitlines(keepends=True)
    for torn in [*(second[:end] for end in range(1, len(second) - 1, 7)), second[:9] + bytes(99)]:
        file.write_bytes(first + torn)
        Corrections(results).add(KEY, lambda: THIRD)
        assert changes(results) == [FIRST, THIRD]


def test_a_file_that_an_editor_saved_reads_the_same_and_can_be_added_to(results, file):
    running = Corrections(results)
    file.write_bytes(codecs.BOM_UTF8 + file.read_bytes().replace(b"\n", b"\r\n\r\n").rstrip())
    running.add(KEY, lambda: THIRD)
    assert changes(results) == [FIRST, SECOND, THIRD]
    assert running.revision(KEY) == 3


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda lines: lines.replace(b"receipt", b"rec\n"), "line 1 is not a correction"),
        (lambda lines: lines + b"notes", "line 3 is not a correction"),
        (lambda lines: lines.replace(b'version":1', b'version":2'), "line 1 is from a later"),
        (lambda lines: lines.decode().encode("utf-16"), "save the file as UTF-8"),
    ],
)
def test_other_damage_is_named_and_never_skipped(edit, cause, results, file):
    file.write_bytes(edit(file.read_bytes()))
    with pytest.raises(CorrectionsError, match=cause):
        Corrections(results)


def test_a_change_that_does_not_reach_the_disk_is_an_error_and_does_not_count(
    results, file, monkeypatch
):
    def fail(_):
        raise OSError(28, "No space left on device")

    corrections = Corrections(results)
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(CorrectionsError, match=r"cannot write r\.corrections\.jsonl: No space"):
        corrections.add(KEY, lambda: THIRD)
    assert changes(results) == [FIRST, SECOND]
    assert corrections.revision(KEY) == 2


def add_many(results):
    corrections = Corrections(results)
    for _ in range(30):
        corrections.add(KEY, lambda: SECOND if corrections.revision(KEY) % 2 else FIRST)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_tools_that_share_the_file_each_decide_on_all_that_came_before(results):
    fork = multiprocessing.get_context("fork")
    tools = [fork.Process(target=add_many, args=[results]) for _ in range(2)]
    for tool in tools:
        tool.start()
    for tool in tools:
        tool.join()
    assert changes(results) == [FIRST, SECOND] * 30


def test_it_is_no_more_readable_than_the_results(results):
    results.chmod(0o440)
    corrections = Corrections(results)
    corrections.add(KEY, lambda: FIRST)
    assert stat.S_IMODE(corrections.path.stat().st_mode) == 0o640
