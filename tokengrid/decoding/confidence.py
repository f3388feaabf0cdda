"""Turns chosen candidates into fields, with a confidence in place of a score."""

import math
from typing import Final, final

from tokengrid.decoding import weights
from tokengrid.decoding.spans import Candidate, Words
from tokengrid.network.checkpoint import Calibration
from tokengrid.result import Adjustment, Field

_LEAST: Final = weights.SCORE_MARGIN
_MOST: Final = 1 - weights.SCORE_MARGIN


@final
class Scale:
    """The calibration of one tag."""

    def __init__(self, calibration: Calibration, tag: str) -> None:
        slope, offset = calibration.tags.get(tag, (calibration.slope, calibration.offset))
        self._slope: Final = slope
        self._odds_against: Final = math.exp(-offset)
        self._highest: Final[float] = self._confidence(_MOST)

    def field(
        self, words: Words, chosen: Candidate, score: float, adjustment: Adjustment | None = None
    ) -> Field:
        """A chosen candidate, with its final `score`, as the caller sees it."""
        if _LEAST < score < _MOST:
            confidence = self._confidence(score)
        else:
            confidence = self._highest if score >= _MOST else self._confidence(_LEAST)
        page, box = words.pages[chosen.first] + 1, words.box(chosen.span.indices)
        return Field(chosen.text, chosen.value, confidence, chosen.origin, page, box, adjustment)

    def _confidence(self, score: float) -> float:
        confidence = 1 / (1 + self._odds_against * math.pow(1 / score - 1, self._slope))
        if confidence > weights.MOST_CONFIDENCE:
            return weights.MOST_CONFIDENCE
        return int(confidence * 1000 + 0.5) / 1000
