"""The process that runs the jobs of a `Pool`: pickled calls in, pickled answers out."""

import os
import pickle
import resource
import signal
import sys
from queue import SimpleQueue
from threading import Thread

from tokengrid.errors import DocumentError, ErrorCode


def main() -> None:
    """Answer each call with what it returns, or with a `DocumentError`."""
    # Before any thread starts, as on Linux each has a priority of its own.
    os.nice(int(sys.argv[1]))
    # A core dump would hold the invoice.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # The kernel ends the process at the alarm, even while a library holds the interpreter.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
    # A library that prints must not write into the answers.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    # Calls are pickled twice, so that one that cannot be loaded leaves the pipe in step.
    calls: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_receive, args=[calls], daemon=True).start()
    while True:
        answers.write(_answer(calls.get()))
        answers.flush()


def restart_clock() -> None:
    """Give the running job its time again, as after each page. Only for a job of a `Pool`."""
    _, allowed_s = signal.getitimer(signal.ITIMER_REAL)
    signal.setitimer(signal.ITIMER_REAL, allowed_s, allowed_s)


def _receive(calls: SimpleQueue[bytes]) -> None:
    """The pipe closes however the parent ends; then stop, even in the middle of a file."""
    try:
        while True:
            calls.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _answer(call: bytes) -> bytes:
    try:
        allowed_s, job = pickle.loads(call)
        signal.setitimer(signal.ITIMER_REAL, allowed_s, allowed_s)
        return pickle.dumps(job())
    except DocumentError as error:
        return pickle.dumps(error)
    except Exception as error:
        # Only the type, as the message of a library's error can quote the invoice.
        message = f"the reader failed with {type(error).__name__}"
        return pickle.dumps(DocumentError(ErrorCode.INTERNAL, message))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


if __name__ == "__main__":
    main()
