import math

import msgspec
import pytest

from tokengrid.network.checkpoint import Calibration
from tokengrid.training.evaluation.calibration import fit_calibration
from tokengrid.training.evaluation.scoring import Judgement


def judged(tag, right, wrong):
    return [Judgement(tag, True, 0.9, at < right) for at in range(right + wrong)]


def test_each_common_tag_gets_the_share_of_its_values_that_are_right():
    calibration = fit_calibration(
        judged("total", 490, 10) + judged("iban", 300, 200) + judged("bic", 1, 1)
    )
    confidences = {
        tag: 1 / (1 + math.exp(-slope * math.log(9) - offset))
        for tag, (slope, offset) in calibration.tags.items()
    }
    assert confidences == pytest.approx({"total": 0.98, "iban": 0.6}, abs=0.02)


def test_a_calibration_stored_without_tags_still_opens():
    stored = b'{"slope": 0.5, "offset": 0.4}'
    assert msgspec.json.decode(stored, type=Calibration) == Calibration(0.5, 0.4)
