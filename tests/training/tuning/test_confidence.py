import math

import pytest

from tests.printed import decode
from tokengrid.network.checkpoint import Calibration
from tokengrid.training.tuning.confidence import no_surer

CALIBRATION = Calibration(0.5, 0.2, {"total": (0.4, 1.0)})


def results(*pages):
    return [tuple(map(decode, pages))]


def test_a_model_that_is_surer_of_the_same_values_is_taken_back():
    [(old, new)] = pairs = results("Sum 5.00{total=0.8}", "Sum 5.00{total=0.85}")
    before, after = (
        math.log(c / (1 - c)) for c in (r.fields["total"].confidence for r in (old, new))
    )
    lowered = no_surer(CALIBRATION, pairs)
    assert after > before
    assert CALIBRATION.offset - lowered.offset == pytest.approx(after - before, rel=0.2)
    assert lowered.tags["total"] == (0.4, pytest.approx(lowered.offset + 0.8))


@pytest.mark.parametrize("new", ["Sum 5.00{total=0.7}", "Sum 6.00{total=0.99}"])
def test_less_confidence_or_another_value_raises_nothing(new):
    assert no_surer(CALIBRATION, results("Sum 5.00{total=0.8}", new)) == CALIBRATION
