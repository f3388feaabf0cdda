"""How long a request may wait for a step before the server counts as overloaded."""

# A queue that grew behind a long request has gone after this many times its length, up to a
# load of 80%.
_RECOVERY = 4


class WaitBudget:
    """`max_wait_s`, and after one long request its length more: that delay is no overload.

    Only the longest counts, so a flood of long requests is still shed.
    """

    def __init__(self, max_wait_s: float) -> None:
        self._max_wait_s = max_wait_s
        self._long_runs: list[tuple[float, float]] = []  # length, and when it is forgotten

    def record(self, began_s: float, ended_s: float) -> None:
        """Note one uninterrupted run of the step."""
        length_s = ended_s - began_s
        if length_s > self._max_wait_s / 2:
            self._long_runs = [run for run in self._long_runs if run[1] > ended_s]
            self._long_runs.append((length_s, ended_s + _RECOVERY * length_s))

    def at(self, now_s: float) -> float:
        """The longest wait that is allowed now."""
        excused = (length_s for length_s, until_s in self._long_runs if now_s < until_s)
        return self._max_wait_s + max(excused, default=0)
