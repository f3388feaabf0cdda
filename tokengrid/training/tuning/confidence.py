"""The calibration of a trained model, which must not send fewer invoices to review by accident."""

from collections.abc import Iterable

import numpy as np

from tokengrid.network.checkpoint import Calibration
from tokengrid.result import Result
from tokengrid.training.tuning.plan import Plan
from tokengrid.training.tuning.start import Start

_LEAST_VALIDATION = 20  # documents


def can_fit(plan: Plan) -> bool:
    """Whether the validation documents say more than the starting model's calibration does.

    A few documents say little, and those of vendors that were trained on are right too often.
    """
    if not plan.start.inherited:
        return bool(plan.validation)
    is_fair = plan.validates_other_vendors or not plan.start.same_fields
    return is_fair and len(plan.validation) >= _LEAST_VALIDATION


def inherited(start: Start) -> Calibration:
    """The starting model's calibration, under the new names."""
    old = start.checkpoint.calibration
    tags = {tag: old.tags[source] for tag, source in start.sources.items() if source in old.tags}
    return Calibration(old.slope, old.offset, tags)


def no_surer(calibration: Calibration, pairs: Iterable[tuple[Result, Result]]) -> Calibration:
    """Lower the confidences until a new model is, in the mean, no surer than the old one.

    Training makes a network surer of everything. `pairs` hold the old and the new result of
    invoices that it has not seen; where both give the same value, it has earned no more trust.
    """
    agreed = [
        (field.confidence, new.fields[name].confidence)
        for old, new in pairs
        for name, field in old.fields.items()
        if name in new.fields and new.fields[name].value == field.value
    ]
    if not agreed:
        return calibration
    before, after = np.array(agreed).T
    # One step of Newton's method. A confidence c changes with its logit at the rate c (1 - c).
    excess = max(float((after - before).sum() / (after * (1 - after)).sum()), 0.0)
    return Calibration(
        calibration.slope,
        round(calibration.offset - excess, 4),
        {tag: (slope, round(at - excess, 4)) for tag, (slope, at) in calibration.tags.items()},
    )
