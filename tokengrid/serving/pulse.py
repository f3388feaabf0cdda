"""A step's sign of life. It stops when the step is stuck, and not when it is merely busy."""

import threading
import time
from collections.abc import Callable

_BEAT_S = 1.0
# More than the process's other threads use between two beats.
_ACTIVE_CPU_S = 0.01


class Pulse:
    """Calls `beat` each second, unless the thread that made it is blocked in its work or spins.

    Work is measured in CPU time, so a machine that is short of cores does not look stuck.
    """

    def __init__(self, beat: Callable[[], None]) -> None:
        self._beat = beat
        self._worker_clock = time.pthread_getcpuclockid(threading.get_ident())
        self._due_s: float | None = None
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        beat()
        self._thread.start()

    def work(self, cpu_s: float) -> None:
        """Promise to call this again, or `rest`, within `cpu_s` of this thread's CPU time."""
        self._due_s = time.thread_time() + cpu_s

    def rest(self) -> None:
        """There is nothing to do."""
        self._due_s = None

    def stop(self) -> None:
        """End the beats."""
        self._stopped.set()
        self._thread.join()

    def _watch(self) -> None:
        last_due_s, last_used_s = None, time.process_time()
        while not self._stopped.wait(_BEAT_S):
            due_s, used_s = self._due_s, time.process_time()
            is_active = used_s - last_used_s > _ACTIVE_CPU_S
            if (
                due_s is None
                or due_s != last_due_s
                or (is_active and time.clock_gettime(self._worker_clock) < due_s)
            ):
                self._beat()
            last_due_s, last_used_s = due_s, used_s
