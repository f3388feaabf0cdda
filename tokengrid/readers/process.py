"""One worker process, seen from its parent, which holds it to the limits on memory and time.

It is a plain subprocess. A fork would copy the caller's gRPC and ONNX Runtime threads in
mid-step, and `multiprocessing`'s other start methods run the caller's main script again.
"""

import mmap
import os
import pickle
import select
import signal
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from tokengrid.errors import DocumentError, ErrorCode
from tokengrid.readers import limits

T = TypeVar("T")

# How often a running job's memory is measured, and its caller asked whether it still waits.
_WATCH_MS = 50


class Process:
    """Starts with its first job, and again after a job that it did not survive."""

    def __init__(self, nice: int = 0) -> None:
        self._nice = nice
        self._child: subprocess.Popen[bytes] | None = None
        self._peak_bytes = 0

    def run(self, job: Callable[[], T], allowed_s: float, abandoned: Callable[[], bool]) -> T:
        """What `job` returns in the process. Raises `DocumentError` or `CancelledError`."""
        call = pickle.dumps((allowed_s, job))
        # What an earlier file has left on the heap must not count against this one.
        swollen = self._peak_bytes > limits.MAX_READER_BYTES / 2
        if self._child is None or swollen or self._child.poll() is not None:
            self.end()
            self._child = _start(self._nice)
        child = self._child
        assert child.stdin and child.stdout
        try:
            pickle.dump(call, child.stdin)
            child.stdin.flush()
            self._watch(child.pid, child.stdout.fileno(), abandoned)
            answer: T | DocumentError = pickle.load(child.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self.end()
            raise _death(child.returncode, allowed_s) from None
        except BaseException:
            self.end()
            raise
        if isinstance(answer, DocumentError):
            raise answer
        return answer

    def end(self) -> None:
        """Kill the process, if there is one."""
        if self._child is not None:
            with suppress(BrokenPipeError), self._child:
                self._child.kill()
        self._child, self._peak_bytes = None, 0

    def _watch(self, pid: int, answers: int, abandoned: Callable[[], bool]) -> None:
        ready = select.poll()
        ready.register(answers, select.POLLIN)
        while not ready.poll(_WATCH_MS):
            if abandoned():
                raise CancelledError
            self._peak_bytes = max(self._peak_bytes, _resident_bytes(pid))
            if self._peak_bytes > limits.MAX_READER_BYTES:
                raise DocumentError(
                    ErrorCode.LIMIT_EXCEEDED,
                    f"the file needs more memory than the limit of "
                    f"{limits.MAX_READER_BYTES // 2**20:,} MiB",
                )


def _start(nice: int) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        # -P keeps the current folder, which may be anyone's files, off the import path.
        [sys.executable, "-P", "-m", "tokengrid.readers.worker", str(nice)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
        # Ctrl-C is the caller's to handle; here it would look like a file that crashed.
        process_group=0,
    )


def _resident_bytes(pid: int) -> int:
    """Measured, since an rlimit would also count what runtimes reserve and never touch."""
    try:
        return int(Path(f"/proc/{pid}/statm").read_bytes().split()[1]) * mmap.PAGESIZE
    except OSError:  # Only Linux has this file.
        return 0


def _death(status: int, allowed_s: float) -> DocumentError:
    if status == -signal.SIGALRM:
        cause = f"spent over {allowed_s:g} s on one page"
    else:
        cause = "crashed on this file, or ran out of memory"
    return DocumentError(ErrorCode.READER_CRASHED, f"the reader {cause}")
