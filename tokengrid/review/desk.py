"""The invoices of one results file, while people work on them."""

from pathlib import Path
from threading import Lock

from msgspec import Struct

from tokengrid.batch.journal import read_outcomes
from tokengrid.result import Outcome
from tokengrid.review.actions import Action, change_for
from tokengrid.review.changes import Change, reviewed
from tokengrid.review.corrections import Corrections
from tokengrid.review.form import Form, form
from tokengrid.review.keys import own_keys
from tokengrid.review.listing import Line, Listing


class Overview(Struct, frozen=True):
    """The list."""

    name: str
    notice: str | None
    lines: list[Line]


class Desk:
    """Reads the results once, and the corrections at each call. Threads may share it."""

    def __init__(self, results: Path) -> None:
        self.results = results
        self.outcomes = list(read_outcomes(results))
        self._corrections = Corrections(results)
        self._keys = self._corrections.assign(list(own_keys(self.outcomes)))
        self._listing = Listing(self._keys)
        self._listed: dict[int, int] = {}  # the revision that each line shows
        self._lock = Lock()

    def overview(self) -> Overview:
        """All invoices as they stand."""
        with self._lock:
            self._refresh()
            lines = list(map(self._listing.line, range(len(self.outcomes))))
            return Overview(self.results.name, self._corrections.unused_notice(self._keys), lines)

    def form(self, at: int) -> Form:
        """One invoice as it stands."""
        with self._lock:
            self._refresh()
            key, listing = self._keys[at], self._listing
            steps, revision = self._corrections.steps(key), self._corrections.revision(key)
            return form(
                self.outcomes[at], steps, revision, listing.line(at), listing.duplicates(at)
            )

    def act(self, at: int, revision: int, action: Action) -> None:
        """Save what a person did to the form of this revision. Raises `TokengridError`."""
        key, corrections = self._keys[at], self._corrections

        def decide() -> Change | None:
            is_stale = revision != corrections.revision(key)
            return change_for(action, self.outcomes[at], corrections.steps(key), is_stale=is_stale)

        with self._lock:
            corrections.add(key, decide)

    def reviewed(self) -> list[Outcome]:
        """What `read_reviewed` would give, had the results not changed since they were shown."""
        with self._lock:
            self._corrections.refresh()
            histories = list(map(self._corrections.steps, self._keys))
        return list(map(reviewed, self.outcomes, histories))

    def _refresh(self) -> None:
        self._corrections.refresh()
        for at, key in enumerate(self._keys):
            revision = self._corrections.revision(key)
            if self._listed.get(at) != revision:
                self._listing.update(at, self.outcomes[at], self._corrections.steps(key))
                self._listed[at] = revision
