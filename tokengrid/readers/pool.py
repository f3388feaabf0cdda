"""Worker processes for all that parses or draws a file, so that a bad file costs only itself."""

import atexit
import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from functools import cache
from threading import Thread, current_thread
from typing import Any, NamedTuple, Self, TypeVar

from tokengrid.futures import Monitor, Pending, settle
from tokengrid.readers import limits
from tokengrid.readers.process import Process
from tokengrid.resources import usable_cores

T = TypeVar("T")


class _Job(NamedTuple):
    call: Callable[[], Any]
    allowed_s: float
    future: Future[Any]


class Pool:
    """Runs jobs in the order given, under the limits on memory and time. Threads may share it.

        with Pool() as pool:
            pages = pool.submit(partial(draw_pages, File.at(path), 1400)).result()

    Workers, one a core by default, start as jobs come. They end after `idle_s` without one,
    when the pool is closed, and with this process. With `nice`, they yield the cores to others.
    """

    def __init__(
        self, workers: int | None = None, idle_s: float | None = 60, nice: int = 0
    ) -> None:
        self.workers = workers or usable_cores()
        self._idle_s = idle_s
        self._nice = nice
        self._jobs: deque[_Job] = deque()
        self._changed = Monitor()
        self._threads: set[Thread] = set()
        self._busy = 0
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def busy(self) -> int:
        """The workers that have a job."""
        return self._busy

    def submit(
        self, job: Callable[[], T], allowed_s: float | None = None, urgent: bool = False
    ) -> Future[T]:
        """Run a module's function, or a `partial` of one, in a worker.

        The future raises `DocumentError` if the job fails, crashes or passes a limit. Cancelling
        it kills a job that is running. `allowed_s` counts from `worker.restart_clock`, too.
        An `urgent` job goes before those that wait.
        """
        future: Future[T] = Pending()
        with self._changed:
            if self._closed:
                raise CancelledError
            queue = self._jobs.appendleft if urgent else self._jobs.append
            queue(_Job(job, allowed_s or limits.MAX_PAGE_SECONDS, future))
            if len(self._threads) < min(self.workers, self._busy + len(self._jobs)):
                thread = Thread(target=self._feed, name="tokengrid-reader", daemon=True)
                thread.start()
                self._threads.add(thread)
            self._changed.notify()
        return future

    def close(self) -> None:
        """Cancel all jobs, and wait for the workers to end."""
        with self._changed:
            self._closed = True
            waiting, self._jobs = self._jobs, deque()
            threads = self._threads - {current_thread()}
            self._changed.notify_all()
        for job in waiting:
            job.future.cancel()
        for thread in threads:
            thread.join()

    def _feed(self) -> None:
        process = Process(self._nice)
        try:
            while self._run_next(process):
                pass
        finally:
            process.end()

    def _run_next(self, process: Process) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._jobs or self._closed, self._idle_s)
            if not self._jobs:
                self._threads.remove(current_thread())
                return False
            job = self._jobs.popleft()
            self._busy += 1

        def abandoned() -> bool:
            return self._closed or job.future.cancelled()

        def run() -> object:
            try:
                if abandoned():
                    raise CancelledError
                return process.run(job.call, job.allowed_s, abandoned)
            finally:
                # Before the caller hears, or its next job would start another worker.
                with self._changed:
                    self._busy -= 1

        settle(job.future, run)
        return True


@cache
def shared_pool() -> Pool:
    """The pool of all calls that bring none of their own."""
    return Pool()


@atexit.register
def _close_shared_pool() -> None:
    shared_pool().close()


# A forked child has the pool's pipes but not its threads.
os.register_at_fork(after_in_child=shared_pool.cache_clear)
