import os
import select
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

from tokengrid.readers import Pool


def has_ended(pid):
    try:
        ended = os.pidfd_open(pid)
    except ProcessLookupError:
        return True
    with os.fdopen(ended):
        return bool(select.select([ended], [], [], 20)[0])


def test_one_job_after_another_needs_one_worker():
    with Pool(4) as pool:
        assert len({pool.submit(os.getpid).result() for _ in range(20)}) == 1


def test_threads_get_their_own_answers():
    with Pool(2) as pool, ThreadPoolExecutor(8) as threads:
        answers = threads.map(lambda n: pool.submit(partial(str, n)).result(), range(200))
        assert list(answers) == list(map(str, range(200)))


def test_cancelling_a_running_job_kills_its_worker_and_the_next_job_runs(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with Pool(1) as pool:
        first = pool.submit(os.getpid).result()
        blocked = pool.submit(partial(Path.read_bytes, pipe))
        with pipe.open("wb"):
            assert blocked.cancel()
            assert pool.submit(os.getpid).result() != first
        assert has_ended(first)


def test_an_idle_worker_ends_and_the_pool_still_works():
    with Pool(1, idle_s=0.01) as pool:
        assert has_ended(pool.submit(os.getpid).result())
        assert pool.submit(partial(str, 1)).result() == "1"


def test_closing_cancels_all_jobs(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with Pool(1) as pool:
        jobs = [pool.submit(partial(Path.read_bytes, pipe)) for _ in range(3)]
    assert all(job.cancelled() for job in jobs)
    with pytest.raises(CancelledError):
        pool.submit(os.getpid)
