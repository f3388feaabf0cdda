import numpy as np
import pytest

from tokengrid.readers.ocr.recogniser import Transcript
from tokengrid.readers.ocr.words import split_words

EM = 32


def words(text, gap_ems, space_likelihood):
    """Two blocks of ink, as tall as capitals, that were read as these two characters."""
    gap = round(gap_ems * EM)
    strip = np.full((48, 48 + gap), 255, np.uint8)
    strip[12:36, 12:24] = strip[12:36, 24 + gap : 36 + gap] = 0
    positions = np.array([18, 30 + gap]) / strip.shape[1]
    return split_words(
        strip, Transcript(text, positions, np.array([space_likelihood, 0]), 1, 1)
    ).texts


@pytest.mark.parametrize(
    ("text", "gap_ems", "space_likelihood", "expected"),
    [
        ("AB", 0.1, 0.1, ["AB"]),
        ("AB", 0.1, 0.5, ["A", "B"]),
        ("AB", 0.25, 0.1, ["A", "B"]),
        ("13", 0.25, 0.1, ["13"]),
        ("13", 0.4, 0.1, ["1", "3"]),
        ("13", 0.7, 0.0, ["1", "3"]),
    ],
)
def test_a_space_needs_more_evidence_the_narrower_its_gap_and_within_a_figure(
    text, gap_ems, space_likelihood, expected
):
    assert words(text, gap_ems, space_likelihood) == expected
