import hashlib
import os
import select
import signal
import subprocess
import sys
from itertools import count, islice

import psutil
import pytest

from tests.readers.faults import faulty_files, workers_of
from tokengrid.readers import Reading, limits, read_files


@pytest.fixture
def files(tmp_path, monkeypatch):
    return faulty_files(tmp_path, monkeypatch)


def causes(outcomes):
    return [None if isinstance(outcome, Reading) else outcome.error.code for outcome in outcomes]


def test_each_bad_file_is_one_failure_in_its_place(files):
    paths = files("good", "crash", "empty", "raise", "absent", "good")
    outcomes = list(read_files(paths, workers=2))
    expected = [None, "reader_crashed", "empty_file", "internal", "unreadable_file", None]
    assert causes(outcomes) == expected
    assert [outcome.source for outcome in outcomes] == [str(path) for path in paths]
    assert outcomes[1].sha256 == hashlib.sha256(paths[1].read_bytes()).hexdigest()
    assert "Müller" not in outcomes[3].error.message


def test_a_file_that_hangs_is_given_up(files, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PAGE_SECONDS", 2)
    outcomes = list(read_files(files("hang", "empty"), workers=1))
    assert causes(outcomes) == ["reader_crashed", "empty_file"]
    assert "over 2 s on one page" in outcomes[0].error.message


def test_a_file_that_takes_too_much_memory_is_refused(files, monkeypatch):
    monkeypatch.setattr(limits, "MAX_READER_BYTES", 200 * 2**20)
    outcomes = list(read_files(files("swell", "good"), workers=1))
    assert causes(outcomes) == ["limit_exceeded", None]
    assert "more memory than the limit of 200 MiB" in outcomes[0].error.message


def test_no_paths_give_no_outcomes():
    assert list(read_files([])) == []


def test_paths_are_taken_only_a_little_ahead(files):
    taken = count()
    outcomes = read_files((files("good")[0] for _ in taken), workers=1)
    assert causes(islice(outcomes, 40)) == [None] * 40
    outcomes.close()
    assert next(taken) < 60


def test_closing_ends_a_busy_worker(files):
    others = set(workers_of(psutil.Process()))
    outcomes = read_files(files("good", "hang"), workers=1)
    next(outcomes)
    [worker] = set(workers_of(psutil.Process())) - others
    outcomes.close()
    assert not worker.is_running()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_its_caller(files, stop):
    script = (
        "import pathlib, signal, sys; from tokengrid.readers import read_files\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "for _ in read_files(map(pathlib.Path, sys.argv[1:]), workers=1): print(flush=True)"
    )
    command = [sys.executable, "-c", script, *files("good", "stall")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as caller:
        caller.stdout.readline()
        [worker] = workers_of(psutil.Process(caller.pid))
        ended = os.pidfd_open(worker.pid)
        caller.send_signal(stop)
    assert select.select([ended], [], [], 20)[0]
    os.close(ended)
