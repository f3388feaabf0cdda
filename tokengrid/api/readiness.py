"""Whether the model server answers, so that callers are sent elsewhere while it does not."""

import logging
from collections.abc import Callable
from threading import Event, Thread
from typing import Self

from tokengrid.api.answers import Cause, RefusedError

# Gives the reason why the server does not answer, or None if it does.
Probe = Callable[[], str | None]

_PAUSE_S = 0.5
# Of several servers, one that has just died can fail a single probe.
_FAILURES = 2

_LOG = logging.getLogger(__name__)


class Readiness:
    """Probes inside the `with` block. Without a probe the model is here, and always ready."""

    def __init__(self, probe: Probe | None) -> None:
        self.ready = True
        self._probe = probe
        self._stopped = Event()

    def __enter__(self) -> Self:
        if self._probe:
            self._note(self._probe())
            Thread(target=self._watch, args=[self._probe], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()

    def require(self) -> None:
        """Refuse while the server is away."""
        if not self.ready:
            raise RefusedError(Cause.UNAVAILABLE, "the model server does not answer; try again")

    def _watch(self, probe: Probe) -> None:
        failures = 0
        while not self._stopped.wait(_PAUSE_S):
            fault = probe()
            failures = failures + 1 if fault else 0
            if not fault or failures >= _FAILURES:
                self._note(fault)

    def _note(self, fault: str | None) -> None:
        if fault and self.ready:
            _LOG.warning("Not ready: %s", fault)
        elif not fault and not self.ready:
            _LOG.info("Ready: the model server answers.")
        self.ready = not fault
