"""Results as people have left them. Exports and training all read them here."""

import warnings
from collections.abc import Callable, Iterator
from itertools import starmap, zip_longest
from pathlib import Path

from tokengrid.batch.journal import read_outcomes
from tokengrid.result import Outcome
from tokengrid.review.changes import Step, reviewed
from tokengrid.review.corrections import Corrections, CorrectionsError
from tokengrid.review.keys import key_of, own_keys


def read_reviewed(
    results: str | Path, warn: Callable[[str], object] = warnings.warn
) -> Iterator[Outcome]:
    """The outcomes in a file of JSON Lines, with the corrections that stand beside it.

    A confirmed result has `confirmed`, and a changed value the origin `corrected`. A rejected
    invoice is a `Failure` with the code `rejected`. `warn` hears of corrections that fit none.
    """
    return starmap(reviewed, read_with_steps(results, warn))


def read_with_steps(
    results: str | Path, warn: Callable[[str], object]
) -> Iterator[tuple[Outcome, list[Step]]]:
    """Each outcome as it was extracted, and what people have done to it."""
    path = Path(results)
    corrections = Corrections(path)
    if not corrections.keys():
        yield from ((outcome, []) for outcome in read_outcomes(path))
        return
    keys = corrections.assign(list(own_keys(read_outcomes(path))))
    if notice := corrections.unused_notice(keys):
        warn(notice)
    for key, outcome in zip_longest(keys, read_outcomes(path)):
        if not key or not outcome or key.content != key_of(outcome).content:
            raise CorrectionsError(f"{path} changed while it was read: try again")
        yield outcome, corrections.steps(key)
