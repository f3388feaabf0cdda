"""How long a request may wait for a step before the server counts as overloaded."""

from collections import deque

# A queue that grew behind a long request has gone after this many times its length, up to a
# load of 80%.
_RECOVERY = 4
# Between runs, a step with a queue pauses for less than this, unless tensors are very large.
_PAUSE_S = 0.02
_MOST_PAUSES = 64


class WaitBudget:
    """`max_wait_s`, and after one long request its length more: that delay is no overload.

    Only the longest counts, so a flood of long requests is still shed. While the step pauses,
    Triton is copying tensors to it or from it, and that time is no wait.
    """

    def __init__(self, max_wait_s: float) -> None:
        self._max_wait_s = max_wait_s
        self._long_runs: list[tuple[float, float]] = []  # length, and when it is forgotten
        self._pauses: deque[tuple[float, float]] = deque(maxlen=_MOST_PAUSES)
        self._last_ended_s = 0.0

    def record(self, began_s: float, ended_s: float) -> None:
        """Note one uninterrupted run of the step."""
        if began_s - self._last_ended_s > _PAUSE_S:
            self._pauses.append((self._last_ended_s, began_s))
        self._last_ended_s = ended_s
        length_s = ended_s - began_s
        if length_s > self._max_wait_s / 2:
            self._long_runs = [run for run in self._long_runs if run[1] > ended_s]
            self._long_runs.append((length_s, ended_s + _RECOVERY * length_s))

    def is_spent(self, queued_s: float, now_s: float) -> bool:
        """Whether a request that was queued at `queued_s` has waited too long."""
        excused = (length_s for length_s, until_s in self._long_runs if now_s < until_s)
        excess_s = now_s - queued_s - self._max_wait_s - max(excused, default=0)
        if excess_s <= 0:
            return False
        pauses = (*self._pauses, (self._last_ended_s, now_s))
        return excess_s > sum(end - max(start, queued_s) for start, end in pauses if end > queued_s)
